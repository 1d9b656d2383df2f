"""Limits for T squared and Q that normal data exceeds at a stated rate.

Fitted rows lie closer to the components than new rows do, since they shaped them. Each therefore
has limits of its own.
"""

from dataclasses import dataclass
from math import inf, sqrt
from statistics import NormalDist

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import rank_tolerance


@dataclass(frozen=True)
class Limits:
    t2: float
    q: float

    def exceeded(self, t2: Array, q: Array) -> Array:
        return (t2 > self.t2) | (q > self.q)

    def excess(self, t2: Array, q: Array) -> Array:
        """How unusual each row is: above 1, it is past a limit."""
        return np.maximum(t2 / self.t2, q / self.q)


def _quantile(mean: float, variance: float, third: float, probability: float) -> float:
    """From three central moments, by Wilson and Hilferty's cube-root approximation."""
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


def _q_limits(n: int, k: int, left: Array, probability: float) -> tuple[float, float]:
    unit = float(left.sum())
    left = left / unit
    # A fitted row's squared coordinates are a Dirichlet share of each of the n - 1 directions.
    m = n - 1
    second, third = _spread(left, m)
    moments = 1 / m, 2 * second / (m * (m + 2)), 8 * third / (m * (m + 2) * (m + 4))
    fitted = unit * m**2 / n * _quantile(*moments, probability)
    # A new row also meets the error of the fitted mean and components.
    d = m - k
    if d < 3:
        return fitted, inf
    second, third = _spread(left, d)
    grow = 1 + 1 / n + k / (d - 1)
    variance = 2 * grow**2 * second + 2 * (k + 1) / (d - 1) ** 2
    third = 8 * grow**3 * third + 8 * k / (d - 1) ** 3
    return fitted, unit * m / d * _quantile(grow, variance, third, probability)


def outlier_limits(
    scaling: Scaling, eigenvalues: Array, kept: int, level: float
) -> tuple[Limits, Limits]:
    """Limits for fitted rows and for new rows. `level` is the share that either test flags."""
    from scipy.special import betaincinv, fdtri  # slow to import, and only fitting needs it

    n, k, left = scaling.rows, kept, eigenvalues[kept:]
    probability = sqrt(1 - level) if len(left) else 1 - level
    fitted_t2 = new_t2 = inf
    if k < n - 1:
        fitted_t2 = (n - 1) ** 2 / n * float(betaincinv(k / 2, (n - k - 1) / 2, probability))
        new_t2 = k * (n**2 - 1) / (n * (n - k)) * float(fdtri(k, n - k, probability))
    if len(left):
        fitted_q, new_q = _q_limits(n, k, left, probability)
    elif k == n - 1:
        fitted_q = new_q = inf
    else:
        # The fitted rows lie on the components. A new row that does not breaks a dependency.
        error = rank_tolerance(len(scaling.active), k) + float(scaling.noise.max())
        fitted_q, new_q = inf, 1000 * error * float(scaling.variances.sum())
    return Limits(fitted_t2, fitted_q), Limits(new_t2, new_q)
