# From the sources to a clean table, and each column's centre and scale.


rule download:
    output:
        folder=directory("work/{name}/download/{part}"),
    log:
        "logs/{name}/download/{part}.log",
    localrule: True
    conda:
        "../envs/eigenflow.yaml"
    params:
        files=plan.each(lambda d, w: d.downloads[w.part]),
        addresses=lambda wildcards, output: plan.addresses.name,
    script:
        "../scripts/download.py"


rule parse:
    input:
        table=plan.each(lambda d, w: d.inputs(d.parts[w.part])),
        since=history_start,
    output:
        parsed=directory("work/{name}/parsed/{part}"),
    log:
        "logs/{name}/parse/{part}.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("parsed"),
        data=plan.each(lambda d, w: d.fingerprint(d.parts[w.part], plan.root)),
        code=code_digest("reading"),
        table=plan.each(lambda d, w: describe(d.parts[w.part])),
    script:
        "../scripts/parse.py"


rule clean:
    input:
        unpack(plan.needs("cleaned")),
        metadata=plan.each(lambda d, w: d.inputs(d.sources.metadata)),
    output:
        cleaned=directory("work/{name}/clean"),
    log:
        "logs/{name}/clean.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("cleaned"),
        data=plan.data,
        code=plan.cleaning_code,
        metadata=plan.each(lambda d, w: describe(d.sources.metadata)),
    script:
        "../scripts/clean.py"


rule standardize:
    input:
        unpack(plan.needs("scaling")),
    output:
        scaling="work/{name}/scaling.bin",
        columns="results/{name}/columns.csv",
    log:
        "logs/{name}/standardize.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("scaling"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/standardize.py"


rule standardized_table:
    input:
        unpack(plan.reads("cleaned", "scaling")),
    output:
        standardized="results/{name}/standardized.parquet",
    log:
        "logs/{name}/standardized_table.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: plan.threads
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings("scaling"),
        data=plan.data,
        code=code_digest("analysis"),
    script:
        "../scripts/tables.py"
