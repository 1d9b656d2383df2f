rule download:
    input:
        stamp=plan.stamp("download"),
    output:
        folder=directory("work/{name}/download/{part}"),
    log:
        "logs/{name}/download/{part}.log",
    localrule: True
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job(
            "download",
            per=("part", lambda d: [s.key for s in d.sources if s.remote]),
            files=lambda d, w: d.downloads[w["part"]],
        ),
    shell:
        "{params.job} {log:q}"


rule parse:
    input:
        sources=lambda w: dataset(w).inputs([dataset(w).parts[w.part]]),
        stamp=plan.stamp("parse"),
    output:
        folder=directory("work/{name}/parsed/{part}"),
    log:
        "logs/{name}/parse/{part}.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job(
            "parse",
            per=("part", lambda d: d.parts),
            settings=lambda d, w: d.parsing,
            source=lambda d, w: d.describe(d.parts[w["part"]]),
        ),
    shell:
        "{params.job} {log:q}"


rule clean:
    input:
        parsed=TABLE["parsed"],
        sources=plan.each(lambda d: d.inputs(d.metadata)),
        stamp=plan.stamp("clean"),
    output:
        table=directory(TABLE["table"]),
    log:
        "logs/{name}/clean.log",
    conda:
        plan.environment
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job(
            "clean",
            metadata=lambda d, w: d.describe_all(d.metadata),
            settings=lambda d, w: d.cleaning,
            keys_=lambda d, w: [*d.parts, *(s.key for s in d.metadata)],
        ),
    shell:
        "{params.job} {log:q}"


rule standardize:
    input:
        table=TABLE["table"],
        stamp=plan.stamp("standardize"),
    output:
        scaling=SCALING,
        columns="results/{name}/columns.csv",
    log:
        "logs/{name}/standardize.log",
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("standardize", "scale"),
    shell:
        "{params.job} {log:q}"
