from eigenflow.stages.download import download
from eigenflow.stages.job import job

with job(snakemake, "Fetching the files") as output:
    download(snakemake.params.files, output.folder)
