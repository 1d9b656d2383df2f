# From the components to the model, and the scores of fitted and new rows.


# With several files, each is scored apart and `project` joins the pieces.
rule score:
    input:
        unpack(plan.needs("partial_scores")),
    output:
        partial_scores=directory("work/{name}/scores/{part}"),
    log:
        "logs/{name}/score/{part}.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("partial_scores"),
        data=plan.data,
        code=code_digest("analysis"),
        files=plan.each(lambda d, w: d.file_numbers[w.part]),
    script:
        "../scripts/score.py"


rule project:
    input:
        unpack(plan.needs("model", "scoring", "certainty", "label_tests")),
    output:
        model="results/{name}/model.npz",
        scores="results/{name}/scores.parquet",
        diagnostics="results/{name}/diagnostics.parquet",
        eigenvectors="results/{name}/eigenvectors.csv",
        correlations="results/{name}/correlations.csv",
        contributions="results/{name}/contributions.csv",
        cos2="results/{name}/cos2.csv",
        loadings_table="results/{name}/loadings_table.csv",
        associations="results/{name}/associations.csv",
        intervals="results/{name}/intervals.csv",
        differences="results/{name}/differences.csv",
        profiles="results/{name}/profiles.csv",
        label_tests="work/{name}/label_tests.bin",
        scoring="work/{name}/scoring.bin",
        certainty="work/{name}/certainty.bin",
    log:
        "logs/{name}/project.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("certainty"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/project.py"


rule rotate:
    input:
        plan.require("rotated_scores"),
        unpack(plan.reads("cleaned", "model")),
    output:
        rotated_loadings="results/{name}/rotated_loadings.csv",
        rotated_correlations="results/{name}/rotated_correlations.csv",
        rotated_scores="results/{name}/rotated_scores.parquet",
    log:
        "logs/{name}/rotate.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("model"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/tables.py"


rule categories:
    input:
        unpack(plan.reads("model")),
    output:
        categories="results/{name}/categories.csv",
    log:
        "logs/{name}/categories.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("model"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/tables.py"


rule coordinates:
    input:
        plan.require("coordinates"),
        unpack(plan.reads("model")),
    output:
        coordinates="results/{name}/coordinates.csv",
    log:
        "logs/{name}/coordinates.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("model"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/tables.py"


rule project_new:
    input:
        unpack(plan.needs("new_rows")),
        new_table=plan.each(lambda d, w: d.inputs([d.new_tables[w.stem]])),
    output:
        projected="results/{name}/projected/{stem}.parquet",
        drift="results/{name}/projected/{stem}.drift.csv",
        new_rows="work/{name}/projected/{stem}.bin",
    log:
        "logs/{name}/project_new/{stem}.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("new_rows"),
        data=plan.data,
        code=code_digest("analysis"),
        new_table=plan.each(lambda d, w: describe([d.new_tables[w.stem]])),
    script:
        "../scripts/project_new.py"


rule to_csv:
    input:
        parquet="results/{name}/{table}.parquet",
    output:
        csv="results/{name}/{table}.csv",
    log:
        "logs/{name}/to_csv/{table}.log",
    wildcard_constraints:
        table="|".join(
            [*(n for n, own in TABLES.items() if own.is_by_row), r"projected/[^/]+(?<!\.drift)"]
        ),
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings_of_table,
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/to_csv.py"
