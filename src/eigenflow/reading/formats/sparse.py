"""Sparse matrices: Matrix Market and SciPy's .npz, and any matrix as a raw table."""

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import unused_name
from eigenflow.maths.scaling import SINGLE_PRECISION
from eigenflow.maths.sparse import Matrix, canonical, dense, entry_slices, is_sparse, row_range
from eigenflow.reading.formats.arrays import default_names
from eigenflow.reading.formats.frames import frame_cells
from eigenflow.reading.formats.streams import open_bytes
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.raw import BLOCK_CELLS, Cells, RawTable, Request
from eigenflow.tables.stores import narrowest


def _check_size(rows: int, columns: int) -> None:
    limits.check_width(columns)
    if rows > limits.SPARSE_ROWS:
        raise EigenflowError(f"It has {rows:,} rows, and the limit is {limits.SPARSE_ROWS:,}.")


def _cells(
    load: Callable[[], Matrix], labels: list[pl.Series], first_row: int, request: Request
) -> Cells:
    """A block's cells: its labels, then the matrix's columns.

    Any column of the matrix that is wanted as text is taken out of it.
    """
    matrix, count = load(), len(labels)
    if is_sparse(matrix) and not np.isfinite(matrix.data).all():
        entry = int(np.argmin(np.isfinite(matrix.data)))
        raise EigenflowError(
            f"Row {first_row + np.searchsorted(matrix.indptr, entry, 'right')}, column "
            f"{matrix.indices[entry] + 1} is {matrix.data[entry]}. A sparse table must have no "
            "gaps and no infinities."
        )
    taken = sorted(j - count for j in request.as_text if j >= count)
    left = np.delete(np.arange(matrix.shape[1]), taken)
    columns = [*labels, *map(pl.Series, dense(matrix[:, taken]).T if taken else [])]
    frame = pl.DataFrame({str(j): column for j, column in enumerate(columns)})
    text = frame_cells(frame, replace(request, as_text=frozenset(range(len(columns)))))
    textual = [*range(count), *(count + j for j in taken)]
    numbers = matrix[:, left] if taken else matrix
    return Cells((count + left).tolist(), numbers, textual, text.text, is_typed=text.is_typed)


def matrix_table(
    blocks: Iterable[tuple[slice, Callable[[], Matrix]]],
    names: list[str],
    labels: dict[str, pl.Series],
    rows: int,
    is_single: bool,
) -> RawTable:
    """A raw table from a matrix's blocks and its rows' labels. Any first label is the id."""
    taken = set(names)
    header = [*(unused_name(name, taken) for name in labels), *names]

    def loader(load: Callable[[], Matrix]) -> Callable[[], Matrix]:
        return (lambda: dense(load())) if rows * len(names) <= limits.DENSE_CELLS else load

    return RawTable(
        header,
        (
            partial(_cells, loader(load), [label[run] for label in labels.values()], run.start)
            for run, load in blocks
        ),
        rows=rows,
        id=header[0] if labels else None,
        labels=header[1 : len(labels)],
        codes=frozenset(
            j for j, label in enumerate(labels.values()) if label.dtype == pl.Categorical
        ),
        is_turned=True,
        are_names_data=True,
        precisions=dict.fromkeys(range(len(labels), len(header)), SINGLE_PRECISION)
        if is_single
        else {},
    )


def sparse_table(matrix: Matrix, names: list[str], labels: dict[str, pl.Series]) -> RawTable:
    if matrix.dtype.kind not in "biuf":
        raise EigenflowError(f"The matrix holds {matrix.dtype}, not real numbers.")
    _check_size(*matrix.shape)
    rows = canonical(matrix)
    runs = entry_slices(rows, max(BLOCK_CELLS, 40 * len(names)))
    blocks = ((run, partial(row_range, rows, run)) for run in runs)
    return matrix_table(blocks, names, labels, matrix.shape[0], matrix.dtype == np.float32)


def unnamed_table(matrix: Matrix, how: Instructions) -> RawTable:
    if matrix.ndim != 2:
        raise EigenflowError(f"It needs rows and columns, and has the shape {matrix.shape}.")
    matrix = matrix.T if how.transpose else matrix
    _check_size(*matrix.shape)
    return sparse_table(matrix, default_names(how.read, matrix.shape[1], "V", 1), {})


def read_npz(path: Path, how: Instructions) -> RawTable:
    from scipy.sparse import load_npz

    try:
        matrix = load_npz(path)
        if hasattr(matrix, "check_format"):
            matrix.check_format()
    except ValueError, KeyError, TypeError, zipfile.BadZipFile:
        raise EigenflowError(
            "This is not a sparse matrix that scipy.sparse.save_npz wrote. Save a dense array "
            "with numpy.save."
        ) from None
    return unnamed_table(matrix, how)


def distinct_names(names: list[str], suffixes: Iterable[str], notes: list[str]) -> list[str]:
    counts = Counter(names)
    distinct = [n if counts[n] == 1 else f"{n} {s}" for n, s in zip(names, suffixes, strict=True)]
    if repeated := sum(count for count in counts.values() if count > 1):
        example = next(new for old, new in zip(names, distinct, strict=True) if old != new)
        notes.append(f"Made {repeated:,} repeated feature names distinct, as in '{example}'.")
    return distinct


def load_matrix_market(path: Path) -> Matrix:
    from scipy.io import mmread
    from scipy.sparse import coo_array

    with open_bytes(path) as stream:
        # R writes 1e+05 in a file of integers, of which SciPy would read only the 1.
        waiting = [re.sub(rb"(?i)\binteger\b", b"real", stream.readline(1000))]

        def read(size: int = -1) -> bytes:
            return waiting.pop() if waiting else stream.read(size)

        # After an error SciPy rewinds any stream that can seek, and aborts Python if that fails.
        matrix = coo_array(mmread(SimpleNamespace(read=read), spmatrix=False))
    if matrix.dtype.kind == "f" and (small := narrowest(matrix.data)).dtype.kind in "iu":
        is_safe = np.abs(matrix.data).max(initial=0) < 2**20  # for entries that are added up
        matrix.data = small.astype(np.int32) if is_safe else matrix.data  # half the room
    return matrix
