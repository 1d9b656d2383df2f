"""AnnData files. Only X and the two tables of names are read, so h5py is enough."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import unused_name
from eigenflow.maths.blocks import slices
from eigenflow.maths.sparse import Matrix, compressed, is_sparse, row_range
from eigenflow.reading.formats.sparse import distinct_names, matrix_table, sparse_table
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.raw import RawTable, block_rows, damaged


def _column(node: Any) -> pl.Series:
    if "categories" in getattr(node, "keys", list)():
        codes = pl.Series(node["codes"][:].astype(np.int64)).replace(-1, None)
        return _column(node["categories"]).cast(pl.String).gather(codes).cast(pl.Categorical)
    if hasattr(node, "keys"):  # a column that may have gaps
        values = _column(node["values"])
        return values.set(pl.Series(node["mask"][:]), None) if "mask" in node else values
    return pl.Series(node.asstr()[:].tolist() if node.dtype.kind in "OS" else node[:])


def _table(group: Any) -> dict[str, pl.Series]:
    """An AnnData table of names as series: the index, then the columns."""
    index, names = group.attrs["_index"], list(group.attrs["column-order"])
    key = unused_name("cell" if index == "_index" else index, names)
    return {key: _column(group[index]).cast(pl.String)} | {n: _column(group[n]) for n in names}


def _matrix(node: Any) -> Matrix:
    if not hasattr(node, "keys"):
        return node[:]
    by_rows = node.attrs["encoding-type"] == "csr_matrix"
    data, indices, starts = (node[part][:] for part in ("data", "indices", "indptr"))
    matrix = compressed(data, indices, starts, int(node.attrs["shape"][int(by_rows)]))
    matrix.check_format()
    return matrix if by_rows else matrix.T


def read_h5ad(path: Path, how: Instructions) -> RawTable:
    try:
        import h5py
    except ImportError:
        raise EigenflowError('.h5ad files need an extra: pip install "eigenflow[h5ad]".') from None
    try:
        with h5py.File(path) as file:
            rows, columns, matrix = _table(file["obs"]), _table(file["var"]), _matrix(file["X"])
    except (OSError, KeyError, ValueError) as error:
        raise damaged(error) from None
    if how.transpose:
        rows, columns, matrix = columns, rows, matrix.T
    notes = [f"Read X, with the columns of {'var' if how.transpose else 'obs'} as labels."]
    own = next(iter(columns.values())).to_list()
    names = distinct_names(own, (f"({j + 1})" for j in range(len(own))), notes)
    if is_sparse(matrix):
        raw = sparse_table(matrix, names, rows)
    else:
        runs = slices(len(matrix), block_rows(len(names)))
        blocks = ((run, partial(row_range, matrix, run)) for run in runs)
        raw = matrix_table(blocks, names, rows, len(matrix), matrix.dtype == np.float32)
    raw.notes = notes
    return raw
