from pathlib import Path

from eigenflow.settings import METADATA_PARSING
from eigenflow.stages.clean import clean
from eigenflow.stages.job import job, paths
from eigenflow.stages.parse import parse

with job(snakemake, "Cleaning") as output:
    files = map(Path, snakemake.input.metadata)
    metadata = [
        parse(files, source, METADATA_PARSING, output.table / f"metadata-{number}")
        for number, source in enumerate(snakemake.params.metadata)
    ]
    clean(paths(snakemake.input.parsed), metadata, snakemake.params.settings, output.table)
