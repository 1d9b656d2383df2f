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
        number=part_number,
        code=code_hash("accumulate"),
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
        code=code_hash("covariance"),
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
        code=code_hash("covariance_csv"),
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
        code=code_hash("eigendecompose"),
    script:
        "../scripts/eigendecompose.py"
