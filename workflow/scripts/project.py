from pathlib import Path

from eigenflow.stages.fitting import fit_model
from eigenflow.stages.job import job, paths
from eigenflow.stages.loading import load_scaling, load_table
from eigenflow.stages.project import project

with job(snakemake, "Scoring the rows") as output:
    table, scaling = load_table(snakemake.input.table), load_scaling(snakemake.input.scaling)
    spectrum, settings = Path(snakemake.input.spectrum), snakemake.params.settings
    model = fit_model(table, scaling, spectrum, settings)
    project(table, model, spectrum, paths(snakemake.input.shards), settings, output)
