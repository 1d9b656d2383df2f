"""The caller's tables, and result tables as pandas frames."""

import copy
import os
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from eigenflow.cleaning.results import Cleaned
from eigenflow.reading.formats.h5ad import is_anndata
from eigenflow.reading.memory import column_name, is_pandas
from eigenflow.tables.stores import numbers_of

if TYPE_CHECKING:
    import pandas as pd

type DataFrame = pd.DataFrame  # an alias, so that signatures can be read without importing pandas


def is_table(value: Any) -> bool:
    """As opposed to a way of naming files."""
    if isinstance(value, list | tuple) and value:
        return is_table(value[0])
    # One of SciPy's sparse formats is a dict.
    return hasattr(value, "tocsr") or not isinstance(value, str | os.PathLike | dict)


def own_copy(table: Any) -> Any:
    """A copy that shares no memory, since the work is done later and the caller's may change."""
    if isinstance(table, pl.DataFrame | pl.LazyFrame):
        frame = table.lazy().collect()  # it may be a view of an array, and only a gather copies
        order = np.arange(len(frame))[::-1]
        return frame[order].reverse()
    if is_anndata(table):
        return table.to_memory(copy=True)
    if not is_pandas(table):
        return copy.deepcopy(table)
    frame = table.copy()
    for j, dtype in enumerate(table.dtypes):
        if hasattr(dtype, "pyarrow_dtype"):  # pandas does not copy these
            frame.isetitem(j, table.iloc[:, j].array.take(np.arange(len(table))))
    return frame


def keyed(frame: pl.DataFrame) -> DataFrame:
    return frame.to_pandas().set_index(frame.columns[0])


def own_types(result: DataFrame, cleaned: Cleaned, original: Any) -> DataFrame:
    """With the key and the labels as the caller's pandas frame has them, so that the two join."""
    table, settings = cleaned.table, cleaned.recipe.settings
    if not is_pandas(original) or settings.pivot or settings.transpose:
        return result
    places = [numbers_of(b.positions)[:, 0] for b in table.blocks if b.positions is not None]
    positions = np.concatenate(places)
    by_name = {column_name(label).casefold(): j for j, label in enumerate(original.columns)}
    by_name |= {column_name(label): j for j, label in enumerate(original.columns)}

    def own_column(name: str) -> Any:
        position = by_name.get(name, by_name.get(name.casefold()))
        return None if position is None else original.iloc[positions, position].array

    for name in table.labels:
        if name in result and (column := own_column(name)) is not None:
            result[name] = column
    ids = own_column(table.id)
    if ids is None:
        return result.set_axis(original.index[positions])
    return result.set_axis(ids).rename_axis(table.id)
