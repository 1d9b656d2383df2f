from functools import partial
from pathlib import Path

from eigenflow.frames import write_parquet
from eigenflow.model import Model
from eigenflow.stages.job import job
from eigenflow.stages.new_rows import score_new_rows
from eigenflow.stages.parse import parse
from eigenflow.storage import write_json

with job(snakemake, f"Scoring {snakemake.wildcards.stem}") as output:
    model = Model.load(Path(snakemake.input.model))
    read = partial(parse, map(Path, snakemake.input.files), snakemake.params.source)
    record = score_new_rows(model, read, write_parquet, output.scores, output.record.parent)
    write_json(output.record, record)
