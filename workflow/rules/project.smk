# With several files, each is scored apart and `project` joins the pieces.
rule score:
    input:
        **PART,
        scaling=SCALING,
        decomposition=DECOMPOSITION,
        stamp=plan.stamp("score"),
    output:
        folder=directory("work/{name}/scores/{part}"),
    log:
        "logs/{name}/score/{part}.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("score", *keys.FITTING, per=("part", lambda d: d.shards), files=file_numbers),
    shell:
        "{params.job} {log:q}"


rule project:
    input:
        **TABLE,
        scaling=SCALING,
        products=PRODUCTS,
        decomposition=DECOMPOSITION,
        shards=plan.per_shard("work/{name}/scores/{part}"),
        stamp=plan.stamp("project"),
    output:
        model=MODEL,
        scores="results/{name}/scores.parquet",
        diagnostics="results/{name}/diagnostics.parquet",
        eigenvectors="results/{name}/eigenvectors.csv",
        correlations="results/{name}/correlations.csv",
        contributions="results/{name}/contributions.csv",
        cos2="results/{name}/cos2.csv",
        associations="results/{name}/associations.csv",
        intervals="results/{name}/intervals.csv",
        scoring=SCORING,
        certainty=CERTAINTY,
    log:
        "logs/{name}/project.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("project", *keys.FITTING),
    shell:
        "{params.job} {log:q}"


rule rotate:
    input:
        **TABLE,
        model=MODEL,
        stamp=plan.stamp("rotate"),
    output:
        rotated_loadings="results/{name}/rotated_loadings.csv",
        rotated_correlations="results/{name}/rotated_correlations.csv",
        rotated_scores="results/{name}/rotated_scores.parquet",
    log:
        "logs/{name}/rotate.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("rotate"),
    shell:
        "{params.job} {log:q}"


rule categories:
    input:
        model=MODEL,
        stamp=plan.stamp("categories"),
    output:
        csv="results/{name}/categories.csv",
    log:
        "logs/{name}/categories.log",
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("categories"),
    shell:
        "{params.job} {log:q}"


rule project_new:
    input:
        model=MODEL,
        sources=lambda w: dataset(w).inputs([dataset(w).new_tables[w.stem]]),
        stamp=plan.stamp("project_new"),
    output:
        scores="results/{name}/projected/{stem}.parquet",
        record="work/{name}/projected/{stem}.bin",
    log:
        "logs/{name}/project_new/{stem}.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job(
            "project_new",
            per=("stem", lambda d: d.new_tables),
            sources=lambda d, w: describe([d.new_tables[w["stem"]]]),
        ),
    shell:
        "{params.job} {log:q}"


rule to_csv:
    input:
        parquet="results/{name}/{table}.parquet",
        stamp=plan.stamp("to_csv"),
    output:
        csv="results/{name}/{table}.csv",
    log:
        "logs/{name}/to_csv/{table}.log",
    wildcard_constraints:
        table="scores|rotated_scores|diagnostics|selected|projected/[^/]+",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("to_csv"),
    shell:
        "{params.job} {log:q}"
