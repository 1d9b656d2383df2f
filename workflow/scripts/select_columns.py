from pathlib import Path

from eigenflow.stages.job import job
from eigenflow.stages.loading import load_table
from eigenflow.stages.select import select

with job(snakemake, "Judging the columns against the target") as output:
    table, thresholds = load_table(snakemake.input.table), snakemake.params.settings["selection"]
    select(table, Path(snakemake.input.dimension), thresholds, output)
