from eigenflow.stages.covariance import covariance
from eigenflow.stages.job import job, paths
from eigenflow.stages.loading import load_scaling, load_table

with job(snakemake, "Computing the covariances") as output:
    table, scaling = load_table(snakemake.input.table), load_scaling(snakemake.input.scaling)
    covariance(table, scaling, paths(snakemake.input.shards), output.covariance)
