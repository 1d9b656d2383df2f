from pathlib import Path

from eigenflow.stages.eigendecompose import eigendecompose
from eigenflow.stages.job import job
from eigenflow.stages.loading import load_scaling, load_table

with job(snakemake, "Finding the components") as output:
    table, scaling = load_table(snakemake.input.table), load_scaling(snakemake.input.scaling)
    eigendecompose(
        table, scaling, Path(snakemake.input.covariance), output.spectrum, output.eigenvalues
    )
