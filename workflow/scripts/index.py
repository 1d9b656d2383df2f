from eigenflow.report.index import write_index
from eigenflow.stages.job import job, paths

with job(snakemake, "Writing the index") as output:
    summaries, drawn = paths(snakemake.input.summaries), paths(snakemake.input.drawn)
    write_index(summaries, drawn, snakemake.params.left_out, output.page)
