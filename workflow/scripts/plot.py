
from eigenflow.figures.results import Results
from eigenflow.stages.plot import plot

from eigenflow.stages.job import job

with job(snakemake, "Drawing the figures") as output:
    results = Results(snakemake.input, snakemake.params.settings)
    plot(results, snakemake.threads, output.drawn, output.png, output.svg)
