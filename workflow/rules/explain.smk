# What the columns say: of each other, and of the target.

DIMENSION = ["dimension", "formulas", "curvature", "best_columns", "leaks"]


rule dimension:
    input:
        unpack(plan.needs(*DIMENSION)),
    output:
        **{step: f"work/{{name}}/{step}.bin" for step in DIMENSION},
        dependencies="results/{name}/dependencies.csv",
    log:
        "logs/{name}/dimension.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings(*DIMENSION),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/dimension.py"


rule select:
    input:
        plan.require("selection"),
        unpack(plan.needs("screening")),
    output:
        screening="work/{name}/screening.bin",
        selection="results/{name}/selection.csv",
        selected="results/{name}/selected.parquet",
    log:
        "logs/{name}/select.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("screening"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/select_columns.py"


rule evaluate:
    input:
        plan.require("evaluation"),
        unpack(plan.needs("validation")),
    output:
        validation="work/{name}/validation.bin",
        by_components="work/{name}/by_components.bin",
        evaluation="results/{name}/evaluation.csv",
        evaluation_by_components="results/{name}/evaluation_by_components.csv",
    log:
        "logs/{name}/evaluate.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("validation"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/evaluate.py"


rule compare:
    input:
        plan.require("comparison"),
        unpack(plan.needs("group_fits")),
    output:
        group_fits="work/{name}/group_fits.bin",
        comparison="results/{name}/comparison.csv",
    log:
        "logs/{name}/compare.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("group_fits"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/compare.py"


rule summary:
    input:
        unpack(plan.reads(*FINDINGS)),
    output:
        summary="results/{name}/summary.json",
        shortlist="results/{name}/shortlist.csv",
    log:
        "logs/{name}/summary.log",
    localrule: True
    conda:
        "../envs/eigenflow.yaml"
    params:
        settings=plan.settings(*FINDINGS, also=["name"]),
        data=plan.all_data,
        code=code_digest("findings"),
    script:
        "../scripts/summary.py"
