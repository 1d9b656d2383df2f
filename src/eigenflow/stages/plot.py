"""Stage: draw every figure that applies, as PNG and SVG."""

import multiprocessing
import os
import shutil
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from eigenflow import storage
from eigenflow.figures.catalogue import Entry, catalogue
from eigenflow.figures.results import Results
from eigenflow.figures.style import use_style


def draw(entry: Entry, results: Results, folder: Path) -> None:
    figure = entry.draw(results)
    figure.savefig(
        folder / f"{entry.name}.png", metadata={"Software": None}, pil_kwargs={"compress_level": 4}
    )
    figure.set_layout_engine(None)  # it is laid out; doing so again would cost as much as drawing
    figure.savefig(folder / f"{entry.name}.svg", metadata={"Date": None})


def _draw_all(entries: list[Entry], results: Results, folder: Path, threads: int) -> None:
    """Matplotlib holds Python's lock, so the work is shared among forked processes."""
    context = multiprocessing.get_context("fork")
    taken, done = context.Value("i", 0), context.Array("b", len(entries))

    def work() -> None:
        while True:
            with taken.get_lock():
                taken.value += 1
                index = len(entries) - taken.value  # the slower figures come last in the list
            if index < 0:
                return
            with suppress(Exception):  # tried again below, where the error can be reported
                draw(entries[index], results, folder)
                done[index] = True

    extra = min(threads, os.cpu_count() or 1) - 1 if sys.platform == "linux" else 0
    helpers = [context.Process(target=work) for _ in range(extra)]
    for helper in helpers:
        helper.start()
    work()
    for helper in helpers:
        helper.join()
    for index, entry in enumerate(entries):
        if not done[index]:
            draw(entry, results, folder)


def plot(results: Results, threads: int, output: SimpleNamespace) -> None:
    warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG still has the right text
    use_style()
    entries, folder = catalogue(results), output.drawn
    folder.mkdir()
    _draw_all(entries, results, folder, threads)
    listed = [
        {key: value for key, value in vars(entry).items() if key != "draw"} for entry in entries
    ]
    storage.write_json(folder / "figures.json", listed)
    for entry in entries:  # for snakemake --report
        (folder / f"{entry.name}.txt").write_text(entry.caption, "utf-8")

    (folder / "names").write_text("".join(f"{entry.name}\n" for entry in entries))
    for key, path in vars(output).items():
        if key != "drawn":
            shutil.copyfile(folder / key.replace("_", "."), path)
