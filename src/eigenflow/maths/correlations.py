"""Correlations between chosen columns."""

from collections.abc import Callable

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments

# Given two arrays of column positions, the matrix of their correlations.
Correlate = Callable[[Array, Array], Array]


def from_moments(moments: Moments) -> Correlate:
    """A function that gives the correlations between two sets of columns, from cross-products."""
    lengths = np.sqrt(moments.variance * moments.divisor)

    def correlate(left: Array, right: Array) -> Array:
        every = np.arange(len(lengths))
        is_whole = np.array_equal(left, every) and np.array_equal(right, every)
        matrix = (
            moments.products if is_whole else moments.products[np.ix_(left, right)]
        ) / lengths[left, None]
        matrix /= lengths[right]
        return matrix

    return correlate


def from_rows(rows: Array, weights: Array | None = None) -> Correlate:
    """The correlations of an array's columns. A constant column has none with any other."""
    centred = rows - np.average(rows, axis=0, weights=weights)
    centred *= (np.ptp(rows, axis=0) > 0) * (1 if weights is None else np.sqrt(weights)[:, None])
    units = centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    return lambda left, right: np.where(
        left[:, None] == right, 1, units[:, left].T @ units[:, right]
    )
