rule download:
    output:
        folder=directory("work/{name}/download/{part}"),
    log:
        "logs/{name}/download/{part}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
    params:
        files=lambda w: dataset(w).downloads[w.part],
        code=code_hash("download"),
    script:
        "../scripts/download.py"


rule parse:
    input:
        lambda w: dataset(w).inputs([dataset(w).parts[w.part]]),
    output:
        folder=directory("work/{name}/parsed/{part}"),
    log:
        "logs/{name}/parse/{part}.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage("parse", settings=plan.each(lambda d: d.parsing)),
        source=lambda w: dataset(w).describe(dataset(w).parts[w.part]),
    script:
        "../scripts/parse.py"


rule clean:
    input:
        parsed=TABLE["parsed"],
        metadata=plan.each(lambda d: d.inputs(d.metadata)),
    output:
        table=directory(TABLE["table"]),
    log:
        "logs/{name}/clean.log",
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage(
            "clean",
            after=["parse"],
            metadata=plan.each(lambda d: d.describe_all(d.metadata)),
            settings=plan.each(lambda d: d.cleaning),
            sources=plan.each(lambda d: d.describe_all(d.parts.values())),
        ),
    script:
        "../scripts/clean.py"


rule standardize:
    input:
        table=TABLE["table"],
    output:
        scaling=SCALING,
        columns="results/{name}/columns.csv",
    log:
        "logs/{name}/standardize.log",
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage("standardize", after=["clean"], settings=plan.settings("scale")),
    script:
        "../scripts/standardize.py"
