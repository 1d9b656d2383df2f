rule dimension:
    input:
        **TABLE,
        scaling=SCALING,
        products=PRODUCTS,
        decomposition=DECOMPOSITION,
        stamp=plan.stamp("dimension"),
    output:
        csv="results/{name}/dependencies.csv",
        dimension=DIMENSION,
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
        dimension=DIMENSION,
        stamp=plan.stamp("select_columns"),
    output:
        selection="results/{name}/selection.csv",
        selected="results/{name}/selected.parquet",
        screening=SCREENING,
    log:
        "logs/{name}/select.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("select_columns", "selection", when=has_target),
    shell:
        "{params.job} {log:q}"


rule evaluate:
    input:
        **TABLE,
        decomposition=DECOMPOSITION,
        stamp=plan.stamp("evaluate"),
    output:
        csv="results/{name}/evaluation.csv",
        validation=VALIDATION,
    log:
        "logs/{name}/evaluate.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("evaluate", *keys.VALIDATING, when=has_target),
    shell:
        "{params.job} {log:q}"


rule summary:
    input:
        **FINDINGS,
        stamp=plan.stamp("summary"),
    output:
        summary="results/{name}/summary.json",
        shortlist="results/{name}/shortlist.csv",
    log:
        "logs/{name}/summary.log",
    localrule: True
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("summary", *keys.SUMMARIZING, new_tables=lambda d, w: list(d.new_tables)),
    shell:
        "{params.job} {log:q}"
