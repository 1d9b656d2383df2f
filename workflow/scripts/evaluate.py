"""Cross-validate a model of the target, with and without reducing the table."""

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis, save_steps

with job(snakemake, "Cross-validating") as output:
    analysis = open_analysis(snakemake)
    save_steps(analysis, output)
    write_tables(analysis, output)
