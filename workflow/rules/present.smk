# Figures and pages.


rule plot:
    input:
        unpack(plan.reads(*FIGURES)),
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
        "../envs/eigenflow.yaml"
    threads: 4
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.settings(*FIGURES, "excerpts"),
        style=plan.style,
        data=plan.all_data,
        code=code_digest("figures"),
    script:
        "../scripts/plot.py"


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
        "../envs/eigenflow.yaml"
    params:
        settings=plan.settings(*FIGURES, "excerpts"),
        style=plan.style,
        data=plan.all_data,
        code=code_digest("figures"),
    script:
        "../scripts/list_figures.py"


rule figure:
    input:
        drawn="work/{name}/figures",
    output:
        png="results/{name}/figures/{figure}.png",
        svg="results/{name}/figures/{figure}.svg",
    log:
        "logs/{name}/figure/{figure}.log",
    wildcard_constraints:
        figure=rf"(?!(?:{'|'.join(FIRST_FIGURES)})\.)[^/.]+",
    localrule: True
    conda:
        "../envs/eigenflow.yaml"
    params:
        settings=plan.settings(*FIGURES, "excerpts"),
        style=plan.style,
        data=plan.all_data,
        code=code_digest("figures"),
    script:
        "../scripts/figure.py"


use rule figure as figure_for_print with:
    output:
        file="results/{name}/figures/{figure}.{format}",
    log:
        "logs/{name}/figure/{figure}.{format}.log",
    wildcard_constraints:
        figure="[^/.]+",
        format="|".join(FURTHER_FORMATS),


rule report:
    input:
        unpack(plan.reads(*FINDINGS, "excerpts")),
        summary="results/{name}/summary.json",
        drawn="work/{name}/figures",
        further=further_results,
    output:
        page=report("results/{name}/report.html", caption="../report/page.rst", category="{name}"),
        snapshot="results/{name}/analysis.bin",
    log:
        "logs/{name}/report.log",
    conda:
        "../envs/eigenflow.yaml"
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        settings=plan.all_settings,
        data=plan.all_data,
        code=code_digest("pages"),
    script:
        "../scripts/report.py"


rule index:
    input:
        pages=lambda w: [f"results/{name}/report.html" for name in plan.built],
        summaries=lambda w: [f"results/{name}/summary.json" for name in plan.built],
        pictures=lambda w: [f"results/{name}/figures/scores.png" for name in plan.built],
    output:
        page="results/index.html",
    log:
        "logs/index.log",
    localrule: True
    conda:
        "../envs/eigenflow.yaml"
    params:
        names=lambda w: plan.indexed(),
        left_out=lambda w: plan.left_out,
        code=code_digest("pages"),
    script:
        "../scripts/index.py"
