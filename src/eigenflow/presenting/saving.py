"""A whole results folder, written by one process."""

from collections.abc import Iterable
from pathlib import Path

from eigenflow.analysis.model_file import save_model
from eigenflow.analysis.steps import Analysis
from eigenflow.base import progress
from eigenflow.outputs.files import (
    as_csv,
    files_for_data,
    files_on_request,
    projected_files,
    usual_files,
)
from eigenflow.outputs.tables import TABLES
from eigenflow.outputs.writing import write_projected, write_tables
from eigenflow.presenting.snapshot import write_snapshot
from eigenflow.presenting.summary import summarize, write_summary
from eigenflow.tables.frames import parquet_frames, write_csv


def _write_tables(analysis: Analysis, folder: Path, requested: Iterable[str]) -> None:
    settings, stems = analysis.settings, list(analysis.inputs.new_tables)
    files = [*usual_files(settings, stems), *files_for_data(analysis)]
    files += set(files_on_request(settings, stems)) & set(requested)
    write_tables(analysis, {n: folder / own.file for n, own in TABLES.items() if own.file in files})
    for stem in stems:
        (folder / "projected").mkdir(exist_ok=True)
        scores, drift = (folder / file for file in projected_files(stem))
        write_projected(analysis, stem, scores, drift)
    for copy in (folder / file for file in as_csv(files) if file in files):
        write_csv(copy, parquet_frames(copy.with_suffix(".parquet")))


def write_results(
    analysis: Analysis, folder: Path, requested: Iterable[str], processes: int, has_index: bool
) -> None:
    """Write every result into an empty folder, with the `requested` ones of those on request."""
    from eigenflow.presenting.figures.catalogue import catalogue  # matplotlib is slow to import
    from eigenflow.presenting.figures.drawing import save_figures
    from eigenflow.presenting.pages.page import write_report

    progress.announce("Scoring the rows")
    _write_tables(analysis, folder, requested)
    save_model(analysis.model, folder / "model.npz")
    write_summary(folder / "summary.json", summarize(analysis))
    write_snapshot(folder / "analysis.bin", analysis)
    progress.announce("Drawing the figures")
    entries = catalogue(analysis)
    (folder / "figures").mkdir()
    save_figures(entries, analysis, folder / "figures", processes)
    progress.announce("Writing the report")
    captions = [entry.plain() for entry in entries]
    write_report(folder / "report.html", analysis, captions, folder / "figures", has_index)
