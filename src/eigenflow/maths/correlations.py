"""Correlations between chosen columns."""

from collections.abc import Callable

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments

# Given two arrays of column positions, the matrix of their correlations.
Correlate = Callable[[Array, Array], Array]


def from_moments(moments: Moments) -> Correlate:
    lengths = np.sqrt(moments.variance * moments.divisor)

    def correlate(left: Array, right: Array) -> Array:
        matrix = moments.products[np.ix_(left, right)]
        matrix /= lengths[left, None]
        matrix /= lengths[right]
        return matrix

    return correlate
