"""Add up the cross-products of the columns."""

from bootstrap import job

from eigenflow.stages.steps import open_analysis, save_step

with job(snakemake, "Computing the covariances") as output:
    analysis = open_analysis(snakemake)
    save_step(output["products"], analysis.products)
