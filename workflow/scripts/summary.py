from pathlib import Path

from eigenflow.stages.job import job, paths
from eigenflow.stages.summary import remove_stale_results, summarize

with job(snakemake, "Summarizing") as output:
    given = snakemake.input
    records = [
        Path(given.table, "record.json"),
        Path(given.dimension),
        Path(given.project, "record.json"),
        *paths(given.select),
    ]
    summarize(snakemake.wildcards.name, records, paths(given.projected), output.summary)
    remove_stale_results(
        output.summary, Path(given.table).with_name("projected"), paths(given.projected)
    )
