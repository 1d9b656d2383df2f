from pathlib import Path

from eigenflow.stages.covariance_csv import covariance_csv
from eigenflow.stages.job import job
from eigenflow.stages.loading import load_scaling, load_table

with job(snakemake, "Writing covariance.csv") as output:
    table, scaling = load_table(snakemake.input.table), load_scaling(snakemake.input.scaling)
    covariance_csv(table, scaling, Path(snakemake.input.covariance), output.csv)
