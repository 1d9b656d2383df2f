from pathlib import Path

from eigenflow.stages.job import job
from eigenflow.stages.parse import parse

with job(snakemake, f"Reading {snakemake.params.source['files'][0]['name']}") as output:
    parse(
        map(Path, snakemake.input),
        snakemake.params.source,
        snakemake.params.settings,
        output.folder,
    )
