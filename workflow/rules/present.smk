# Which figures apply depends on the data. They are drawn under work/ and copied to results/.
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
    output:
        drawn=report(
            directory("work/{name}/figures"),
            patterns=["{figure}.png"],
            caption="../report/figure.rst",
            category="{name}",
            labels={"figure": "{figure}"},
        ),
        png="results/{name}/figures/scree.png",
        svg="results/{name}/figures/scree.svg",
    log:
        "logs/{name}/plot.log",
    threads: 4
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage(
            "plot",
            after=["project"],
            with_target_after=["select_columns", "evaluate"],
            settings=plan.settings("figures", "image"),
        ),
    script:
        "../scripts/plot.py"


# Lets any figure be asked for by name.
rule figure:
    input:
        drawn="work/{name}/figures",
    output:
        figure="results/{name}/figures/{figure}",
    log:
        "logs/{name}/figure/{figure}.log",
    wildcard_constraints:
        figure=r"(?!scree\.)[^/]+\.(?:png|svg)",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
    params:
        **plan.stage("figure", after=["plot"]),
    script:
        "../scripts/figure.py"


rule report:
    input:
        summary="results/{name}/summary.json",
        drawn="work/{name}/figures",
        project="work/{name}/project",
        eigenvalues="results/{name}/eigenvalues.csv",
        dependencies="results/{name}/dependencies.csv",
        selection=plan.with_target("results/{name}/selection.csv"),
        evaluation=plan.with_target("results/{name}/evaluation.csv"),
    output:
        page=report("results/{name}/report.html", caption="../report/page.rst", category="{name}"),
    log:
        "logs/{name}/report.log",
    threads: 1
    resources:
        mem_mb=plan.memory,
    params:
        **plan.stage(
            "report",
            after=["summary", "plot"],
            entry=plan.each(lambda d: d.entry),
            settings=plan.settings("figures", "near_r2"),
        ),
    script:
        "../scripts/report.py"


rule index:
    input:
        summaries=lambda w: [f"results/{name}/summary.json" for name in plan.built],
        drawn=lambda w: [f"work/{name}/figures" for name in plan.built],
        pages=lambda w: [f"results/{name}/report.html" for name in plan.built],
    output:
        page="results/index.html",
    log:
        "logs/index.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
    params:
        left_out=lambda w: plan.left_out,
        code=code_hash("index"),
    script:
        "../scripts/index.py"
