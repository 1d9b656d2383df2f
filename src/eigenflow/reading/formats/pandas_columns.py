"""A pandas column as a polars one."""

from typing import Any

import numpy as np
import polars as pl

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal")


def text_of(column: Any) -> pl.Series:
    column = column.astype(object) if column.dtype == "category" else column
    cells = column.map(str) if column.dtype == object else column.astype(str)  # which would decode
    known = zip(cells.tolist(), column.notna().tolist(), strict=True)
    return pl.Series([cell if is_known else None for cell, is_known in known], dtype=pl.String)


def _vectors(column: Any) -> pl.Series | None:
    """A pandas column of equally long lists of numbers as a polars one. None for any other."""
    if not all(isinstance(cell, list | tuple | np.ndarray) for cell in column.dropna()):
        return None
    known = column.notna().to_numpy()
    try:
        stacked = np.array(column[known].tolist())
    except ValueError:  # their lengths differ
        return None
    if stacked.ndim != 2 or stacked.dtype.kind not in "iuf":
        return None
    return pl.Series("", stacked).gather(
        pl.Series(np.cumsum(known) - 1).set(pl.Series(~known), None)
    )


def series_of(column: Any) -> pl.Series:
    """A pandas column as numbers, categories or text."""
    import pandas as pd

    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if column.dtype == object and pd.api.types.infer_dtype(column) in _NUMBERS:
        column = pd.to_numeric(column)
    if column.dtype.kind == "O" and (vectors := _vectors(column)) is not None:
        return vectors
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        # Polars takes neither the other byte order nor extended precision.
        column = column.astype(f"{column.dtype.kind}{min(column.dtype.itemsize, 8)}")
    if column.dtype == np.float16:
        return pl.Series("", column.to_numpy(np.float32)).cast(pl.Float16)
    if column.dtype.kind in "iuf":
        return pl.Series("", column)
    if isinstance(column.dtype, pd.StringDtype):
        return pl.Series("", column).cast(pl.String)
    if column.dtype == "category":
        names = text_of(column.cat.categories.to_series())
        return names.gather(pl.Series(column.cat.codes.to_numpy(np.int64)).replace(-1, None)).cast(
            pl.Categorical
        )
    return text_of(column)
