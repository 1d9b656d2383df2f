rule plot:
    input:
        **TABLE,
        products=PRODUCTS,
        decomposition=DECOMPOSITION,
        model=MODEL,
        scoring=SCORING,
        screening=plan.with_target(SCREENING),
        validation=plan.with_target(VALIDATION),
        stamp=plan.stamp("plot"),
    output:
        **{
            f"{figure}_{kind}": f"results/{{name}}/figures/{figure}.{kind}"
            for figure in FIRST_FIGURES
            for kind in ("png", "svg")
        },
        drawn=report(
            directory("work/{name}/figures"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="{name}",
            labels={"figure": "{figure}"},
        ),
        excerpts="work/{name}/excerpts.bin",
    log:
        "logs/{name}/plot.log",
    conda:
        plan.environment
    threads: 4
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("plot", "figures", "image"),
    shell:
        "{params.job} {log:q}"


# Tells Snakemake which further figures the data called for, so that each is an output.
checkpoint list_figures:
    input:
        drawn="work/{name}/figures",
    output:
        names="work/{name}/figure-names.txt",
    log:
        "logs/{name}/list_figures.log",
    localrule: True
    conda:
        plan.environment
    shell:
        "cp {input.drawn:q}/names {output.names:q} 2>{log:q}"


rule figure:
    input:
        drawn="work/{name}/figures",
        stamp=plan.stamp("figure"),
    output:
        png="results/{name}/figures/{figure}.png",
        svg="results/{name}/figures/{figure}.svg",
    log:
        "logs/{name}/figure/{figure}.log",
    wildcard_constraints:
        figure=FURTHER_FIGURE,
    localrule: True
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("figure"),
    shell:
        "{params.job} {log:q}"


rule report:
    input:
        **FINDINGS,
        summary="results/{name}/summary.json",
        excerpts="work/{name}/excerpts.bin",
        drawn="work/{name}/figures",
        figures=further_figures,
        stamp=plan.stamp("report"),
    output:
        page=report("results/{name}/report.html", caption="../report/page.rst", category="{name}"),
        snapshot="results/{name}/analysis.bin",
    log:
        "logs/{name}/report.log",
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("report", *keys.EVERY),
    shell:
        "{params.job} {log:q}"


rule index:
    input:
        pages=lambda w: [f"results/{name}/report.html" for name in plan.built],
        summaries=lambda w: [f"results/{name}/summary.json" for name in plan.built],
        pictures=lambda w: [f"results/{name}/figures/scores.png" for name in plan.built],
        stamp=plan.stamp("index"),
    output:
        page="results/index.html",
    log:
        "logs/index.log",
    localrule: True
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=plan.job("index", entries=lambda d, w: plan.index_entries),
    shell:
        "{params.job} {log:q}"
