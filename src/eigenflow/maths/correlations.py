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
