"""Counts, means and centred products of row blocks, and the merge that joins them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from eigenflow.maths.blocks import (
    CACHE_CELLS,
    Array,
    cached_rows,
    ordered_map,
    slices,
    thread_shares,
)
from eigenflow.maths.sparse import (
    Matrix,
    dense,
    entry_slices,
    is_sparse,
    row_range,
    with_entries,
)

# 1,024 products of bytes shifted by 128 sum to at most 2**24, which float32 holds exactly.
BYTE_ROWS = 1024
TINY = 1e-300
MOST_ROWS = 262_144  # between merges; it keeps the sums of bytes exact in float64 too


@dataclass(frozen=True)
class Moments:
    """The counts, weights, means and centred products of a set of rows.

    The mean is held as origin + offset: one float cannot hold a small spread far from zero.

    `products` is the matrix of centred cross-products, or only its diagonal. With the diagonal
    alone, columns may have gaps, so there are counts and weights for each.
    """

    counts: Array  # of the rows that have any weight
    weight: Array  # the sum of their weights
    weight_squares: Array
    origin: Array
    offset: Array
    products: Array

    @property
    def rows(self) -> int:
        return int(self.counts.max(initial=0))

    @property
    def mean(self) -> Array:
        return self.origin + self.offset

    @property
    def effective_rows(self) -> float:
        """How many equally weighted rows would be as informative (Kish)."""
        fullest = np.argmax(self.counts)
        return float(self.weight[fullest] ** 2 / max(self.weight_squares[fullest], TINY))

    @property
    def divisor(self) -> Array:
        """The divisor that turns products into covariances: n - 1, if the weights are all 1."""
        divisor = self.weight - self.weight_squares / np.maximum(self.weight, TINY)
        return np.where(self.counts > 1, np.maximum(divisor, TINY), 1)

    @property
    def has_products(self) -> bool:
        return self.products.ndim == 2

    @property
    def variance(self) -> Array:
        squares = self.products if self.products.ndim == 1 else self.products.diagonal()
        return np.maximum(squares, 0) / self.divisor

    def diagonal(self) -> Moments:
        """These moments with only each column's sum of squares."""
        return replace(self, products=self.products.diagonal()) if self.has_products else self

    def take(self, columns: Array) -> Moments:
        """The moments of these columns."""
        chosen = columns if self.products.ndim == 1 else np.ix_(columns, columns)
        counts, weight, squares, origin, offset = (a[columns] for a in [*vars(self).values()][:5])
        return Moments(counts, weight, squares, origin, offset, self.products[chosen])

    def merge(self, other: Moments) -> Moments:
        """The moments of both sets of rows (Chan, Golub and LeVeque's update)."""
        counts, weight = self.counts + other.counts, self.weight + other.weight
        squares = self.weight_squares + other.weight_squares
        share = other.weight / np.maximum(weight, TINY)
        origin = np.where(self.counts > 0, self.origin, other.origin)
        with np.errstate(all="ignore"):  # infinities are reported by whoever uses the result
            gap = (other.origin - origin) + (other.offset - self.offset)
            weighted = gap * self.weight * share
            products = weighted * gap if self.products.ndim == 1 else np.outer(weighted, gap)
            products += self.products
            products += other.products
            return Moments(counts, weight, squares, origin, self.offset + gap * share, products)


def merged(parts: Iterable[Moments]) -> Moments:
    return reduce(Moments.merge, parts)


def _unweighted(counts: Array, origin: Array, offset: Array, products: Array) -> Moments:
    return Moments(counts, counts.astype(float), counts.astype(float), origin, offset, products)


def _near_mean(block: Array) -> Array:
    """A rough mean of each column, from a few of the rows.

    It is close enough that the correction afterwards cancels no digits that matter.
    """
    return block[:: max(1, len(block) // 64)].mean(axis=0, dtype=np.float64)


def _shifted_sums(block: Array, origin: Array, step: int) -> tuple[Array, Array]:
    width = block.shape[1]
    buffer = np.empty_like(block[:step], dtype=origin.dtype)
    ones = np.ones(len(buffer), origin.dtype)
    product = np.empty((width, width), origin.dtype)
    sums, products = np.zeros(width), np.empty((width, width))
    for rows in slices(len(block), step):
        shifted = np.subtract(block[rows], origin, out=buffer[: rows.stop - rows.start])
        sums += ones[: len(shifted)] @ shifted
        if rows.start:
            products += np.matmul(shifted.T, shifted, out=product)
        elif product.dtype == float:  # in a large matrix, each sweep over it counts
            np.matmul(shifted.T, shifted, out=products)
        else:
            products[:] = np.matmul(shifted.T, shifted, out=product)
    return sums, products


@np.errstate(all="ignore")
def _cross_moments(block: Array) -> Moments:
    count, width = block.shape
    if block.dtype == np.uint8:
        origin = np.full(width, 128.0)
        sums, products = _shifted_sums(block, origin.astype(np.float32), BYTE_ROWS)
        # Whole numbers below 2**53 throughout, so this difference is exact.
        products *= count
        products -= np.outer(sums, sums)
        products /= count
    else:
        origin = _near_mean(block)
        step = cached_rows(width, 512) if width < 256 else 2048 if width <= 2000 else 5000
        sums, products = _shifted_sums(block, origin, step)
        for rows in slices(width, cached_rows(width, 1)):
            products[rows] -= np.outer(sums[rows], sums / count)
    return _unweighted(np.full(width, count), origin, sums / count, products)


@np.errstate(all="ignore")
def _weighted(block: Array, weights: Array, cross: bool) -> Moments:
    if not (weights > 0).all():
        block, weights = block[weights > 0], weights[weights > 0]
    known = ~np.isnan(block)
    weight, squares = weights @ known, weights**2 @ known
    origin = weights @ np.where(known, block, 0) / np.maximum(weight, TINY)
    roots = np.sqrt(weights)
    shifted = np.where(known, block - origin, 0) * roots[:, None]
    sums = roots @ shifted
    offset = sums / np.maximum(weight, TINY)
    if cross:
        products = shifted.T @ shifted - np.outer(sums, offset)
    else:
        products = np.einsum("ij,ij->j", shifted, shifted) - sums * offset
    return Moments(known.sum(axis=0), weight, squares, origin, offset, products)


def streamed_moments[Item](
    load: Callable[[Item], tuple[Matrix, Array | None]], items: Iterable[Item], width: int
) -> Moments:
    """The moments of a stream of blocks, with the whole matrix of cross-products.

    `load` gives rows without gaps, and any weights.
    """

    def measure(item: Item) -> Moments:
        block, weights = load(item)
        if is_sparse(block):
            runs = slices(block.shape[0], max(4_000_000 // width, 2048))
            return merged(
                of_dense(dense(block[r]), None if weights is None else weights[r]) for r in runs
            )
        return of_dense(block, weights)

    def of_dense(block: Array, weights: Array | None) -> Moments:
        if weights is None:
            return merged(_cross_moments(block[rows]) for rows in slices(len(block), MOST_ROWS))
        parts = slices(len(block), cached_rows(width, 2048))
        return merged(_weighted(block[rows], weights[rows], cross=True) for rows in parts)

    # A matrix per thread would take too much memory for very many columns; BLAS threads instead.
    return merged(ordered_map(measure, items) if width <= 2000 else map(measure, items))


def cross_moments(table: Matrix, weights: Array | None = None) -> Moments:
    """The moments of a table without gaps, with the whole matrix of cross-products."""

    def load(rows: slice) -> tuple[Array, Array | None]:
        return row_range(table, rows), None if weights is None else weights[rows]

    rows, width = table.shape
    return streamed_moments(load, thread_shares(rows, width if width <= 2000 else 0), width)


@np.errstate(all="ignore")
def _column_moments(block: Array) -> Moments:
    counts = np.full(block.shape[1], len(block))
    origin = _near_mean(block)
    shifted = block - origin
    sums = np.ones(len(block)) @ shifted
    if np.isnan(sums).any():
        known = ~np.isnan(block)
        counts = known.sum(axis=0)
        origin = np.where(known, block, 0).sum(axis=0, dtype=np.float64) / np.maximum(counts, 1)
        shifted = np.where(known, block - origin, 0)
        sums = shifted.sum(axis=0)
    offset = sums / np.maximum(counts, 1)
    squares = np.einsum("ij,ij->j", shifted, shifted) - sums * offset
    return _unweighted(counts, origin, offset, squares)


@np.errstate(all="ignore")
def _sparse_moments(block: Matrix, weights: Array) -> Moments:
    """Each column's moments, from a sparse block.

    Plain sums of squares lose digits only in a column that is far from zero. That has few zeros,
    and so is measured as a dense one.
    """
    total, values = weights.sum(), block.data.astype(float, copy=False)
    origin = weights @ with_entries(block, values) / max(total, TINY)
    squares, offset = weights @ with_entries(block, values**2), np.zeros(len(origin))
    products = squares - total * origin**2
    if len(far := np.flatnonzero(products < squares / 10)):
        own = _weighted(dense(block[:, far]).astype(float), weights, cross=False)
        origin[far], offset[far], products[far] = own.origin, own.offset, own.products
    sizes = np.count_nonzero(weights), total, weights @ weights
    counts, weight, weight_squares = (np.full(len(origin), size) for size in sizes)
    return Moments(counts, weight, weight_squares, origin, offset, products)


def column_moments(table: Matrix, weights: Array | None = None) -> Moments:
    """Each column's own count, mean and sum of squares. Gaps (NaN) are skipped."""
    rows, width = table.shape
    if is_sparse(table) and rows and width:
        own = np.ones(rows) if weights is None else weights
        runs = entry_slices(table, max(4 * CACHE_CELLS, 20 * width))
        return merged(ordered_map(lambda r: _sparse_moments(row_range(table, r), own[r]), runs))
    if not rows * width:
        return _unweighted(np.zeros(width, int), np.zeros(width), np.zeros(width), np.zeros(width))
    if weights is not None:
        parts = slices(rows, cached_rows(width, 64))
        return merged(_weighted(table[part], weights[part], cross=False) for part in parts)
    if table.flags.c_contiguous and width >= 1000 and rows >= 1000:  # strips would be slow to read
        return merged(ordered_map(lambda r: _long_rows(table[r]), thread_shares(rows, width)))
    return _by_strips(table)


@np.errstate(all="ignore")
def _long_rows(table: Array) -> Moments:
    origin, step = _near_mean(table), cached_rows(table.shape[1], 4)
    sums, squares = np.zeros((2, table.shape[1]))
    buffer, ones = np.empty((step, table.shape[1])), np.ones(step)
    for rows in slices(len(table), step):
        shifted = np.subtract(table[rows], origin, out=buffer[: rows.stop - rows.start])
        sums += ones[: len(shifted)] @ shifted
        squares += ones[: len(shifted)] @ np.square(shifted, out=shifted)
    if np.isnan(sums).any():
        return _by_strips(table)
    offset = sums / len(table)
    return _unweighted(np.full(len(sums), len(table)), origin, offset, squares - sums * offset)


def _by_strips(table: Array) -> Moments:
    rows, width = table.shape
    step = cached_rows(rows, 1 if table.flags.f_contiguous else 256)

    def measure(share: slice) -> list[Moments]:
        part = table[:, share]
        return [_column_moments(part[:, columns]) for columns in slices(part.shape[1], step)]

    pieces = [
        piece for share in ordered_map(measure, thread_shares(width, rows)) for piece in share
    ]
    return Moments(*map(np.concatenate, zip(*(vars(p).values() for p in pieces), strict=True)))
