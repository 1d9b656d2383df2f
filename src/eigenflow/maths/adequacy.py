"""Whether columns are correlated enough to be worth reducing: KMO, and Bartlett's test."""

from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import Array


@dataclass(frozen=True)
class Adequacy:
    """The Kaiser-Meyer-Olkin measure (KMO) and Bartlett's test of sphericity."""

    kmo: float
    kmo_by_column: Array
    chi2: float
    freedom: int
    chance: float


def adequacy(correlations: Array, rows: float) -> Adequacy:
    """KMO and Bartlett's test of a correlation matrix, which must have full rank."""
    from scipy.special import chdtrc  # slow to import

    width, inverse = len(correlations), np.linalg.inv(correlations)
    others = 1 - np.eye(width)
    plain = np.sum(others * correlations**2, axis=0)
    partial = np.sum(others * inverse**2 / np.outer(*[inverse.diagonal()] * 2), axis=0)
    both = np.maximum(plain + partial, 1e-300)
    chi2 = max(-(rows - 1 - (2 * width + 5) / 6) * np.linalg.slogdet(correlations)[1], 0.0)
    freedom = width * (width - 1) // 2
    kmo = float(plain.sum() / both.sum())
    return Adequacy(kmo, plain / both, float(chi2), freedom, float(chdtrc(freedom, chi2)))
