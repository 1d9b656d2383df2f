# `score` and `project` each build the model, so they must be given the same settings.
MODEL_SETTINGS = plan.settings("components", "whiten", "outlier_level")


# With several files, each is scored apart and `project` joins the pieces.
rule score:
    input:
        **TABLE,
        scaling=SCALING,
        spectrum=SPECTRUM,
    output:
        folder=directory("work/{name}/scores/{part}"),
    log:
        "logs/{name}/score/{part}.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage(
            "score",
            after=["eigendecompose"],
            settings=MODEL_SETTINGS,
        ),
        number=part_number,
    script:
        "../scripts/score.py"


rule project:
    input:
        **TABLE,
        scaling=SCALING,
        spectrum=SPECTRUM,
        shards=plan.per_shard("work/{name}/scores/{part}"),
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
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage(
            "project",
            after=["eigendecompose"],
            settings=MODEL_SETTINGS,
        ),
    script:
        "../scripts/project.py"


rule project_new:
    input:
        model="results/{name}/model.npz",
        files=lambda w: dataset(w).inputs([dataset(w).new_tables[w.stem]]),
    output:
        scores="results/{name}/projected/{stem}.parquet",
        record="work/{name}/projected/{stem}.json",
    log:
        "logs/{name}/project_new/{stem}.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage("project_new", after=["project"]),
        source=lambda w: dataset(w).describe(dataset(w).new_tables[w.stem]),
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
        table="scores|diagnostics|selected|projected/[^/]+",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage(
            "to_csv",
            after=["project"],
            with_target_after=["select_columns"],
            new_tables=plan.each(lambda d: d.describe_all(d.new_tables.values())),
        ),
    script:
        "../scripts/to_csv.py"
