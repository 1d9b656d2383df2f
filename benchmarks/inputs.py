"""Seeded tables: ten factors plus noise, in mixed units."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy import sparse

from eigenflow.maths.blocks import Array, slices
from eigenflow.tables.frames import write_csv, write_parquet


def blocks(rows: int, columns: int, factors: int = 10) -> Iterator[Array]:
    rng = np.random.default_rng(1)
    loadings = rng.normal(size=(factors, columns)) * np.linspace(2, 1, factors)[:, None]
    units, offsets = rng.uniform(0.1, 0.5, columns), rng.uniform(-3, 3, columns)
    for part in slices(rows, max(5_000_000 // columns, 1)):
        count = part.stop - part.start
        yield (
            rng.normal(size=(count, factors)) @ loadings + rng.normal(size=(count, columns))
        ) * units + offsets


def matrix(rows: int, columns: int, factors: int = 10) -> Array:
    return np.vstack(list(blocks(rows, columns, factors)))


def falling(rows: int, columns: int) -> Array:
    """The kth eigenvalue is about 1 / k of the first."""
    rng, sizes = np.random.default_rng(1), np.arange(1, 1001) ** -0.5
    signal = rng.normal(size=(rows, 1000)) * sizes @ rng.normal(size=(1000, columns))
    return signal + 0.3 * rng.normal(size=(rows, columns))


def counts(rows: int, columns: int, entries: int) -> sparse.csr_array:
    """Cells of 40 kinds, each with about this many of the genes."""
    rng = np.random.default_rng(1)
    rates = np.exp(rng.normal(0, 1.2, columns) + rng.normal(0, 0.7, (40, columns)))
    rates = np.cumsum(rates / rates.sum(axis=1, keepdims=True), axis=1)
    parts = []
    for kind, run in enumerate(np.array_split(np.arange(rows), 40)):
        reads = rng.poisson(1.2 * entries * rng.uniform(0.6, 1.4, len(run)))
        genes = np.searchsorted(rates[kind], rng.random(reads.sum())).clip(max=columns - 1)
        places = np.repeat(np.arange(len(run), dtype=np.int32), reads), genes.astype(np.int32)
        parts.append(
            sparse.csr_array((np.ones(len(genes), np.float32), places), (len(run), columns))
        )
    return sparse.vstack(parts, "csr")[rng.permutation(rows)]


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


def cells_file(folder: Path, rows: int, columns: int, entries: int) -> Path:
    import h5py

    path = folder / f"{rows}x{columns}.h5ad"
    if path.exists():
        return path
    table = counts(rows, columns, entries)
    with h5py.File(folder / "partial", "w") as file:
        file.update({f"X/{part}": getattr(table, part) for part in ("data", "indices", "indptr")})
        file["X"].attrs["shape"] = table.shape
        kinds = {"/": ("anndata", "0.1.0"), "X": ("csr_matrix", "0.1.0")}
        for side, count in (("obs", rows), ("var", columns)):
            file[f"{side}/_index"] = [f"{side}{n}" for n in range(count)]
            file[side].attrs.update({"_index": "_index", "column-order": []})
            kinds |= {side: ("dataframe", "0.2.0"), f"{side}/_index": ("string-array", "0.2.0")}
        for node, (kind, version) in kinds.items():
            file[node].attrs.update({"encoding-type": kind, "encoding-version": version})
    return (folder / "partial").replace(path)
