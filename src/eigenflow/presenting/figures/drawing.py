"""Drawing figures, and saving them."""

import multiprocessing
import os
import sys
import threading
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenflow.analysis.steps import Analysis
from eigenflow.presenting.figures.canvas import Canvas
from eigenflow.presenting.figures.catalogue import Entry
from eigenflow.presenting.figures.style import styled
from eigenflow.settings.figures import USUAL_FORMATS

_inherited: list[tuple[Entry, Analysis, Path]] = []  # by forked processes, so nothing is pickled
# Without what differs from run to run.
_SAVING: dict[str, dict[str, Any]] = {
    "png": {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 4}},
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "tiff": {"pil_kwargs": {"compression": "tiff_lzw"}},
}


def draw(entry: Entry, analysis: Analysis, axes: Axes | None = None) -> Figure:
    """Draw a figure in whatever style is in force."""
    size = (entry.plot and entry.plot.size) or analysis.settings.figures.size
    return entry.draw(analysis, Canvas(size, axes))


def save_figure(entry: Entry, analysis: Analysis, folder: Path) -> None:
    with styled(analysis.settings.figures):
        figure = draw(entry, analysis)
        for kind in [*USUAL_FORMATS, *analysis.settings.figures.further_formats]:
            figure.savefig(folder / f"{entry.name}.{kind}", **_SAVING.get(kind, {}))
            figure.set_layout_engine(None)  # it is laid out; doing so again would double the cost


def _save_inherited(position: int) -> None:
    save_figure(*_inherited[position])


def save_figures(entries: list[Entry], analysis: Analysis, folder: Path, processes: int) -> None:
    """Draw each figure and save it in the folder.

    Matplotlib holds Python's lock, so the work is shared among forked processes. Forking is safe
    only on Linux, and while no other Python thread runs, as one does in a notebook. Drawing uses no
    polars, whose idle threads therefore do no harm.
    """
    processes = min(processes, os.cpu_count() or 1)
    if (
        processes == 1
        or multiprocessing.current_process().daemon
        or sys.platform != "linux"
        or threading.active_count() > 1
    ):
        for entry in entries:
            save_figure(entry, analysis, folder)
        return
    _inherited[:] = [(entry, analysis, folder) for entry in reversed(entries)]  # slow ones first
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("fork"))
    with pool, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        list(pool.map(_save_inherited, range(len(entries))))
    _inherited.clear()
