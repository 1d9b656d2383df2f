# From the clean table to its components.


# With several files, each is accumulated apart and `covariance` only merges.
rule accumulate:
    input:
        unpack(plan.needs("partial_moments")),
    output:
        partial_moments="work/{name}/moments/{part}.bin",
    log:
        "logs/{name}/accumulate/{part}.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("partial_moments"),
        data=plan.data,
        code=code_digest("analysis"),
        files=plan.each(lambda d, w: d.file_numbers[w.part]),
    script:
        "../scripts/accumulate.py"


rule covariance:
    input:
        unpack(plan.needs("products")),
    output:
        products="work/{name}/products.bin",
    log:
        "logs/{name}/covariance.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("products"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/covariance.py"


rule covariance_csv:
    input:
        unpack(plan.reads("cleaned", "scaling", "products")),
    output:
        covariance="results/{name}/covariance.csv",
    log:
        "logs/{name}/covariance_csv.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("products"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/tables.py"


rule eigendecompose:
    input:
        unpack(plan.needs("decomposition")),
    output:
        decomposition="work/{name}/decomposition.bin",
        eigenvalues="results/{name}/eigenvalues.csv",
    log:
        "logs/{name}/eigendecompose.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("decomposition"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/eigendecompose.py"
