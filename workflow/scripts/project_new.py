"""Score the rows of one `project` file with the model."""

from pathlib import Path
from tempfile import TemporaryDirectory

from bootstrap import job

from eigenflow.outputs.writing import write_projected
from eigenflow.stages.steps import open_analysis, save_step

stem = snakemake.wildcards.stem
with (
    job(snakemake, f"Scoring {stem}") as output,
    # Not in the system's temporary folder, which may be held in memory.
    TemporaryDirectory(dir=output["new_rows"].parent, prefix=".scratch-") as scratch,
):
    analysis = open_analysis(snakemake, Path(scratch))
    save_step(output["new_rows"], analysis.new_rows)
    write_projected(analysis, stem, output["projected"], output["drift"])
