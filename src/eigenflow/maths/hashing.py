"""A 64-bit key for each row's numbers, which is the same however they are stored."""

import numpy as np

from eigenflow.maths.blocks import SEED, Array, cached_rows, slices
from eigenflow.maths.sparse import Matrix, is_sparse

_GAP = -1.2345e307  # stands for NaN, which has many bit patterns


def _mixed(values: Array) -> Array:
    """Each value's bits, with the high ones folded into the low. Zero gives zero."""
    floats = np.add(values, 0.0, dtype=np.float64)  # adding makes -0.0 plain zero
    floats[np.isnan(floats)] = _GAP
    bits = floats.view(np.uint64)
    return bits ^ (bits >> np.uint64(33))


def row_keys(matrix: Matrix) -> Array:
    """A sum over each row's cells, with a random multiplier for each column."""
    rows, width = matrix.shape
    factors = np.random.default_rng(SEED).integers(2**63, size=width, dtype=np.uint64) * 2 + 1
    if is_sparse(matrix):
        matrix = matrix.tocsr()
        sums = np.cumsum(np.append(np.uint64(0), _mixed(matrix.data) * factors[matrix.indices]))
        return np.diff(sums[matrix.indptr])
    runs = slices(rows, cached_rows(max(width, 1), 16))
    return np.concatenate([(_mixed(matrix[run]) * factors).sum(axis=1) for run in runs])
