"""Correlations between chosen columns, without ever building the matrix of a wide table."""

from collections.abc import Callable

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments, column_moments, cross_moments
from eigenflow.maths.scaling import Scaling

# Given two arrays of column positions, the matrix of their correlations.
Correlate = Callable[[Array, Array], Array]


def from_moments(moments: Moments) -> Correlate:
    lengths = np.sqrt(moments.variance * (moments.rows - 1))

    def correlate(left: Array, right: Array) -> Array:
        matrix = moments.products[np.ix_(left, right)]
        matrix /= lengths[left, None]
        matrix /= lengths[right]
        return matrix

    return correlate


def from_rows(table: Array, scaling: Scaling) -> Correlate:
    lengths = scaling.deviation * np.sqrt(scaling.rows - 1)

    def correlate(left: Array, right: Array) -> Array:
        products = scaling.centred(table, left).T @ scaling.centred(table, right)
        return products / lengths[left, None] / lengths[right]

    return correlate


def of_table(table: Array, precision: Array | float) -> tuple[Correlate, Scaling]:
    """For a table in memory, by whichever way suits its shape."""
    if table.shape[1] > len(table):
        scaling = Scaling.of(column_moments(table), precision, True)
        return from_rows(table, scaling), scaling
    moments = cross_moments(table)
    return from_moments(moments), Scaling.of(moments, precision, True)
