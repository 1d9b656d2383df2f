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
        source=lambda w: dataset(w).describe(dataset(w).parts[w.part]),
        settings=plan.each(lambda d: d.parsing),
        code=code_hash("parse"),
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
        metadata=plan.each(lambda d: [d.describe(source) for source in d.metadata]),
        settings=plan.each(lambda d: d.cleaning),
        order=plan.each(lambda d: list(d.parts)),
        code=code_hash("clean"),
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
        settings=plan.settings("scale"),
        code=code_hash("standardize"),
    script:
        "../scripts/standardize.py"
