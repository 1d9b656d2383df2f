"""Limits for a row's distances: from normal theory, and from the rows' own tails.

Fitted rows lie closer to the components than new rows do, since they shaped them. Each therefore
has limits of its own.
"""

from dataclasses import dataclass
from math import inf, sqrt
from statistics import NormalDist

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum, rank_tolerance

FEWEST_PAST = 5
TAIL, FAR = 2.3, 3.5  # in standard deviations; 1% of normal values lie between
MOST_STRAYS = 0.06


@dataclass(frozen=True)
class Limits:
    """Upper limits for a row's T squared, its Q, and the constant columns that it moves."""

    t2: float
    q: float
    moved: float = inf  # how many of the columns that were constant may differ

    def parts(self, distances: Array) -> Array:
        """Each of `Projection.distances` as a multiple of its limit."""
        return distances / [self.t2, self.q, self.moved + 0.5]

    def excess(self, distances: Array) -> Array:
        """How unusual each row is: above 1, it is past a limit."""
        return self.parts(distances).max(axis=1)


def without_strays(values: Array) -> Array:
    """The values without any that lie far beyond the rest.

    Where the bulk has a normal tail, values far past its end are no part of it.
    """
    roots = np.cbrt(values)  # nearly normal for a sum of squares (Wilson and Hilferty)
    low, middle, high = np.quantile(roots, [0.16, 0.5, 0.84])
    deviation = max(high - middle, middle - low)
    is_far = roots > middle + FAR * deviation
    in_tail = np.sum(~is_far & (roots > middle + TAIL * deviation))
    is_short = (
        in_tail <= min(0.02 * len(values) + 1, 2 * int(is_far.sum()))
        and is_far.mean() <= MOST_STRAYS
    )
    return values[~is_far] if is_short and deviation > 0 else values


def tail_limit(values: Array, chance: float, are_judged: bool = False) -> float:
    """The value that a further one passes with this chance.

    Where the values do not reach that far, their cube roots' tail is taken to be exponential.
    If they `are_judged` by this limit, the largest counts only as past the next, or it would hide.
    """
    if len(values) * chance >= FEWEST_PAST:
        return float(np.quantile(values, 1 - chance, method="higher"))
    count = min(max(len(values) // 10, 4), 25)
    if len(values) <= count:
        return 0.0
    tail = np.cbrt(np.sort(values)[-count - 1 :])
    reach = np.log(max((count + 1) / (len(values) + 1) / chance, 1))
    if are_judged:
        tail[-1], count = tail[-2], count - 1
    return float(tail[0] + np.sum(tail - tail[0]) / count * reach) ** 3


def singleton_counts(table: Array) -> Array:
    """For each of three or more rows, the columns in which it alone differs."""
    usual = np.where(table[0] == table[1], table[0], table[2])  # in any column that matters here
    differs = table != usual
    return np.asarray(differs[:, differs.sum(axis=0) == 1].sum(axis=1))


def moved_limit(alone: Array, level: float) -> float:
    """How many constant columns a new row may differ in without being flagged.

    0, unless fitted rows often have `singleton_counts` above 0, as in sparse counts.
    """
    if np.count_nonzero(alone) < max(3, level * len(alone)):
        return 0
    return max(float(np.quantile(alone, 1 - level / 2, method="higher")), 1)


def _quantile(mean: float, variance: float, third: float, probability: float) -> float:
    """A quantile from three central moments, by Wilson and Hilferty's cube-root approximation."""
    if variance <= (1e-9 * mean) ** 2:
        return inf  # every row is equally far away, so none stands out
    z, skew = NormalDist().inv_cdf(probability), third / variance**1.5
    if abs(skew) > 1e-6:
        z = 2 / skew * ((1 + skew * z / 6 - skew**2 / 36) ** 3 - 1)
    return mean + z * sqrt(variance)


def _spread(values: Array, slots: int) -> tuple[float, float]:
    """Second and third central sums of `values`, padded with zeros to `slots` entries."""
    mean = float(values.sum()) / slots
    second, third = (
        float(np.sum((values - mean) ** power)) + (slots - len(values)) * (-mean) ** power
        for power in (2, 3)
    )
    return second, third


def _fitted_q_limit(n: int, left: Array, probability: float) -> float:
    """The limit for a fitted row's Q, under normal theory.

    A fitted row's squared coordinates are a Dirichlet share of each of the n - 1 directions.
    """
    m = n - 1
    second, third = _spread(left / left.sum(), m)
    moments = 1 / m, 2 * second / (m * (m + 2)), 8 * third / (m * (m + 2) * (m + 4))
    return float(left.sum()) * m**2 / n * _quantile(*moments, probability)


def new_row_variances(eigenvalues: Array, rows: int, columns: int) -> Array:
    """The variance of new rows along each component, then along any directions past them.

    Fitting inflates the large eigenvalues and deflates the small. This undoes that, by Ledoit and
    Wolf's quadratic-inverse shrinkage.
    """
    rank, inverses = len(eigenvalues), eigenvalues[0] / eigenvalues
    rows_ran_out = columns > rows - 1 and rank > (rows - 1) / 2
    columns = columns if rows_ran_out else rank
    c = columns / (rank if rows_ran_out else rows - 1)
    bandwidth = min(c, 1 / c) ** 0.7 / columns**0.35
    widened = inverses * (1 - 1j * bandwidth)
    smoothed = np.array([np.mean(inverses / (widened - at)) for at in inverses])
    if rows_ran_out:
        beyond = np.full(columns - rank, 1 / ((c - 1) * inverses.mean()))
        variances = np.append(1 / (inverses * np.abs(smoothed) ** 2), beyond)
    else:
        variances = 1 / (inverses * np.abs(1 - c + c * smoothed) ** 2)
    return variances * (eigenvalues.sum() / variances.sum()) * (1 + 1 / rows)


def new_row_variances_of_leading(spectrum: Spectrum, rows: int, columns: int) -> Array:
    """The variance of new rows along each direction, from only the leading eigenvalues.

    These are taken as spikes over noise (Paul).
    """
    count, ratio = len(spectrum.eigenvalues), columns / rows
    noise = max(spectrum.left_after(count) / (columns - count), 1e-300)
    middle = np.maximum(spectrum.eigenvalues / noise - 1 - ratio, 2 * sqrt(ratio)) / 2
    spikes = middle * (1 + np.sqrt(np.maximum(1 - ratio / middle / middle, 0)))
    along = noise * (1 + (spikes - ratio / spikes) / (1 + ratio / spikes))
    rest = np.full(columns - count, max(spectrum.total - along.sum(), 0) / (columns - count))
    return np.append(along, rest) * (1 + 1 / rows)


def rounding_distance(scaling: Scaling, rank: int) -> float:
    """The largest Q that floating-point error could give a row that lies on the components."""
    error = rank_tolerance(len(scaling.active), rank) + float(scaling.noise.max())
    return 1000 * error * float(scaling.variances.sum())


def normal_limits(
    scaling: Scaling, spectrum: Spectrum, kept: int, level: float
) -> tuple[Limits, Limits]:
    """Limits for fitted rows and for new rows. `level` is the share that either test flags."""
    from scipy.special import betaincinv, fdtri  # slow to import, and only fitting needs it

    eigenvalues = spectrum.padded(spectrum.rank or min(scaling.rows - 1, len(scaling.active)))
    n, k, left = scaling.rows, kept, eigenvalues[kept:]
    probability = sqrt(1 - level) if len(left) else 1 - level
    effective = min(max(round(scaling.effective_rows), len(eigenvalues) + 2), n)
    if len(eigenvalues) > len(spectrum.eigenvalues):
        room = len(eigenvalues) if len(eigenvalues) < n - 1 else len(scaling.active)
        expected = new_row_variances_of_leading(spectrum, effective, room)
    else:
        expected = new_row_variances(eigenvalues, effective, len(scaling.active))
    fitted_t2 = new_t2 = inf
    if k < n - 1:
        fitted_t2 = (n - 1) ** 2 / n * float(betaincinv(k / 2, (n - k - 1) / 2, probability))
        # An F distribution, stretched to the mean that new rows will have.
        stretch = (
            float(np.sum(expected[:k] / eigenvalues[:k]))
            * max(effective - k - 2, 1)
            / (effective - k)
        )
        new_t2 = stretch * float(fdtri(k, effective - k, probability))
    if len(left):
        fitted_q, total = _fitted_q_limit(n, left, probability), float(expected[k:].sum())
        shares = expected[k:] / total
        # With more columns than rows, the error in the k components adds a spread of its own.
        error = 2 * (k + 1) / (n - 1) ** 2 * (len(expected) > len(eigenvalues))
        moments = 1, 2 * float(np.sum(shares**2)) + error, 8 * float(np.sum(shares**3))
        new_q = total * _quantile(*moments, probability)
    elif k == n - 1:
        fitted_q = new_q = inf
    else:
        # The fitted rows lie on the components. A new row that does not breaks a dependency.
        fitted_q, new_q = inf, rounding_distance(scaling, k)
    return Limits(fitted_t2, fitted_q), Limits(new_t2, new_q)
