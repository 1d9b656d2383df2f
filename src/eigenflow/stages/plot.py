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

ALWAYS = "scree"  # the one figure that Snakemake can know of beforehand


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
    entries, folder, shown = catalogue(results), output.drawn, output.png.parent
    folder.mkdir()
    _draw_all(entries, results, folder, threads)
    listed = [
        {key: value for key, value in vars(entry).items() if key != "draw"} for entry in entries
    ]
    storage.write_json(folder / "figures.json", listed)
    for entry in entries:  # for snakemake --report
        (folder / f"{entry.name}.txt").write_text(entry.caption, "utf-8")

    # Figures of an earlier run that no longer apply go; any other file in the folder stays.
    published = folder.with_name("published-figures.json")
    for name in storage.read_json(published) if published.exists() else []:
        (shown / name).unlink(missing_ok=True)
    names = [
        f"{entry.name}.{kind}"
        for entry in entries
        for kind in ("png", "svg")
        if entry.name != ALWAYS
    ]
    storage.write_json(folder / "published.json", names)
    (folder / "published.json").replace(published)
    for name in names:
        shutil.copyfile(folder / name, output.png).replace(shown / name)
    shutil.copyfile(folder / f"{ALWAYS}.png", output.png)
    shutil.copyfile(folder / f"{ALWAYS}.svg", output.svg)
