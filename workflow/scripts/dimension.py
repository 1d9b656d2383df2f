from pathlib import Path

from eigenflow.stages.dimension import dimension
from eigenflow.stages.job import job
from eigenflow.stages.loading import load_scaling, load_table

with job(snakemake, "Looking for redundant columns") as output:
    table, scaling = load_table(snakemake.input.table), load_scaling(snakemake.input.scaling)
    covariance, spectrum = Path(snakemake.input.covariance), Path(snakemake.input.spectrum)
    near = snakemake.params.settings["near_r2"]
    dimension(table, scaling, covariance, spectrum, near, output.csv, output.record)
