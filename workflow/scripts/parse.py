"""Read one file of the table, or a batch of small ones, into blocks."""

from bootstrap import job

from eigenflow.base.errors import listing
from eigenflow.stages.steps import open_analysis, save_step

names = [source["name"] for source in snakemake.params.table]
with job(snakemake, f"Reading {listing(names, 1)}") as output:
    analysis = open_analysis(snakemake, output["parsed"])
    save_step(output["parsed"], analysis.parsed)
