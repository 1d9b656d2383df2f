"""Whether a batch of new rows differs from the fitted ones, in level or in spread."""

from dataclasses import dataclass

import numpy as np

from eigenflow.maths.anova import sums_by_unit
from eigenflow.maths.blocks import Array

BLOCKS = 10


@dataclass(frozen=True)
class Baseline:
    """What the fitted rows were like in some measures, each row counting alike."""

    rows: float
    mean: Array
    variance: Array
    kurtosis: Array
    inflation: Array  # of the variance of a mean, by rows that are not independent

    def __getitem__(self, part: slice) -> Baseline:
        return Baseline(self.rows, *(own[part] for own in [*vars(self).values()][1:]))


def inflation_by_units(centred: Array, units: Array) -> Array:
    """How many times the variance of each column's mean exceeds that of independent rows."""
    sums = sums_by_unit(centred, units)
    ratio = np.sum(sums**2, axis=0) / np.maximum(np.sum(centred**2, axis=0), 1e-300)
    return np.asarray(np.maximum(ratio * len(sums) / max(len(sums) - 1, 1), 1))


def inflation_in_time(centred: Array) -> Array:
    """The same for rows in order: by the means of runs, or as for an autoregression if more."""
    rows = len(centred)
    ratio = np.sum(centred[1:] * centred[:-1], axis=0) / np.maximum(
        np.sum(centred**2, axis=0), 1e-300
    )
    ratio = np.clip(ratio + (1 + 3 * ratio) / rows, 0, 1 - 1 / rows)  # less its bias (Kendall)
    by_runs = inflation_by_units(centred, np.arange(rows) * BLOCKS // rows)
    return np.asarray(np.maximum((1 + ratio) / (1 - ratio), by_runs))


def _worth(baseline: Baseline, rows: int) -> tuple[Array, Array, Array]:
    """The independent rows of the fit and of the batch, and the degrees of freedom."""
    old, new = (np.maximum(count / baseline.inflation, 1) for count in (baseline.rows, rows))
    return old, new, np.maximum(np.minimum(old, max(rows, 2)) - 1, 1)


def chance_of_level(baseline: Baseline, rows: int, mean: Array, variance: Array) -> Array:
    """The two-sided p-value of each mean. A batch's own spread counts only if it is wider."""
    from scipy.special import stdtr  # slow to import

    old, new, freedom = _worth(baseline, rows)
    error = np.sqrt(baseline.variance / old + np.maximum(variance, baseline.variance) / new)
    return np.asarray(2 * stdtr(freedom, -np.abs(mean - baseline.mean) / np.maximum(error, 1e-300)))


def chance_of_spread(
    baseline: Baseline, rows: int, variance: Array, kurtosis: Array, expected: Array
) -> Array:
    """The two-sided p-value of each variance, allowing for long tails.

    Fitting stretches the rows along the components, so anything from the fitted rows' variance to
    that `expected` of new ones is no change.
    """
    from scipy.special import fdtr

    old, new, _ = _worth(baseline, rows)
    tails = np.maximum(np.maximum(kurtosis, baseline.kurtosis), 3) - 1
    freedom = [np.maximum(2 * (count - 1) / tails, 1) for count in (new, old)]
    nearest = np.clip(variance, *np.sort([expected, baseline.variance], axis=0))
    below = fdtr(*freedom, variance / nearest)
    return np.asarray(2 * np.minimum(below, 1 - below))
