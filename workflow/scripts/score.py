"""Score the rows of some of the table's files."""

from bootstrap import job

from eigenflow.stages.steps import open_analysis, save_step

files = snakemake.params.files
with job(snakemake, f"Scoring from file {files[0] + 1}") as output:
    analysis = open_analysis(snakemake, output["partial_scores"])
    save_step(output["partial_scores"], analysis.score_files(files))
