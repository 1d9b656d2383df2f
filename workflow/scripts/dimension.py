"""Find the rank, and the columns that follow from others or give the target away."""

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis, save_steps

with job(snakemake, "Looking for redundant columns") as output:
    analysis = open_analysis(snakemake)
    save_steps(analysis, output)
    write_tables(analysis, output)
