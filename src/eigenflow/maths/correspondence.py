"""Correspondence analysis as PCA: of the rows' profiles, each weighted by its total."""

from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.noise import wishart_levels


@dataclass(frozen=True)
class Margins:
    """What correspondence analysis takes from the totals of a table of counts."""

    masses: Array  # each column's share of all counts
    count: float  # of all cells together
    # Inertia divides by the sum of the weights, and variance by less. Values this much smaller
    # have the inertias as their variances.
    unit: float

    @classmethod
    def of(cls, column_totals: Array, row_totals: Array) -> Margins:
        count = float(row_totals.sum())
        return cls(
            column_totals / count, count, float(np.sqrt(1 - row_totals @ row_totals / count**2))
        )

    @property
    def factors(self) -> Array:
        """The multipliers of a row's profile that make distances those of chi-squared."""
        return np.where(self.masses > 0, self.unit / np.sqrt(self.masses.clip(1e-300)), 0)

    def noise_levels(self, rows: int) -> Array:
        """The inertias to beat. Under independence, standardized residuals are nearly normal."""
        freedom = max(int(np.count_nonzero(self.masses)) - 1, 1), max(rows - 1, 1)
        return wishart_levels(*freedom) / self.count
