"""Every other feature, at a usual size and at ten times the rows. One run each."""

import gzip
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from benchmarks import inputs
from benchmarks.measure import command, emptied, heading, job_seconds, row, seconds, workflow
from eigenflow import analyze
from eigenflow.presenting.figures.catalogue import catalogue
from eigenflow.presenting.figures.drawing import save_figure
from eigenflow.reading.files import parse_file
from eigenflow.reading.instructions import Instructions
from eigenflow.tables.stores import Store

USUAL_ROWS, COLUMNS = 20_000, 49
Timing = tuple[str, float, float | None]  # what, our seconds, and pandas' where it does the same


def _readers(frame: pl.DataFrame, folder: Path) -> Iterator[Timing]:
    numbers, text = frame.drop("id", "group").to_numpy(), frame.write_csv().encode()
    idx = (
        b"\0\0\x08\x02"
        + np.array(numbers.shape, ">u4").tobytes()
        + numbers.astype(np.int8).tobytes()
    )
    forms: dict[str, tuple[Callable[[Path], object], Any]] = {
        "plain.csv": (lambda p: p.write_bytes(text), pd.read_csv),
        "gzip.csv.gz": (lambda p: p.write_bytes(gzip.compress(text, 1)), pd.read_csv),
        "utf16.csv": (
            lambda p: p.write_text(text.decode(), "utf-16"),
            partial(pd.read_csv, encoding="utf-16"),
        ),
        "decimal-comma.csv": (
            partial(frame.write_csv, separator=";", decimal_comma=True),
            partial(pd.read_csv, sep=";", decimal=","),
        ),
        "spaces.txt": (partial(frame.write_csv, separator=" "), partial(pd.read_csv, sep=r"\s+")),
        "table.parquet": (frame.write_parquet, pd.read_parquet),
        "tenth-of-the-rows.xlsx": (
            partial(frame[: len(frame) // 10].to_pandas().to_excel, index=False),
            partial(pd.read_excel, engine="calamine"),
        ),
        "array.npy": (lambda p: np.save(p, numbers), None),
        "bytes.idx": (lambda p: p.write_bytes(idx), None),
    }
    for name, (write, peer) in forms.items():
        write(path := folder / name)
        own = seconds(
            partial(parse_file, [path], Instructions(), Store(emptied(folder / "parsed")))
        )
        yield f"read, profile and store {name}", own, peer and seconds(partial(peer, path))


def _stages(frame: pl.DataFrame, folder: Path) -> Iterator[Timing]:
    run = folder / "run"
    frame.drop("group").unpivot(index="id").write_csv(long := folder / "long.csv")
    workflow(
        run,
        {"source": str(long), "pivot": {"index": "id", "columns": "variable", "values": "value"}},
        "--until",
        "clean",
    )
    peer = seconds(lambda: pd.read_csv(long).pivot(index="id", columns="variable", values="value"))
    yield "read and pivot", sum(job_seconds(run).values()), peer

    hidden = np.random.default_rng(2).random((COLUMNS, len(frame))) < 0.1
    gappy = frame.with_columns(
        frame[f"x{j}"].set(pl.Series(hidden[j]), None) for j in range(COLUMNS)
    )
    gappy.write_csv(folder / "gaps.csv")
    workflow(run, {"source": str(folder / "gaps.csv"), "missing": "iterative"}, "--until", "clean")
    yield "iterative filling, 10% gaps", job_seconds(run)["clean"], None

    workflow(run, {"source": str(folder / "plain.csv"), "target": "group", "image": [7, 7]})
    yield from (
        (f"rule {rule}", job_seconds(run)[rule], None)
        for rule in ("dimension", "select", "evaluate", "report")
    )
    cost = command(
        ["-m", "eigenflow", "project", "results/x", folder / "plain.csv", "-o", "new.csv"], run
    )
    yield "eigenflow project, whole command", cost.seconds, None

    figures = {"pairs": [["x0", "x1"]]}
    analysis = analyze(folder / "plain.csv", target="group", image=[7, 7], figures=figures)
    yield "analyze, to the findings", seconds(lambda: analysis.findings), None
    _ = analysis._analysis.excerpts
    for entry in catalogue(analysis._analysis):
        save = partial(save_figure, entry, analysis._analysis, folder)
        yield f"figure {entry.name}", seconds(save), None


def _timings(rows: int, folder: Path) -> list[Timing]:
    frame = pl.concat(inputs.frames(rows, COLUMNS, labelled=True))
    return [*_readers(frame, emptied(folder)), *_stages(frame, folder)]


def run(folder: Path, repeats: int) -> None:
    sizes = (USUAL_ROWS, 10 * USUAL_ROWS)
    heading(
        f"Features, {COLUMNS} columns: seconds (pandas' in brackets)",
        "Work",
        *(f"{rows:,} rows" for rows in sizes),
    )
    for both in zip(*(_timings(rows, folder / "features") for rows in sizes), strict=True):
        row(
            both[0][0],
            *(f"{own:.2f}" + (f" ({peer:.2f})" if peer else "") for _, own, peer in both),
        )
