"""AnnData, in a file or in memory. Only one matrix and the names are read, so h5py is enough."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError, listing, suggestion
from eigenflow.base.names import unused_name
from eigenflow.maths.blocks import slices
from eigenflow.maths.sparse import Matrix, checked_rows, dense, is_sparse, row_range
from eigenflow.reading.formats.pandas_columns import series_of, text_of
from eigenflow.reading.formats.sparse import distinct_names, matrix_table, sparse_table
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.raw import RawTable, block_rows, damaged

type Names = dict[str, pl.Series]  # the index, then the columns
JUDGED_ROWS = 20


@contextmanager
def hdf5_file(path: Path) -> Iterator[Any]:
    try:
        import h5py
    except ImportError:
        raise EigenflowError('HDF5 files need an extra: pip install "eigenflow[h5ad]".') from None
    try:
        with h5py.File(path) as file:
            yield file
    except EigenflowError:
        raise
    except (OSError, KeyError, ValueError) as error:
        raise damaged(error) from None


def _categorical(codes: Any, categories: Any) -> pl.Series:
    positions = pl.Series(codes[:].astype(np.int64)).replace(-1, None)
    return _column(categories).cast(pl.String).gather(positions).cast(pl.Categorical)


def _column(node: Any) -> pl.Series:
    if "categories" in getattr(node, "keys", list)():
        return _categorical(node["codes"], node["categories"])
    if "categories" in node.attrs:  # as anndata 0.7 wrote them
        return _categorical(node, node.file[node.attrs["categories"]])
    if hasattr(node, "keys"):  # a column that may have gaps
        values = _column(node["values"])
        return values.set(pl.Series(node["mask"][:]), None) if "mask" in node else values
    return pl.Series(node.asstr()[:].tolist() if node.dtype.kind in "OS" else node[:])


def _names(group: Any) -> Names:
    if not hasattr(group, "keys"):
        raise EigenflowError("This is from before anndata 0.7. Read it with anndata, and write it.")
    index, names = group.attrs["_index"], list(group.attrs["column-order"])
    key = unused_name("cell" if index == "_index" else index, names)
    return {key: _column(group[index]).cast(pl.String)} | {n: _column(group[n]) for n in names}


def _matrix(node: Any) -> Matrix:
    if not hasattr(node, "keys"):
        return node[:]
    by_rows = node.attrs["encoding-type"] == "csr_matrix"
    data, indices, starts = (node[part][:] for part in ("data", "indices", "indptr"))
    matrix = checked_rows(data, indices, starts, int(node.attrs["shape"][int(by_rows)]))
    return matrix if by_rows else matrix.T


def _chosen_layer(layers: list[str], wanted: str | None) -> str:
    if not layers:
        raise EigenflowError("It has no X and no layer, and so no numbers to analyse.")
    if wanted and wanted not in layers:
        raise EigenflowError(f"There is no layer '{wanted}'. {suggestion(wanted, layers)}")
    if not wanted and "X" not in layers and len(layers) > 1:
        raise EigenflowError(
            f"It has no X. Choose one of {listing(layers)} with `read: {{layer}}`."
        )
    return wanted or layers[0]


def _is_logged(matrix: Matrix, is_noted: bool) -> bool:
    """Whether these are no counts, and scanpy noted log1p or their totals were made equal first."""
    rows = dense(matrix[:JUDGED_ROWS]).astype(float)
    if not np.any(rows % 1) or rows.max() > 50:
        return False
    totals = np.expm1(rows).sum(axis=1)
    return is_noted or bool(len(rows) > 2 and np.ptp(totals) < 1e-3 * totals.mean())


def _table(
    matrix: Matrix,
    rows: Names,
    columns: Names,
    layers: list[str],
    is_noted: bool,
    how: Instructions,
) -> RawTable:
    layer = _chosen_layer(layers, how.read.layer)
    is_logged = _is_logged(matrix, is_noted and layer == "X")
    if how.transpose:
        rows, columns, matrix = columns, rows, matrix.T
    notes = [f"Read {layer}, with the columns of {'var' if how.transpose else 'obs'} as labels."]
    own = next(iter(columns.values())).to_list()
    names = distinct_names(own, (f"({j + 1})" for j in range(len(own))), notes)
    if is_sparse(matrix):
        raw = sparse_table(matrix, names, rows)
    else:
        matrix = matrix.astype({"bool": np.uint8}.get(matrix.dtype.name, matrix.dtype), copy=False)
        runs = slices(len(matrix), block_rows(len(names)))
        blocks = ((run, partial(row_range, matrix, run)) for run in runs)
        raw = matrix_table(blocks, names, rows, len(matrix), matrix.dtype == np.float32)
    raw.notes = notes
    if is_logged:
        others = [own for own in layers if own != layer]
        raw.logged = f"name a layer of counts with `read: {{layer: ...}}` ({listing(others)})"
        raw.logged = raw.logged if others else "give the counts instead"
    return raw


def read_h5ad(path: Path, how: Instructions) -> RawTable:
    with hdf5_file(path) as file:
        places = {"X": "X"} | {name: f"layers/{name}" for name in file.get("layers", [])}
        places.setdefault("raw", "raw/X")
        layers = [name for name, at in places.items() if at in file and _has_numbers(file[at])]
        place = places[_chosen_layer(layers, how.read.layer)]
        rows, columns = _names(file["obs"]), _names(file["raw/var" if place == "raw/X" else "var"])
        matrix, is_noted = _matrix(file[place]), "uns/log1p" in file
    return _table(matrix, rows, columns, layers, is_noted, how)


def _has_numbers(node: Any) -> bool:
    return hasattr(node, "keys") or bool(node.shape)  # an absent X may be written as a null


def is_anndata(table: Any) -> bool:
    return all(hasattr(type(table), name) for name in ("obs", "var", "layers"))


def _frame_names(frame: Any) -> Names:
    columns = {str(name): series_of(frame[name]) for name in frame.columns}
    key = unused_name(str(frame.index.name or "cell"), columns)
    return {key: text_of(frame.index.to_series())} | columns


def from_anndata(data: Any, how: Instructions) -> RawTable:
    matrices = {"X": data.X, **{name: data.layers[name] for name in data.layers if name}}
    matrices.setdefault("raw", data.raw and data.raw.X)
    layers = [name for name, matrix in matrices.items() if matrix is not None]
    layer = _chosen_layer(layers, how.read.layer)
    columns = data.raw.var if layer == "raw" and "raw" not in data.layers else data.var
    names = _frame_names(data.obs), _frame_names(columns)
    return _table(matrices[layer], *names, layers, "log1p" in data.uns, how)
