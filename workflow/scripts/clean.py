"""Join the files, give each column its role, and filter, pivot and fill."""

from bootstrap import job

from eigenflow.analysis.decomposition import follows_components
from eigenflow.stages.steps import FULLY_DECOMPOSED, open_analysis, save_step

with job(snakemake, "Cleaning") as output:
    analysis = open_analysis(snakemake, output["cleaned"])
    save_step(output["cleaned"], analysis.cleaned)
    if not follows_components(analysis.table):
        (output["cleaned"] / FULLY_DECOMPOSED).touch()
