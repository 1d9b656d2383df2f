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
        plan.results,
        all_further_figures,
        "results/index.html",
    localrule: True


with one_message():
    plan.settle(workflow.rules)
