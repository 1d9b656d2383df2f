"""Save the model, and score every row with it."""

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis, save_steps

with job(snakemake, "Scoring the rows") as output:
    analysis = open_analysis(snakemake)
    write_tables(analysis, output)  # first, so that its pass over the rows serves the steps too
    save_steps(analysis, output)
