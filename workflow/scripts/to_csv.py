from pathlib import Path

from eigenflow.frames import parquet_frames, write_csv
from eigenflow.stages.job import job

with job(snakemake, f"Writing {snakemake.wildcards.table}.csv") as output:
    write_csv(output.csv, parquet_frames(Path(snakemake.input.parquet)))
