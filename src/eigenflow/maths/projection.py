"""From rows to scores, and back."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenflow.maths.blocks import Array, cached_rows, run_all, slices, thread_shares
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.sparse import Matrix, dense, for_products, is_sparse, row_range, with_entries
from eigenflow.maths.spectrum import TRUSTED, Spectrum


@dataclass(frozen=True)
class Projection:
    """The kept components, with the scaling that takes rows to their scores."""

    scaling: Scaling
    eigenvalues: Array  # of the kept components
    eigenvectors: Array  # a row per kept component, zero in constant columns
    whiten: bool
    unit: float = 1.0  # of scores that are not whitened

    @classmethod
    def of(cls, scaling: Scaling, spectrum: Spectrum, count: int, whiten: bool) -> Projection:
        """The projection on a spectrum's first `count` components."""
        eigenvectors = np.zeros((count, len(scaling.origin)))
        eigenvectors[:, scaling.active] = spectrum.eigenvectors[:count]
        return cls(scaling, spectrum.eigenvalues[:count], eigenvectors, whiten)

    @cached_property
    def score_units(self) -> Array:
        """The divisor of each component's scores: its standard deviation if whitened."""
        return (
            np.sqrt(self.eigenvalues) if self.whiten else np.full(len(self.eigenvalues), self.unit)
        )

    @property
    def _weights(self) -> Array:
        weights = self.eigenvectors.T / self.scaling.divisor[:, None] / self.score_units
        return np.ascontiguousarray(weights)  # not kept, as a user may flip an eigenvector

    def scores(self, table: Matrix) -> Array:
        scaling, weights = self.scaling, self._weights
        centre = (scaling.mean if scaling.near_zero else scaling.offset) @ weights
        scores = np.empty((table.shape[0], weights.shape[1]))

        @np.errstate(invalid="ignore")
        def fill(share: slice) -> None:
            part, out = row_range(table, share), scores[share]
            if is_sparse(part) and scaling.near_zero:
                out[:] = for_products(part).scores(weights, centre)
                return
            for rows in slices(len(out), cached_rows(table.shape[1], 32)):
                block = (
                    dense(part[rows]) if scaling.near_zero else dense(part[rows]) - scaling.origin
                )
                np.matmul(block.astype(np.float64, copy=False), weights, out=out[rows])
                out[rows] -= centre

        run_all(fill, thread_shares(*table.shape))
        return scores

    def rows_from(self, scores: Array) -> Array:
        """The rows, in original units, that these scores stand for."""
        centred = (scores * self.score_units) @ self.eigenvectors * self.scaling.divisor
        return centred + self.scaling.offset + self.scaling.origin

    def scores_and_distances(self, table: Matrix) -> Array:
        """A column per component, then Hotelling's T squared, then Q.

        T squared is the distance within the components, and Q the squared distance from them.
        """
        scaling, factors = self.scaling, self.scaling.factors(self.scaling.scale)
        weights = self._weights
        result = np.empty((len(self.eigenvalues) + 2, table.shape[0]))
        scores, t2, q = result[:-2], result[-2], result[-1]
        # Pythagoras gives Q cheaply, unless so little is left over that it would cancel.
        by_difference = 1 - self.eigenvalues.sum() / scaling.variances.sum() > 1000 * TRUSTED
        if is_sparse(table) and scaling.near_zero and by_difference:
            middle = scaling.mean * factors
            both = np.column_stack([weights, middle * factors])
            products = for_products(table).scores(both, scaling.mean @ both).T
            scores[:] = products[:-1]
            total = with_entries(table, np.square(table.data, dtype=float)) @ factors**2
            total -= middle @ middle + 2 * products[-1]
            t2[:] = (self.score_units**2 / self.eigenvalues) @ scores**2
            q[:] = np.maximum(total - self.score_units**2 @ scores**2, 0)
            return result.T
        for rows in slices(table.shape[0], cached_rows(table.shape[1], 32)):
            centred = scaling.centred(dense(table[rows]))
            np.matmul(weights.T, centred.T, out=scores[:, rows])
            squares = scores[:, rows] ** 2
            t2[rows] = (self.score_units**2 / self.eigenvalues) @ squares
            if by_difference:
                total = np.square(centred, out=centred) @ factors**2
                q[rows] = np.maximum(total - self.score_units**2 @ squares, 0)
            else:
                centred *= factors
                centred -= (scores[:, rows].T * self.score_units) @ self.eigenvectors
                q[rows] = np.einsum("ij,ij->i", centred, centred)
        return result.T

    def moved(self, table: Array) -> Array:
        """For each row and each column that was constant, whether the row differs there."""
        scaling, constant = self.scaling, np.flatnonzero(~self.scaling.varies)
        return (
            np.abs(table[:, constant] - scaling.mean[constant]) > 8 * scaling.resolution[constant]
        )

    def _moved_counts(self, table: Matrix) -> Array:
        if not is_sparse(table):
            return np.asarray(self.moved(table).sum(axis=1))
        scaling, constant = self.scaling, np.flatnonzero(~self.scaling.varies)
        own = table[:, constant]
        mean = scaling.mean[constant]
        slack = 8 * scaling.resolution[constant]
        at_zero = np.abs(mean) > slack  # so a row has moved there unless it has an entry
        differs = np.abs(own.data - mean[own.indices]) > slack[own.indices]
        change = with_entries(own, differs.astype(float) - at_zero[own.indices])
        return np.asarray(change @ np.ones(len(constant)) + at_zero.sum())

    def distances(self, table: Matrix, scored: Array | None = None) -> Array:
        """T squared, Q, and how many constant columns moved. `scored` spares some of the work."""
        scored = self.scores_and_distances(table) if scored is None else scored
        return np.array([scored[:, -2], scored[:, -1], self._moved_counts(table)]).T

    @property
    def loadings(self) -> Array:
        """A row for each non-constant column."""
        return self.eigenvectors[:, self.scaling.active].T * np.sqrt(self.eigenvalues)

    def correlations(self) -> Array:
        """The correlation of each non-constant column (rows) with each component."""
        return np.clip(self.loadings / np.sqrt(self.scaling.variances)[:, None], -1, 1)

    def communalities(self) -> Array:
        """The share of each non-constant column's variance that the components hold."""
        return np.asarray(np.sum(self.correlations() ** 2, axis=1))
