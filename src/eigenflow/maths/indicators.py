"""The cross-products of categories' indicators, by counting: Burt's table."""

import numpy as np

from eigenflow.maths.blocks import Array, slices
from eigenflow.maths.moments import Moments, cross_moments


def coded_moments(
    numbers: Array, numeric: Array, places: Array, width: int, weights: Array | None
) -> Moments:
    """The moments of rows whose `numbers` go in the columns `numeric`, beside indicators.

    `places` has a line for each category: the column in which each row has its 1.
    """
    if weights is not None:  # a row with no weight may have a value that has no column
        numbers = numbers[weights > 0]
        places = places[:, weights > 0]
        weights = weights[weights > 0]
    own = np.ones(places.shape[1]) if weights is None else weights
    # Summed as a column's count is, so that one of all ones comes out exactly constant.
    weight = np.bincount(np.zeros(len(own), int), own)[0]
    products, origin, offset = np.zeros((width, width)), np.zeros(width), np.zeros(width)
    spans = [slice(line.min(), line.max() + 1) for line in places]
    codes = [line - span.start for line, span in zip(places, spans, strict=True)]
    for a, rows in enumerate(spans):
        for b, columns in enumerate(spans[: a + 1]):
            shape = rows.stop - rows.start, columns.stop - columns.start
            counts = np.bincount(codes[a] * shape[1] + codes[b], weights, shape[0] * shape[1])
            products[rows, columns] = counts.reshape(shape)
            products[columns, rows] = counts.reshape(shape).T
    sums = products.diagonal().copy()
    origin[:] = sums / weight
    for rows in slices(width, 256):
        products[rows] -= np.outer(sums[rows], origin)
    if len(numeric):
        measured = cross_moments(numbers, weights)
        centred = ((numbers - measured.origin) - measured.offset) * own[:, None]
        for j, column in zip(numeric, centred.T, strict=True):
            between = sum(np.bincount(line, column, width) for line in places)
            products[j] = products[:, j] = between - origin * column.sum()
        products[np.ix_(numeric, numeric)] = measured.products
        origin[numeric], offset[numeric] = measured.origin, measured.offset
    rows_each, total, squares = (np.full(width, size) for size in (len(own), weight, own @ own))
    return Moments(rows_each, total, squares, origin, offset, products)
