"""Find each column's mean and standard deviation."""

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis, save_step

with job(snakemake, "Finding centres and scales") as output:
    analysis = open_analysis(snakemake)
    save_step(output["scaling"], analysis.scaling)
    write_tables(analysis, output)
