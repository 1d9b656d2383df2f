"""The components of a table with more columns than rows, by way of its rows' products."""

from typing import Any

import numpy as np

from eigenflow.maths.blocks import Array, ordered_map, thread_shares
from eigenflow.maths.lanczos import Wanted
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import (
    Spectrum,
    eigenpairs,
    graded_spectrum,
    is_trusted,
    rank_tolerance,
    signed,
)

STRIP_CELLS = 8_000_000


def _strips(share: slice, rows: int) -> list[slice]:
    """Runs of these columns. They are wide, as each reads from every block of a stored table."""
    step = int(np.clip(STRIP_CELLS // rows, 2048, 8192))
    return [slice(at, min(at + step, share.stop)) for at in range(share.start, share.stop, step)]


def row_factors(rows: int, weights: Array | None) -> Array:
    """Multipliers for centred rows that make their products covariances."""
    weights = np.ones(rows) if weights is None else weights
    return np.sqrt(weights / (weights.sum() - weights @ weights / weights.sum()))


def gram_matrix(table: Any, roots: Array, scaling: Scaling, scale: bool) -> Array:
    """Products of the centred rows times their `row_factors`. It has the same eigenvalues.

    Of `table`, only `table[:, columns]` and its shape are used, so it need not be in memory.
    """
    factors = scaling.factors(scale)
    everything_counts = (factors == 1).all()

    def products(share: slice) -> Array:
        total = np.zeros((len(table), len(table)))
        for columns in _strips(share, len(table)):
            block = scaling.centred(table, columns)
            if not everything_counts:
                block *= factors[columns]
            total += block @ block.T
        return total

    # A matrix per thread would take too much memory for very many rows; BLAS threads instead.
    shares = thread_shares(table.shape[1], len(table) if len(table) <= 2000 else 0)
    gram = np.asarray(sum(ordered_map(products, shares)))
    gram *= roots
    gram *= roots[:, None]
    return gram


def _combine_rows(weights: Array, table: Any, scaling: Scaling, scale: bool) -> Array:
    """weights @ (centred table), over the non-constant columns."""
    weights = np.ascontiguousarray(weights)

    origin = np.zeros(table.shape[1]) if scaling.near_zero else scaling.origin

    def combine(share: slice) -> Array:
        pieces = _strips(share, len(table))
        blocks = (table[:, c] if scaling.near_zero else table[:, c] - origin[c] for c in pieces)
        return np.hstack([weights @ block for block in blocks])

    combined = np.hstack(list(ordered_map(combine, thread_shares(table.shape[1], len(table)))))
    combined -= np.outer(weights.sum(axis=1), scaling.origin - origin + scaling.offset)
    combined *= scaling.factors(scale)
    return combined if scaling.varies.all() else combined[:, scaling.active]


def from_gram(
    gram: Array,
    table: Any,
    roots: Array,
    scaling: Scaling,
    wanted: int | None = None,
    vector_count: Wanted = len,
) -> Spectrum:
    """The spectrum of a wide table, from its `gram_matrix`. Otherwise as `from_moments`."""
    rows, rank = scaling.rows, None
    values, vectors = eigenpairs(gram, wanted if len(gram) > 1000 else None)
    count = min(wanted or rows, rows - 1)
    if scaling.scale or not is_trusted(values, count, scaling):
        unit_gram = None if scaling.scale else gram_matrix(table, roots, scaling, True)
        unit_values, unit_vectors = (
            (values, vectors) if unit_gram is None else eigenpairs(unit_gram)
        )
        # Rounding error spreads over all the rows' directions, the largest getting up to 4 shares.
        floor = rank_tolerance(table.shape[1], unit_values[0]) + 4 * scaling.noise.sum() / rows
        rank = int(np.clip(np.sum(unit_values > floor), 1, rows - 1))
        count = min(count, rank)
        if not scaling.scale and not is_trusted(values, count, scaling):
            return graded_spectrum(
                _combine_rows(unit_vectors[:rank] * roots, table, scaling, True), scaling
            )
        rank = None if rank == len(unit_values) else rank  # only the first were found
    lengths = np.sqrt(values[:count, None])
    held = (vectors[:count] / lengths * roots)[: vector_count(values[:count])]
    eigenvectors = _combine_rows(held, table, scaling, scaling.scale)
    # A row of little weight has lost its digits in the matrix, and must be scored afresh.
    scores = None if np.ptp(roots) else (vectors[:count] * lengths).T / roots[0]
    rank = count if count == rows - 1 else rank
    return signed(values[:count], eigenvectors, scaling, rank, scores)
