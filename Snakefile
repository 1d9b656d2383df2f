# eigenflow. config.yaml lists the data sets; docs/workflow.md describes the stages.

if "datasets" not in config:

    configfile: "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/decompose.smk"
include: "workflow/rules/project.smk"
include: "workflow/rules/explain.smk"
include: "workflow/rules/present.smk"


rule all:
    default_target: True
    input:
        lambda wildcards: plan.results,
        lambda wildcards: [path for name in plan.built for path in results_for_data(name)],
        lambda wildcards: [f"work/{name}/figures" for name in plan.built],  # for --report
        "results/index.html",
    localrule: True


prepare_folder()
