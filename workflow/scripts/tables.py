"""Write result tables from steps that are done."""

from pathlib import Path

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis

with job(snakemake, f"Writing {Path(snakemake.output[0]).name}") as output:
    write_tables(open_analysis(snakemake), output)
