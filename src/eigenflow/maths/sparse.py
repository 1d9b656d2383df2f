"""Work on sparse matrices that keeps them sparse. SciPy is slow to import, so that waits."""

from typing import TYPE_CHECKING, Any

import numpy as np

from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import Array

if TYPE_CHECKING:
    from eigenflow.maths.kernel import SparseRows

Matrix = Any  # an array, or a SciPy matrix in compressed rows with no entry twice


def is_sparse(matrix: Matrix) -> bool:
    return hasattr(matrix, "toarray")


def dense(matrix: Matrix) -> Array:
    return matrix.toarray() if is_sparse(matrix) else matrix


def compressed(data: Array, indices: Array, starts: Array, width: int) -> Matrix:
    """A CSR array from its entries, their columns, and where each row starts. None is checked."""
    from scipy.sparse import csr_array

    # SciPy's constructor would copy any that is a view of a larger array, as a block's are.
    matrix = csr_array((len(starts) - 1, width), dtype=data.dtype)
    matrix.data, matrix.indices, matrix.indptr = data, indices, starts
    return matrix


def checked_rows(data: Array, indices: Array, starts: Array, width: int) -> Matrix:
    """`compressed`, for arrays from a file. Raises ValueError if they make no matrix."""
    from scipy.sparse import csr_array

    matrix = csr_array((data, indices, starts), (len(starts) - 1, width))
    matrix.check_format()
    return matrix


def with_entries(matrix: Matrix, data: Array) -> Matrix:
    """A sparse matrix of the same pattern, with `data` as its entries."""
    return compressed(data, matrix.indices, matrix.indptr, matrix.shape[1])


def row_range(matrix: Matrix, rows: slice) -> Matrix:
    """A run of rows, without the copy that SciPy's own slicing would make."""
    if not is_sparse(matrix):
        return matrix[rows]
    starts = matrix.indptr[rows.start : rows.stop + 1]
    entries = slice(starts[0], starts[-1])
    data, indices = matrix.data[entries], matrix.indices[entries]
    return compressed(data, indices, starts - starts[0], matrix.shape[1])


def entry_slices(matrix: Matrix, entries: int) -> list[slice]:
    """Runs of rows that hold about this many entries."""
    weight = matrix.indptr + np.arange(len(matrix.indptr)) * 4
    ends = np.searchsorted(weight, np.arange(0, weight[-1], entries))
    ends = np.unique([*ends, matrix.shape[0]]).tolist()
    return list(map(slice, ends[:-1], ends[1:], strict=True))


def per_entry(matrix: Matrix, by_row: Array) -> Array:
    """Each row's value, repeated for each of the row's stored entries."""
    return np.repeat(by_row, np.diff(matrix.indptr))


def row_sums(matrix: Matrix) -> Array:
    if is_sparse(matrix):
        return np.asarray(matrix @ np.ones(matrix.shape[1]))
    return np.asarray(matrix.sum(axis=1, dtype=float))


def check_structure(matrix: Matrix) -> None:
    """Refuse a compressed matrix whose indices point outside it. Compiled loops would crash."""
    if not is_sparse(matrix) or matrix.format not in ("csr", "csc") or matrix.ndim != 2:
        return
    lines, width = matrix.shape[:: 1 if matrix.format == "csr" else -1]
    starts, indices = matrix.indptr, matrix.indices
    is_sound = len(starts) == lines + 1 and starts[0] == 0 and np.all(starts[1:] >= starts[:-1])
    is_sound = is_sound and starts[-1] <= min(len(indices), len(matrix.data))
    # Unsigned, a negative index is a very large one.
    used = indices[: starts[-1]].view(indices.dtype.str.replace("i", "u"))
    if not is_sound or (len(used) and used.max() >= width):
        raise EigenflowError(
            "The sparse matrix is damaged: its `indices` or `indptr` do not fit its shape. "
            "Build it again."
        )


def for_products(*matrices: Matrix) -> SparseRows:
    from eigenflow.maths.kernel import SparseRows  # llvmlite is slow to import

    return SparseRows(*matrices)


def canonical(matrix: Matrix) -> Matrix:
    """The matrix as CSR with sorted, distinct entries. The caller's own is never changed."""
    check_structure(matrix)
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy() if rows is matrix else rows
        rows.sum_duplicates()
    data = rows.data.astype(np.uint8) if rows.dtype == bool else rows.data
    return with_entries(rows, data)


def beside(matrix: Matrix, columns: Array) -> Matrix:
    """The matrix with these columns appended, sparse if it is."""
    if not is_sparse(matrix):
        return np.hstack([matrix, columns])
    from scipy.sparse import csr_array, hstack

    return hstack([matrix, csr_array(columns)], "csr")
