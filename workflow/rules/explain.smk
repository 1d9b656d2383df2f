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
        **plan.stage("dimension", after=["eigendecompose"], settings=plan.settings("near_r2")),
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
        **plan.stage("select_columns", after=["dimension"], settings=plan.settings("selection")),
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
        **plan.stage(
            "evaluate",
            after=["clean"],
            settings=plan.settings("scale", "components", "selection", "missing", "missing_rank"),
        ),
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
        **plan.stage(
            "summary",
            after=["project", "dimension"],
            with_target_after=["select_columns"],
            new_tables=plan.each(lambda d: d.describe_all(d.new_tables.values())),
        ),
    script:
        "../scripts/summary.py"
