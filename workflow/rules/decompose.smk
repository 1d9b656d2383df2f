# With several files, each is accumulated apart and `covariance` only merges.
rule accumulate:
    input:
        **PART,
        stamp=plan.stamp("accumulate"),
    output:
        moments="work/{name}/moments/{part}.bin",
    log:
        "logs/{name}/accumulate/{part}.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("accumulate", per=("part", lambda d: d.shards), files=file_numbers),
    shell:
        "{params.job} {log:q}"


rule covariance:
    input:
        **TABLE,
        scaling=SCALING,
        shards=plan.per_shard("work/{name}/moments/{part}.bin"),
        stamp=plan.stamp("covariance"),
    output:
        products=PRODUCTS,
    log:
        "logs/{name}/covariance.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("covariance"),
    shell:
        "{params.job} {log:q}"


rule covariance_csv:
    input:
        **TABLE,
        scaling=SCALING,
        products=PRODUCTS,
        stamp=plan.stamp("covariance_csv"),
    output:
        csv="results/{name}/covariance.csv",
    log:
        "logs/{name}/covariance_csv.log",
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("covariance_csv"),
    shell:
        "{params.job} {log:q}"


rule eigendecompose:
    input:
        **TABLE,
        scaling=SCALING,
        products=PRODUCTS,
        stamp=plan.stamp("eigendecompose"),
    output:
        decomposition=DECOMPOSITION,
        eigenvalues="results/{name}/eigenvalues.csv",
    log:
        "logs/{name}/eigendecompose.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("eigendecompose", rarely=("components", "spectrum")),
    shell:
        "{params.job} {log:q}"
