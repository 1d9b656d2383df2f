"""Segments of the rows by k-means: how many there are, and how stable."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from threadpoolctl import threadpool_limits

from eigenflow.maths.anova import design_effect
from eigenflow.maths.blocks import SEED, Array

MOST_FOUND = 10
JUDGED_ROWS = 3000
FEWEST_ROWS = 5  # fewer are outliers, and no cluster
ROWS_PER_COMPONENT = 20  # with fewer, k-means finds a valley in any cloud
DEPTH = 3.2  # standard errors by which a valley must lie below both peaks
RESAMPLES = 20


@dataclass(frozen=True)
class Clusters:
    centres: Array  # a row each, in the leading components
    stability: Array  # each one's mean Jaccard overlap with its match in resamples (Hennig)

    def of(self, scores: Array) -> Array:
        """Each row's nearest centre, from 0."""
        return nearest(scores, self.centres)


def nearest(scores: Array, centres: Array) -> Array:
    closeness = scores[:, : centres.shape[1]] @ centres.T - np.sum(centres**2, axis=1) / 2
    return np.asarray(closeness.argmax(axis=1))


def _k_means(scores: Array, weights: Array | None, count: int, starts: int | Array) -> Array:
    """Centres, from so many random starts or from given ones."""
    from sklearn.cluster import KMeans  # slow to import

    options = {"n_init": starts} if isinstance(starts, int) else {"init": starts, "n_init": 1}
    with threadpool_limits(1):  # its threads add up in any order
        means = KMeans(count, random_state=SEED, tol=0, **options).fit(scores, None, weights)
    return np.asarray(means.cluster_centers_)


def _valley_depth(
    scores: Array, first: Array, second: Array, units: Array | None, worth: float
) -> float:
    """By how many standard errors the rows thin out on the line between two centres."""
    places = (scores - first) @ (second - first) / np.sum((second - first) ** 2)
    counts = [int(np.sum(np.abs(places - at) < 1 / 6)) for at in (0, 1, 0.4, 0.5, 0.6)]
    peak, valley = min(counts[:2]), min(counts[2:])
    if units is not None:
        # A unit's rows count as one only as far as they lie together on this line.
        centred = (places - places.mean())[:, None]
        worth = min(worth, 1 / design_effect(np.ones_like(centred), centred, units).item())
    return float((peak - valley) * (worth / max(peak + valley, 1)) ** 0.5)


def _separate_centres(
    scores: Array, weights: Array | None, units: Array | None, worth: float
) -> Array:
    """The most centres that all have a valley between them. One, if there is one cloud."""

    def lie_apart(centres: Array, codes: Array, a: int, b: int) -> bool:
        rows = (codes == a) | (codes == b)
        own = None if units is None else units[rows]
        return _valley_depth(scores[rows], centres[a], centres[b], own, worth) > DEPTH

    best = scores.mean(axis=0, keepdims=True)
    for count in range(2, min(MOST_FOUND, len(np.unique(scores, axis=0))) + 1):
        centres = _k_means(scores, weights, count, 5)
        codes = nearest(scores, centres)
        real = np.flatnonzero(np.bincount(codes, minlength=count) >= FEWEST_ROWS)
        pairs = combinations(real.tolist(), 2)
        if len(real) > len(best) and all(lie_apart(centres, codes, *pair) for pair in pairs):
            best = centres[real]
    return best


def _stability(scores: Array, weights: Array | None, centres: Array) -> Array:
    rng, own, count = np.random.default_rng(SEED), nearest(scores, centres), len(centres)
    overlaps = []
    for rows in rng.integers(len(scores), size=(RESAMPLES, len(scores))):
        distinct = min(count, len(np.unique(scores[rows], axis=0)))
        again = _k_means(scores[rows], None if weights is None else weights[rows], distinct, 3)
        pairs = own * count + nearest(scores, again)
        shared = np.bincount(pairs, minlength=count**2).reshape(count, count)
        either = shared.sum(axis=0) + shared.sum(axis=1)[:, None] - shared
        overlaps.append(np.max(shared / np.maximum(either, 1), axis=1))
    return np.asarray(np.mean(overlaps, axis=0))


def find_clusters(
    scores: Array, weights: Array | None, units: Array | None, count: int | None, worth: float
) -> Clusters:
    """So many clusters, or as many as lie apart.

    Rows of one of the `units` may be alike. `worth` is a row's in time, in independent ones.
    """
    step = slice(None, None, -(-len(scores) // JUDGED_ROWS))
    some, own = scores[step], None if weights is None else weights[step]
    if count:
        centres = _k_means(scores, weights, count, _k_means(some, own, count, 25))
    else:
        leading = slice(max(len(some) // ROWS_PER_COMPONENT, 2))
        units = None if units is None else units[step]
        worth = min(worth * len(scores) / len(some), 1)
        centres = _separate_centres(some[:, leading], own, units, worth)
        if len(centres) == 1:
            return Clusters(centres, np.ones(1))
        refined = _k_means(scores[:, leading], weights, len(centres), centres)
        # Outliers that were set aside could capture a centre again.
        is_same = np.mean(nearest(scores, refined) == nearest(scores, centres)) > 0.95
        centres = refined if is_same else centres
    return Clusters(centres, _stability(some[:, : centres.shape[1]], own, centres))
