"""Gather the facts and the findings."""

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.presenting.summary import summarize, write_summary
from eigenflow.stages.steps import open_analysis

with job(snakemake, "Summarizing") as output:
    analysis = open_analysis(snakemake)
    write_summary(output["summary"], summarize(analysis))
    write_tables(analysis, output)
