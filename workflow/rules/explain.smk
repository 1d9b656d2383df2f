rule dimension:
    input:
        **TABLE,
        scaling=SCALING,
        covariance=COVARIANCE,
        spectrum=SPECTRUM,
        stamp=plan.stamp("dimension"),
    output:
        csv="results/{name}/dependencies.csv",
        record="work/{name}/dimension.json",
    log:
        "logs/{name}/dimension.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("dimension", "near_r2"),
    shell:
        "{params.job} {log:q}"


rule select:
    input:
        **TABLE,
        dimension="work/{name}/dimension.json",
        stamp=plan.stamp("select_columns"),
    output:
        selection="results/{name}/selection.csv",
        selected="results/{name}/selected.parquet",
        record="work/{name}/select.json",
    log:
        "logs/{name}/select.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("select_columns", "selection", when=lambda d: d.settings["target"]),
    shell:
        "{params.job} {log:q}"


rule evaluate:
    input:
        **TABLE,
        stamp=plan.stamp("evaluate"),
    output:
        csv="results/{name}/evaluation.csv",
    log:
        "logs/{name}/evaluate.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job(
            "evaluate",
            "scale",
            "components",
            "selection",
            "missing",
            "missing_rank",
            when=lambda d: d.settings["target"],
        ),
    shell:
        "{params.job} {log:q}"


rule summary:
    input:
        table=TABLE["table"],
        dimension="work/{name}/dimension.json",
        project="work/{name}/project",
        select=plan.with_target("work/{name}/select.json"),
        projected=plan.each(lambda d: [f"work/{d.name}/projected/{t}.json" for t in d.new_tables]),
        stamp=plan.stamp("summary"),
    output:
        summary="results/{name}/summary.json",
    log:
        "logs/{name}/summary.log",
    localrule: True
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("summary", new_tables=lambda d, w: list(d.new_tables)),
    shell:
        "{params.job} {log:q}"
