"""Seeded tables: ten factors plus noise, in mixed units."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from eigenflow.maths.blocks import Array, slices
from eigenflow.tables.frames import write_csv, write_parquet

FACTORS = 10


def blocks(rows: int, columns: int) -> Iterator[Array]:
    rng = np.random.default_rng(1)
    loadings = rng.normal(size=(FACTORS, columns)) * np.linspace(2, 1, FACTORS)[:, None]
    units, offsets = rng.uniform(0.1, 0.5, columns), rng.uniform(-3, 3, columns)
    for part in slices(rows, max(5_000_000 // columns, 1)):
        count = part.stop - part.start
        yield (
            rng.normal(size=(count, FACTORS)) @ loadings + rng.normal(size=(count, columns))
        ) * units + offsets


def matrix(rows: int, columns: int) -> Array:
    return np.vstack(list(blocks(rows, columns)))


def frames(rows: int, columns: int, labelled: bool) -> Iterator[pl.DataFrame]:
    start = 0
    for block in blocks(rows, columns):
        frame = pl.DataFrame(block.round(4), schema=[f"x{j}" for j in range(columns)], orient="row")
        if labelled:
            ids = "s" + pl.int_range(start, start + len(block), eager=True).cast(pl.String)
            groups = pl.Series(
                np.array(["low", "middle", "high"])[
                    np.digitize(block[:, 0] - block[:, 0].mean(), [-1, 1])
                ]
            )
            frame = frame.insert_column(0, ids.alias("id")).with_columns(group=groups)
        start += len(block)
        yield frame


def table(folder: Path, rows: int, columns: int, suffix: str, labelled: bool = False) -> Path:
    """Written once, and kept for later runs."""
    path = folder / f"{rows}x{columns}{'-labelled' if labelled else ''}{suffix}"
    if not path.exists():
        partial = folder / "partial"
        if suffix == ".csv":
            write_csv(partial, frames(rows, columns, labelled))
        else:
            write_parquet(partial, frames(rows, columns, labelled), compress_numbers=True)
        partial.replace(path)
    return path


def mixed_table(folder: Path, rows: int) -> Path:
    """Every other column is cut into 2 to 8 named classes."""

    def with_classes(frame: pl.DataFrame) -> pl.DataFrame:
        columns = frame.get_columns()
        for j in range(1, 30, 2):
            edges = np.linspace(-2, 2, 3 + j % 7)[1:-1]
            codes = np.digitize(columns[j] - round(float(columns[j].to_numpy().mean())), edges)
            columns[j] = ("answer " + pl.Series(list("abcdefgh")).gather(codes)).alias(f"q{j}")
        return pl.DataFrame(columns)

    path = folder / f"{rows}-mixed.csv"
    if not path.exists():
        write_csv(folder / "partial", map(with_classes, frames(rows, 30, False)))
        (folder / "partial").replace(path)
    return path
