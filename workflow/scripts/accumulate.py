"""Add up the cross-products of some of the table's files."""

from bootstrap import job

from eigenflow.stages.steps import open_analysis, save_step

files = snakemake.params.files
with job(snakemake, f"Accumulating from file {files[0] + 1}") as output:
    save_step(output["partial_moments"], open_analysis(snakemake).accumulate(files))
