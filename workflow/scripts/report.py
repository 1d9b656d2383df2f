"""Write the report, and what `eigenflow.load` needs to draw the figures again."""

from pathlib import Path

from bootstrap import job

from eigenflow.presenting.pages.page import write_report
from eigenflow.presenting.snapshot import write_snapshot
from eigenflow.stages.steps import RECORD, open_analysis
from eigenflow.tables.records import load_record

with job(snakemake, "Writing the report") as output:
    analysis, drawn = open_analysis(snakemake), Path(snakemake.input.drawn)
    write_report(output["page"], analysis, load_record(drawn / RECORD), drawn, has_index=True)
    write_snapshot(output["snapshot"], analysis)
