"""Series whose neighbouring values are alike, and how much evidence they hold.

In the cosine basis, the coefficients of such a series are nearly independent, but the slow ones
are larger. Two unrelated series correlate by chance as far as their variance shares few of them.
"""

from statistics import NormalDist

import numpy as np

from eigenflow.maths.blocks import SEED, Array
from eigenflow.maths.noise import level_of

CHANCE = 0.01  # that rows in a meaningless order are taken for a series
SURROGATES = 50
SURROGATE_WORK = 1e8  # operations for each


def _centred(series: Array) -> Array:
    """Each column about its mean, with length 1. A constant one is all zeros."""
    centred = (series - series.mean(axis=0)) * (np.ptp(series, axis=0) > 0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300))


def autocorrelations(series: Array) -> Array:
    """Each column's correlation with its own previous value."""
    units = _centred(series)
    return np.einsum("ij,ij->j", units[1:], units[:-1])


def is_dependent(series: Array) -> bool:
    """Whether any column's neighbours are more alike, or less, than chance would make them."""
    rows, width = series.shape
    # In ranks, two outliers that happen to be neighbours prove nothing.
    ranks = np.column_stack([np.searchsorted(np.sort(column), column) for column in series.T])
    z = np.abs(autocorrelations(ranks) + 1 / rows).max() * np.sqrt(rows)
    return bool(z > NormalDist().inv_cdf(1 - CHANCE / 2 / width))


def _cosines(series: Array) -> Array:
    """Each column's coefficients, the slowest first. Their squares add up to 1."""
    from scipy.fft import dct  # slow to import

    return np.asarray(dct(_centred(series), norm="ortho", axis=0)[1:])


def _smooth_spectra(series: Array) -> Array:
    """Band by band, each column's share of variance, over the root of the band's width."""
    squares = _cosines(series) ** 2
    starts = np.unique(np.geomspace(1, len(squares) + 1, 20).astype(int)[:-1]) - 1
    widths = np.diff(starts, append=len(squares))
    return np.asarray(np.add.reduceat(squares, starts) / np.sqrt(widths)[:, None])


def effective_rows(first: Array, second: Array) -> Array:
    """For each pair of columns, the rows that, if independent, vary as much (Bartlett)."""
    variances = _smooth_spectra(first).T @ _smooth_spectra(second)
    return np.asarray(np.minimum(1 + 1 / np.maximum(variances, 1e-300), len(first)))


def mean_effective_rows(series: Array) -> float:
    """The `effective_rows` of a table, from the mean variance over its pairs of columns."""
    variances = 1 / (effective_rows(series, series) - 1)
    pairs = variances[np.triu_indices(len(variances), int(len(variances) > 1))]
    return float(1 + 1 / pairs.mean())


def surrogate_levels(series: Array, variances: Array) -> Array:
    """The eigenvalues to beat if the columns are unrelated, but each is as persistent as it is.

    A surrogate has the columns' cosine coefficients with random signs. Of a long table, the fast
    ones only add their mean variance.
    """
    width, rng = series.shape[1], np.random.default_rng(SEED)
    count = int(np.clip(max(SURROGATE_WORK / width**2, np.sqrt(SURROGATE_WORK / width)), 50, 1000))
    slow = _cosines(series)[:count] * np.sqrt(variances)
    rest = max(variances.sum() - np.sum(slow**2), 0) / width
    draws = []
    for _ in range(SURROGATES):
        signed = slow * rng.choice([-1, 1], slow.shape)
        products = signed.T @ signed if width <= len(slow) else signed @ signed.T
        draws.append(np.linalg.eigvalsh(products)[::-1])
    return level_of(np.array(draws)) + rest
