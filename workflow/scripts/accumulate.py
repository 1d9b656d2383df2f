from eigenflow.stages.covariance import accumulate
from eigenflow.stages.job import job
from eigenflow.stages.loading import load_table

with job(snakemake, f"Accumulating file {snakemake.params.number + 1}") as output:
    accumulate(load_table(snakemake.input.table), snakemake.params.number, output.moments)
