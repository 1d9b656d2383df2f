from eigenflow.report.page import write_report
from eigenflow.stages.job import job

with job(snakemake, "Writing the report") as output:
    write_report(snakemake.input, snakemake.params.entry, snakemake.params.settings, output.page)
