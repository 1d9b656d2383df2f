# With several files, each is scored apart and `project` joins the pieces.
rule score:
    input:
        **TABLE,
        scaling=SCALING,
        spectrum=SPECTRUM,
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
        job=plan.job(
            "score",
            "components",
            "whiten",
            "outlier_level",
            per=("part", lambda d: d.shards),
            number=lambda d, w: d.shards.index(w["part"]),
        ),
    shell:
        "{params.job} {log:q}"


rule project:
    input:
        **TABLE,
        scaling=SCALING,
        spectrum=SPECTRUM,
        shards=plan.per_shard("work/{name}/scores/{part}"),
        stamp=plan.stamp("project"),
    output:
        model="results/{name}/model.npz",
        scores="results/{name}/scores.parquet",
        diagnostics="results/{name}/diagnostics.parquet",
        eigenvectors="results/{name}/eigenvectors.csv",
        correlations="results/{name}/correlations.csv",
        contributions="results/{name}/contributions.csv",
        cos2="results/{name}/cos2.csv",
        associations="results/{name}/associations.csv",
        record=directory("work/{name}/project"),
    log:
        "logs/{name}/project.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("project", "components", "whiten", "outlier_level"),
    shell:
        "{params.job} {log:q}"


rule project_new:
    input:
        model="results/{name}/model.npz",
        sources=lambda w: dataset(w).inputs([dataset(w).new_tables[w.stem]]),
        stamp=plan.stamp("project_new"),
    output:
        scores="results/{name}/projected/{stem}.parquet",
        record="work/{name}/projected/{stem}.json",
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
            source=lambda d, w: d.describe(d.new_tables[w["stem"]]),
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
        table="scores|diagnostics|selected|projected/[^/]+",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("to_csv"),
    shell:
        "{params.job} {log:q}"
