# With several files, each is accumulated apart and `covariance` only merges.
rule accumulate:
    input:
        **TABLE,
    output:
        moments="work/{name}/moments/{part}.npz",
    log:
        "logs/{name}/accumulate/{part}.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage("accumulate", after=["clean"]),
        number=part_number,
    script:
        "../scripts/accumulate.py"


rule covariance:
    input:
        **TABLE,
        scaling=SCALING,
        shards=plan.per_shard("work/{name}/moments/{part}.npz"),
    output:
        covariance=COVARIANCE,
    log:
        "logs/{name}/covariance.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage("covariance", after=["standardize"]),
    script:
        "../scripts/covariance.py"


rule covariance_csv:
    input:
        **TABLE,
        scaling=SCALING,
        covariance=COVARIANCE,
    output:
        csv="results/{name}/covariance.csv",
    log:
        "logs/{name}/covariance_csv.log",
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage("covariance_csv", after=["covariance"]),
    script:
        "../scripts/covariance_csv.py"


rule eigendecompose:
    input:
        **TABLE,
        scaling=SCALING,
        covariance=COVARIANCE,
    output:
        spectrum=directory(SPECTRUM),
        eigenvalues="results/{name}/eigenvalues.csv",
    log:
        "logs/{name}/eigendecompose.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage("eigendecompose", after=["covariance"]),
    script:
        "../scripts/eigendecompose.py"
