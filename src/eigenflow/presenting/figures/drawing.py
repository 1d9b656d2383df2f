"""Drawing figures in our style, and saving them as PNG and SVG."""

import multiprocessing
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import matplotlib.style
from matplotlib.figure import Figure

from eigenflow.analysis.steps import Analysis
from eigenflow.presenting.figures.catalogue import Entry
from eigenflow.presenting.figures.style import style

_inherited: list[tuple[Entry, Analysis, Path]] = []  # by forked processes, so nothing is pickled
_style_lock = threading.RLock()


@contextmanager
def our_style() -> Iterator[None]:
    """Draw in our style, whatever the matplotlibrc says, and then restore the caller's.

    Threads take turns, since rcParams are global: one would restore what another had just set.
    """
    with _style_lock, matplotlib.style.context(["default", style()]), warnings.catch_warnings():
        # The SVG leaves such text to the browser, and the pages then show the SVG.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def draw(entry: Entry, analysis: Analysis) -> Figure:
    with our_style():
        return entry.draw(analysis)


def save_figure(entry: Entry, analysis: Analysis, folder: Path) -> None:
    with our_style():
        figure = entry.draw(analysis)
        options = {"metadata": {"Software": None}, "pil_kwargs": {"compress_level": 4}}
        figure.savefig(folder / f"{entry.name}.png", **options)  # type: ignore[arg-type]
        figure.set_layout_engine(None)  # it is laid out; doing so again would double the cost
        figure.savefig(folder / f"{entry.name}.svg", metadata={"Date": None})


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
