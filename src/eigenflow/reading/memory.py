"""Tables that are in memory already: pandas and polars frames, arrays and sparse matrices."""

from collections.abc import Collection
from typing import Any

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import unused_name
from eigenflow.maths.blocks import slices
from eigenflow.reading.formats.arrays import array_table, read_array
from eigenflow.reading.formats.frames import frames_table, vector_lengths
from eigenflow.reading.formats.h5ad import from_anndata, is_anndata
from eigenflow.reading.formats.pandas_columns import series_of, text_of
from eigenflow.reading.formats.sparse import unnamed_table
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.reading.parsing import parse
from eigenflow.reading.raw import RawTable, block_rows
from eigenflow.tables.stores import Store

NAME = "The table"  # what messages call it


def is_pandas(table: Any) -> bool:
    return hasattr(table, "iloc") and hasattr(table, "columns")


def column_name(label: object) -> str:
    """A pandas column's label as text. It may be a number, or a tuple of levels."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label).strip()


def _has_own_index(frame: Any) -> bool:
    index = frame.index
    counts = index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))
    return index.name is not None or not counts


def _from_columns(names: list[str], columns: list[pl.Series], how: Instructions) -> RawTable:
    """A raw table from polars columns.

    Plain numbers held as text are codes, unless the whole frame is text.
    """
    frame = pl.DataFrame({str(j): column for j, column in enumerate(columns)})
    blocks = (frame[rows] for rows in slices(len(frame), max(block_rows(len(names)), 2000)))
    spared = [str(j) for j, name in enumerate(names) if name in (how.labels or ())]
    vectors = list(map(vector_lengths(frame.lazy(), spared).get, frame.columns))
    raw = frames_table(names, frame.dtypes, blocks, len(frame), vectors)
    if any(column.dtype.is_numeric() for column in columns):
        codes = {
            name.strip()
            for name, column in zip(names, columns, strict=True)
            if column.dtype == pl.String
            and column.head(1).cast(pl.Int128, strict=False).count() == column.head(1).count()
            and column.cast(pl.Int128, strict=False).count() == column.count()
        }
        raw.codes |= {j for j, name in enumerate(raw.header) if name in codes}
    return raw


def _from_pandas(frame: Any, how: Instructions, only: Collection[str] | None) -> RawTable:
    names = [column_name(label) for label in frame.columns]
    used = [j for j, name in enumerate(names) if only is None or name.casefold() in only]
    names, has_index = [names[j] for j in used], _has_own_index(frame) and only is None
    dtype, *other_types = set(frame.dtypes) or [None]
    if isinstance(dtype, np.dtype) and dtype.kind in "iuf" and not (other_types or has_index):
        array = frame.to_numpy() if only is None else frame.iloc[:, used].to_numpy()
        blocks = (array[rows] for rows in slices(len(array), block_rows(len(names))))
        return array_table(names, blocks, len(array), dtype)
    columns = [series_of(frame.iloc[:, j]) for j in used]
    levels = [level for level in frame.index.names if level is not None]
    if not has_index or (how.keys and not levels and not how.transpose):
        return _from_columns(names, columns, how)
    parts = [
        text_of(frame.index.get_level_values(j).to_series()) for j in range(frame.index.nlevels)
    ]
    ids = pl.select(pl.concat_str([p.fill_null("none") for p in parts], separator=" ")).to_series()
    name = unused_name(column_name(tuple(levels)) or "index", names)
    raw = _from_columns(["" if how.transpose else name, *names], [ids, *columns], how)
    raw.id = None if how.transpose else name
    return raw


def _raw_table(table: Any, how: Instructions, only: Collection[str] | None) -> RawTable:
    if is_anndata(table):
        return from_anndata(table, how)
    if is_pandas(table):
        return _from_pandas(table, how, only)
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        frame = table.collect() if isinstance(table, pl.LazyFrame) else table
        used = [c for c in frame if only is None or c.name.strip().casefold() in only]
        return _from_columns([column.name.strip() for column in used], used, how)
    if hasattr(table, "tocsr"):
        return unnamed_table(table, how)
    array = (
        np.ma.filled(table.astype(float), np.nan) if np.ma.is_masked(table) else np.asarray(table)
    )
    if array.dtype == object:
        array = array.astype(float)
    if array.ndim < 2 and not array.dtype.names:
        raise EigenflowError(f"It needs rows and columns, and has the shape {array.shape}.")
    return read_array(lambda: array, how.read, how.transpose)


def parse_in_memory(table: Any, how: Instructions, only: list[str] | None = None) -> ParsedFile:
    """Parse a frame, an array or a sparse matrix as if it were a file.

    With `only`, a frame's other columns and its index are never looked at.
    """
    wanted = None if only is None else {name.casefold() for name in only}
    if wanted:  # a column of vectors goes by the name that its parts share
        wanted |= {name.rpartition("_")[0] for name in wanted if name.rpartition("_")[2] == "1"}
    try:
        return parse(lambda: _raw_table(table, how, wanted), NAME, how, Store())
    except EigenflowError as error:
        raise EigenflowError(f"{NAME}: {error}") from None
