"""Write the page that links every data set."""

from bootstrap import job

from eigenflow.presenting.pages.index import write_index

with job(snakemake, "Writing the index") as output:
    folders = [output["page"].parent / name for name in snakemake.params.names]
    write_index(folders, snakemake.params.left_out, output["page"])
