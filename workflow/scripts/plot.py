from eigenflow.figures.results import Results
from eigenflow.stages.job import job
from eigenflow.stages.plot import plot

with job(snakemake, "Drawing the figures") as output:
    results = Results(snakemake.input, snakemake.params.settings)
    plot(results, snakemake.threads, output)
