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
            per=("part", lambda d: d.downloads),
            files=lambda d, w: d.downloads[w["part"]],
        ),
    shell:
        "{params.job} {log:q}"


rule parse:
    input:
        sources=lambda w: dataset(w).inputs(dataset(w).parts[w.part]),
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
            *keys.PARSING,
            per=("part", lambda d: d.parts),
            rarely=("exclude", "derive", "where"),
            sources=lambda d, w: describe(d.parts[w["part"]]),
        ),
    shell:
        "{params.job} {log:q}"


rule clean:
    input:
        parsed=TABLE["parsed"],
        sources=plan.each(lambda d: d.inputs(d.sources.metadata)),
        stamp=plan.stamp("clean"),
    output:
        cleaned=directory(TABLE["cleaned"]),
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
            settings=lambda d, w: d.pick(*keys.for_cleaning(d.settings)),
            files=lambda d, w: list(d.parts),
            sources=lambda d, w: describe(d.sources.metadata),
        ),
    shell:
        "{params.job} {log:q}"


rule standardize:
    input:
        cleaned=TABLE["cleaned"],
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
