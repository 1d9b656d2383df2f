"""The dimension of the surface that rows lie on, from their nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import SEED, Array

NEIGHBOURS = 10
RANKS = np.array([2, 4, 10, 20])  # of the neighbours whose distances are compared
STEADY = 0.45  # the share by which the estimates from those may differ, if by more than 1
FEWEST_ROWS = 100
FEW_VALUES, COARSE_SHARE = 10, 0.25  # such columns are steps, and no part of a surface
CLEARLY_BELOW, BELOW = 0.72, 0.8  # of a flat table's estimate


@dataclass(frozen=True)
class IntrinsicDimension:
    estimate: float
    low: float
    high: float
    flat: float  # what a normal table of the same covariance gives


def _squared_distances(rows: Array) -> Array:
    """Between the rows. Each is infinitely far from itself."""
    squares = np.einsum("ij,ij->i", rows, rows)
    between = rows @ rows.T
    between *= -2
    between += squares
    between += squares[:, None]
    np.fill_diagonal(between, np.inf)
    return np.asarray(np.maximum(between, 1e-14 * squares.mean(), out=between))


def _is_one_surface(rows: Array) -> bool:
    """Whether neighbours link nearly all rows. Clusters and strata of codes fall apart."""
    from scipy.sparse.csgraph import connected_components  # slow to import

    between = _squared_distances(rows)
    is_near = between <= np.partition(between, NEIGHBOURS, axis=1)[:, [NEIGHBOURS]]
    return bool(
        np.bincount(connected_components(is_near, directed=False)[1]).max() > 0.9 * len(rows)
    )


def _estimates(rows: Array) -> tuple[float, float, Array]:
    """Levina and Bickel's estimate, its standard error, and estimates at three distances.

    In d dimensions, the rows within a distance grow as its d-th power.
    """
    between = _squared_distances(rows)
    between.partition(RANKS[-1], axis=1)
    logs = np.log(np.sort(between[:, : RANKS[-1]], axis=1)) / 2
    near = np.mean(logs[:, [NEIGHBOURS - 1]] - logs[:, : NEIGHBOURS - 1], axis=1)
    estimate = 1 / max(near.mean(), 1e-9)
    error = estimate**2 * near.std() / np.sqrt(len(rows) / 3)  # neighbours share their distances
    expected = np.cumsum(1 / np.arange(1, RANKS[-1]))[RANKS - 2]
    return estimate, error, np.diff(expected) / np.diff(logs.mean(axis=0)[RANKS - 1]).clip(1e-9)


def _flat(rows: Array) -> Array:
    """Normal rows with the covariance of these centred ones."""
    rng, (count, width) = np.random.default_rng(SEED), rows.shape
    root = np.linalg.qr(rows, mode="r") if width < count / 4 else rows
    return np.asarray(rng.standard_normal((count, len(root))) @ root / np.sqrt(count))


def _flat_with_same_values(rows: Array) -> Array:
    """Rows with each column's own values, tied together only as normal columns can be."""
    from scipy.special import ndtri  # slow to import

    rising, count = np.sort(rows, axis=0), len(rows)
    ranks = [
        (np.searchsorted(own, column) + np.searchsorted(own, column, "right")) / 2
        for own, column in zip(rising.T, rows.T, strict=True)
    ]
    scores = ndtri(np.transpose(ranks) / count)
    places = _flat(scores - scores.mean(axis=0)).argsort(axis=0).argsort(axis=0)
    return np.take_along_axis(rising, places, axis=0)


def _distinct(rows: Array) -> Array:
    keys = rows @ np.random.default_rng(SEED).standard_normal((rows.shape[1],))
    return rows[
        np.sort(np.unique(keys.round(9 - int(np.log10(keys.std() + 1e-99))), return_index=True)[1])
    ]


def _is_coarse(rows: Array) -> bool:
    """Whether much of the variance lies in columns of few values, which make no surface."""
    rising, variances = np.sort(rows, axis=0), rows.var(axis=0)
    has_few = np.count_nonzero(np.diff(rising, axis=0), axis=0) < FEW_VALUES
    is_rare = rising[len(rows) // 50] == rising[-len(rows) // 50]  # as a pixel on an edge is
    return bool(variances @ (has_few & ~is_rare) > COARSE_SHARE * variances.sum() or has_few.all())


def intrinsic_dimension(rows: Array) -> IntrinsicDimension | None:
    """The rows' intrinsic dimension, if it is steady and clearly below a flat table's.

    Skewed columns and those of few values lower the estimate too, so it must beat theirs as well.
    """
    rows = _distinct(rows - rows.mean(axis=0))
    if len(rows) < FEWEST_ROWS or _is_coarse(rows):
        return None
    estimate, error, by_distance = _estimates(rows)
    if np.ptp(by_distance) > max(STEADY * by_distance.min(), 1):  # as among replicates
        return None
    flat = _estimates(_flat(rows))[0]
    if estimate > CLEARLY_BELOW * flat or not _is_one_surface(rows):
        return None
    alike = _distinct(_flat_with_same_values(rows))
    if len(alike) < FEWEST_ROWS or estimate > BELOW * _estimates(alike)[0]:
        return None
    ends = [estimate - 2 * error, estimate + 2 * error, *by_distance]
    return IntrinsicDimension(float(estimate), float(min(ends)), float(max(ends)), float(flat))
