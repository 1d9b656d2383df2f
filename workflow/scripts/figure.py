from pathlib import Path

from eigenflow.stages.figure import copy_figure
from eigenflow.stages.job import job

with job(snakemake, f"Copying {snakemake.wildcards.figure}") as output:
    copy_figure(Path(snakemake.input.drawn), snakemake.wildcards.figure, output.figure)
