"""Find the components: the eigenvectors of the covariance matrix."""

from bootstrap import job

from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis, save_step

with job(snakemake, "Finding the components") as output:
    analysis = open_analysis(snakemake)
    save_step(output["decomposition"], analysis.decomposition)
    write_tables(analysis, output)
