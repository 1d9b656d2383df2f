rule dimension:
    input:
        **TABLE,
        scaling=SCALING,
        covariance=COVARIANCE,
        spectrum=SPECTRUM,
    output:
        csv="results/{name}/dependencies.csv",
        record="work/{name}/dimension.json",
    log:
        "logs/{name}/dimension.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("near_r2"),
        code=code_hash("dimension"),
    script:
        "../scripts/dimension.py"


rule select:
    input:
        **TABLE,
        dimension="work/{name}/dimension.json",
    output:
        selection="results/{name}/selection.csv",
        selected="results/{name}/selected.parquet",
        record="work/{name}/select.json",
    log:
        "logs/{name}/select.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("selection"),
        code=code_hash("select_columns"),
    script:
        "../scripts/select_columns.py"


rule evaluate:
    input:
        **TABLE,
    output:
        csv="results/{name}/evaluation.csv",
    log:
        "logs/{name}/evaluate.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("scale", "components", "selection", "missing", "missing_rank"),
        code=code_hash("evaluate"),
    script:
        "../scripts/evaluate.py"


rule summary:
    input:
        table=TABLE["table"],
        dimension="work/{name}/dimension.json",
        project="work/{name}/project",
        select=plan.with_target("work/{name}/select.json"),
        projected=plan.each(lambda d: [f"work/{d.name}/projected/{t}.json" for t in d.new_tables]),
    output:
        summary="results/{name}/summary.json",
    log:
        "logs/{name}/summary.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
    params:
        code=code_hash("summary"),
    script:
        "../scripts/summary.py"
