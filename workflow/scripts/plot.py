"""Draw every figure, and put those that all data sets have among the results."""

import shutil
from pathlib import Path

from bootstrap import job

from eigenflow.folder.ownership import check_room, may_overwrite
from eigenflow.outputs.files import FIRST_FIGURES, figure_files, files_for_data
from eigenflow.presenting.figures.catalogue import catalogue
from eigenflow.presenting.figures.drawing import save_figures
from eigenflow.stages.steps import open_analysis, save_step

with job(snakemake, "Drawing the figures") as output:
    analysis, drawn = open_analysis(snakemake), output["drawn"]
    save_step(output["excerpts"], analysis.excerpts)
    entries = catalogue(analysis)
    further = figure_files(entry.name for entry in entries if entry.name not in FIRST_FIGURES)
    formats = analysis.settings.figures.further_formats
    further += figure_files((entry.name for entry in entries), formats)
    # Snakemake will delete whatever lies where `figure` is to write.
    results = Path(snakemake.output.scree_png).parents[1]
    for path in check_room([results / file for file in further], [], may_overwrite()):
        path.unlink()

    drawn.mkdir()
    save_figures(entries, analysis, drawn, snakemake.threads)
    save_step(drawn, [entry.plain() for entry in entries])
    (drawn / "names").write_text("\n".join([*further, *files_for_data(analysis)]))
    for entry in entries:  # for snakemake --report
        (drawn / f"{entry.name}.txt").write_text(entry.caption, "utf-8")
    for figure in FIRST_FIGURES:
        for kind in ("png", "svg"):
            shutil.copyfile(drawn / f"{figure}.{kind}", output[f"{figure}_{kind}"])
