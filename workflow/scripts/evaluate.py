from eigenflow.stages.evaluate import evaluate
from eigenflow.stages.job import job
from eigenflow.stages.loading import load_table

with job(snakemake, "Cross-validating") as output:
    evaluate(load_table(snakemake.input.table), snakemake.params.settings, output.csv)
