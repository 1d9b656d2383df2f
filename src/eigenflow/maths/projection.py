"""From rows to scores, and back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenflow.maths.blocks import Array, cached_rows, run_all, slices, thread_shares
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import TRUSTED, Spectrum

# With every mean within this many deviations of zero, centring after the product instead of
# before it costs under 3 of the 16 digits, and saves a pass over the table.
SMALL_OFFSET = 1000


@dataclass(frozen=True)
class Projection:
    scaling: Scaling
    eigenvalues: Array  # of the kept components
    eigenvectors: Array  # a row per kept component, zero in constant columns
    whiten: bool

    @classmethod
    def of(cls, scaling: Scaling, spectrum: Spectrum, count: int, whiten: bool) -> "Projection":
        eigenvectors = np.zeros((count, len(scaling.origin)))
        eigenvectors[:, scaling.active] = spectrum.eigenvectors[:count]
        return cls(scaling, spectrum.eigenvalues[:count], eigenvectors, whiten)

    @cached_property
    def _score_units(self) -> Array:
        return np.sqrt(self.eigenvalues) if self.whiten else np.ones(len(self.eigenvalues))

    @cached_property
    def _weights(self) -> Array:
        weights = self.eigenvectors.T / self.scaling.divisor[:, None] / self._score_units
        return np.ascontiguousarray(weights)

    def scores(self, table: Array) -> Array:
        scaling, weights = self.scaling, self._weights
        near_zero = np.all(
            (np.abs(scaling.mean) <= SMALL_OFFSET * scaling.deviation)[scaling.active]
        )
        centre = (scaling.mean if near_zero else scaling.offset) @ weights
        scores = np.empty((len(table), weights.shape[1]))

        @np.errstate(invalid="ignore")
        def fill(share: slice) -> None:
            part, out = table[share], scores[share]
            for rows in slices(len(part), cached_rows(table.shape[1], 128)):
                block = part[rows] if near_zero else part[rows] - scaling.origin
                np.matmul(block.astype(np.float64, copy=False), weights, out=out[rows])
                out[rows] -= centre

        run_all(fill, thread_shares(*table.shape))
        return scores

    def rows_from(self, scores: Array) -> Array:
        """The rows, in original units, that these scores stand for."""
        centred = (scores * self._score_units) @ self.eigenvectors * self.scaling.divisor
        return centred + self.scaling.offset + self.scaling.origin

    def distances(self, table: Array, scores: Array) -> tuple[Array, Array]:
        """Hotelling's T squared within the components, and Q, the squared distance from them."""
        scaling, squares = self.scaling, scores**2
        t2 = squares @ (self._score_units**2 / self.eigenvalues)
        factors = scaling.factors(scaling.scale)
        q = np.empty(len(table))
        # Pythagoras gives Q cheaply, unless so little is left over that it would cancel.
        by_difference = 1 - self.eigenvalues.sum() / scaling.variances.sum() > 1000 * TRUSTED
        for rows in slices(len(table), cached_rows(table.shape[1], 16)):
            centred = scaling.centred(table[rows])
            if by_difference:
                q[rows] = np.square(centred, out=centred) @ factors**2
            else:
                centred *= factors
                centred -= (scores[rows] * self._score_units) @ self.eigenvectors
                q[rows] = np.einsum("ij,ij->i", centred, centred)
        if by_difference:
            q = np.maximum(q - squares @ self._score_units**2, 0)
        return t2, q

    def correlations(self) -> Array:
        """Of each non-constant column (rows) with each component."""
        loadings = self.eigenvectors[:, self.scaling.active].T * np.sqrt(self.eigenvalues)
        return np.clip(loadings / np.sqrt(self.scaling.variances)[:, None], -1, 1)
