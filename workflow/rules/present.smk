rule plot:
    input:
        **TABLE,
        scaling=SCALING,
        covariance=COVARIANCE,
        spectrum=SPECTRUM,
        model="results/{name}/model.npz",
        project="work/{name}/project",
        selection=plan.with_target("results/{name}/selection.csv"),
        evaluation=plan.with_target("results/{name}/evaluation.csv"),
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
        summary="results/{name}/summary.json",
        drawn="work/{name}/figures",
        figures=further_figures,
        project="work/{name}/project",
        eigenvalues="results/{name}/eigenvalues.csv",
        dependencies="results/{name}/dependencies.csv",
        selection=plan.with_target("results/{name}/selection.csv"),
        evaluation=plan.with_target("results/{name}/evaluation.csv"),
        stamp=plan.stamp("report"),
    output:
        page=report("results/{name}/report.html", caption="../report/page.rst", category="{name}"),
    log:
        "logs/{name}/report.log",
    conda:
        plan.environment
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        job=plan.job("report", "figures", "near_r2", entry=lambda d, w: d.entry),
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
        left_out=lambda w: plan.left_out,
    shell:
        "{params.job} {log:q}"
