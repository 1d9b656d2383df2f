from eigenflow.stages.job import job
from eigenflow.stages.loading import load_table
from eigenflow.stages.standardize import standardize

with job(snakemake, "Finding centres and scales") as output:
    table = load_table(snakemake.input.table)
    standardize(table, snakemake.params.settings["scale"], output.scaling, output.columns)
