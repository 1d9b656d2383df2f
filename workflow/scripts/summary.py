from pathlib import Path

from eigenflow.stages.job import job, paths
from eigenflow.stages.summary import summarize

with job(snakemake, "Summarizing") as output:
    given = snakemake.input
    records = [
        Path(given.table, "record.json"),
        Path(given.dimension),
        Path(given.project, "record.json"),
        *paths(given.select),
    ]
    summarize(snakemake.wildcards.name, records, paths(given.projected), output.summary)
