"""Typed columns, from a file or from memory, as a reader's cells."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import cast

import numpy as np
import polars as pl

from eigenflow.maths.scaling import LARGE_INTEGER, SINGLE_PRECISION
from eigenflow.reading.raw import Cells, RawTable, Request, end_to_end

HALF_PRECISION = float(np.finfo(np.float16).eps)
_PRECISIONS: dict[object, float] = {pl.Float32: SINGLE_PRECISION, pl.Float16: HALF_PRECISION}
_WIDER: dict[type, type[pl.DataType]] = {pl.Float16: pl.Float32, pl.Decimal: pl.Float64}


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        return pl.Series(
            [None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String
        )
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def _is_large(column: pl.Series) -> bool:
    column = column.alias("")  # polars would take a name like ^g.*$ for a pattern
    low, high = (float(cast(int, end or 0)) for end in (column.min(), column.max()))
    return max(high, -low) > LARGE_INTEGER


def frame_cells(frame: pl.DataFrame, request: Request) -> Cells:
    columns, dtypes = frame.get_columns(), frame.dtypes
    numeric, textual = list[int](), list[int]()
    for j, dtype in enumerate(dtypes):
        if j in request.as_text or not dtype.is_numeric():
            textual.append(j)
        elif request.known or dtype.is_float() or not _is_large(columns[j]):
            numeric.append(j)
        else:  # going by way of text keeps every digit of a large integer
            textual.append(j)
    chosen = {str(j): columns[j] for j in numeric}
    for j in numeric:
        if wider := _WIDER.get(type(dtypes[j])):
            chosen[str(j)] = columns[j].alias("").cast(wider)
    numbers = pl.DataFrame(chosen).to_numpy().reshape(frame.height, len(numeric))
    text = end_to_end([_as_text(columns[j].alias("")) for j in textual])
    is_typed = np.repeat([dtypes[j].is_numeric() for j in textual], frame.height)
    return Cells(numeric, numbers, textual, text, is_typed=is_typed if is_typed.any() else None)


def vector_lengths(frame: pl.LazyFrame, spared: Collection[str]) -> dict[str, int]:
    """The list length of each column whose cells are lists of numbers, all of one length."""
    lengths = {}
    for j, (name, dtype) in enumerate(frame.collect_schema().items()):
        if not isinstance(dtype, pl.List | pl.Array) or name in spared:
            continue
        if isinstance(dtype, pl.Array) and dtype.inner.is_numeric():
            lengths[name] = dtype.size
        elif dtype.inner.is_numeric():
            found = frame.select(pl.nth(j).list.len().drop_nulls().unique())
            sizes = found.collect(engine="streaming").to_series().to_list()
            lengths |= {name: sizes[0]} if len(sizes) == 1 and sizes[0] else {}
    return lengths


def _spread(frame: pl.DataFrame, lengths: Iterable[int | None]) -> pl.DataFrame:
    columns = []
    for column, length in zip(frame, lengths, strict=True):
        if length is None:
            columns.append(column)
        else:
            inner = cast(pl.List, column.dtype).inner
            parts = column.cast(pl.Array(inner, length)).arr.to_struct().struct.unnest()
            columns += parts.get_columns()
    return pl.DataFrame({str(j): column for j, column in enumerate(columns)})


def frames_table(
    names: list[str],
    dtypes: list[pl.DataType],
    frames: Iterable[pl.DataFrame],
    rows: int,
    vectors: list[int | None] | None = None,
) -> RawTable:
    """A raw table with a block for each polars frame.

    `vectors` has a length for each column that is to be spread over that many.
    """
    notes, names = [], [name.strip() for name in names]
    if vectors and any(vectors):
        columns: list[tuple[str, pl.DataType]] = []
        for name, dtype, length in zip(names, dtypes, vectors, strict=True):
            if length is None:
                columns.append((name, dtype))
            else:
                inner = cast(pl.DataType, cast(pl.List, dtype).inner)
                columns += [(f"{name}_{n + 1}", inner) for n in range(length)]
                notes.append(f"Read the lists in '{name}' as {name}_1 to {name}_{length}.")
        names, dtypes = [name for name, _ in columns], [dtype for _, dtype in columns]
        frames = (_spread(frame, vectors) for frame in frames)
    return RawTable(
        names,
        (partial(frame_cells, frame) for frame in frames),
        rows=rows,
        codes=frozenset(j for j, t in enumerate(dtypes) if t in (pl.Categorical, pl.Enum)),
        precisions={j: p for j, t in enumerate(dtypes) if (p := _PRECISIONS.get(t.base_type()))},
        notes=notes,
    )
