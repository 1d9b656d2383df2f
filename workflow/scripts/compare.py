"""Fit each group of a label, and compare its components with the whole table's."""

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis, save_steps

with job(snakemake, "Comparing the groups") as output:
    analysis = open_analysis(snakemake)
    save_steps(analysis, output)
    write_tables(analysis, output)
