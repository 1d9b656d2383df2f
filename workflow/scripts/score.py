from pathlib import Path

from eigenflow.stages.fitting import fit_model
from eigenflow.stages.job import job
from eigenflow.stages.loading import load_scaling, load_table
from eigenflow.stages.scoring import score_part

with job(snakemake, f"Scoring file {snakemake.params.number + 1}") as output:
    table, scaling = load_table(snakemake.input.table), load_scaling(snakemake.input.scaling)
    spectrum, settings = Path(snakemake.input.spectrum), snakemake.params.settings
    model = fit_model(table, scaling, spectrum, settings)
    score_part(table, snakemake.params.number, model, output.folder)
