"""Everyday tables, as whole processes with the report, beside the pandas script."""

import shutil
from functools import partial
from pathlib import Path

import polars as pl

from benchmarks import inputs
from benchmarks.measure import (
    Cost,
    alternate,
    analyzed,
    command,
    emptied,
    heading,
    peer,
    row,
    snakemake,
    stages,
)
from eigenflow.planning.locations import ROOT

# The longest chain of our jobs, each doing nothing: no run can be quicker.
_EMPTY = """rule all:
    input: "11"
rule step:
    input: lambda w: [str(int(w.step) - 1)] if w.step != "1" else []
    output: "{step}"
    shell: "touch {output}"
"""


def _empty(folder: Path) -> Cost:
    (emptied(folder) / "Snakefile").write_text(_EMPTY)
    return snakemake(folder, "--scheduler", "greedy", snakefile=folder / "Snakefile")


def _run(folder: Path, table: object, *extra: str) -> Cost:
    words = ["-m", "eigenflow", "run", table, "--name", "x", "--out", ".", *extra]
    return command(words, emptied(folder))


def _examples(folder: Path) -> Cost:
    shutil.copytree(ROOT / "data", emptied(folder) / "data")
    shutil.copy(ROOT / "config.yaml", folder)
    return snakemake(folder)


def _many_files(folder: Path, count: int) -> Path:
    table = pl.read_csv(inputs.table(folder, 100 * count, 20, ".csv"))
    parts = emptied(folder / f"{count}-files")
    for number, part in enumerate(table.iter_slices(100)):
        part.write_csv(parts / f"{number}.csv")
    return parts / "*.csv"


def run(folder: Path, repeats: int) -> None:
    heading("Everyday sizes", "Work", "Cost", "Beside", "Ratio", "Seconds by stage")
    ours, other = folder / "ours", folder / "peer"

    def compare(name: str, own: Cost, theirs: Cost) -> None:
        row(name, own, theirs, f"{theirs.seconds / own.seconds:.2f}x", "")

    for rows, columns in ((500, 20), (1_000_000, 50)):
        table = inputs.table(folder, rows, columns, ".csv")
        runs = [partial(analyzed, table, other), partial(_run, ours, table)]
        in_python, whole, theirs = alternate(
            [*runs, partial(peer, "with_pandas.py", table, other)], repeats
        )
        compare(f"analyze and save, {rows:,} x {columns}", in_python, theirs)
        compare(f"eigenflow run, {rows:,} x {columns}", whole, theirs)
    row("Eleven jobs that do nothing", *alternate([partial(_empty, other)], repeats), "", "", "")
    one = partial(_run, other, inputs.table(folder, 12_000, 20, ".csv"))
    costs = alternate([partial(_run, ours, _many_files(folder, 120)), one], repeats)
    compare("120 files of 100 rows, beside one file", *costs)
    row("A dry run of 600 files", _run(ours, _many_files(folder, 600), "--", "-n"), "", "", "")
    row("The examples", _examples(ours), "", "", stages(ours))
    row("The examples, with nothing to do", snakemake(ours), "", "", "")
