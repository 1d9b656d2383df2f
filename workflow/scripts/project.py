"""Save the model, and score every row with it."""

from bootstrap import job

from eigenflow.analysis.model_file import save_model
from eigenflow.outputs.writing import write_tables
from eigenflow.stages.steps import open_analysis, save_step

with job(snakemake, "Scoring the rows") as output:
    analysis = open_analysis(snakemake)
    save_model(analysis.model, output["model"])
    write_tables(analysis, output)
    for step in ("scoring", "certainty", "label_tests"):
        save_step(output[step], getattr(analysis, step))
