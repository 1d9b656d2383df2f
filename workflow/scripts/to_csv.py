"""Copy a Parquet table as CSV."""

from pathlib import Path

from bootstrap import job

from eigenflow.tables.frames import parquet_frames, write_csv

with job(snakemake, f"Writing {snakemake.wildcards.table}.csv") as output:
    write_csv(output["csv"], parquet_frames(Path(snakemake.input.parquet)))
