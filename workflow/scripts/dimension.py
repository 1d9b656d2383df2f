"""Find the rank, and the columns that follow from others."""

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis, save_step

with job(snakemake, "Looking for redundant columns") as output:
    analysis = open_analysis(snakemake)
    save_step(output["dimension"], analysis.dimension)
    write_tables(analysis, output)
