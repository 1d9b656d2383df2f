"""Judge each column against the target."""

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis, save_step

with job(snakemake, "Judging the columns against the target") as output:
    analysis = open_analysis(snakemake)
    save_step(output["screening"], analysis.screening)
    write_tables(analysis, output)
