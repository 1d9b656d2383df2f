"""Filling gaps by factor analysis, fitted to standardized columns by expectation-maximisation.

A gap's best guess has less spread than the value that it hides, and lies on the factors.
`FillCovariance` holds what the guesses leave out, so that covariances can have it back.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import SEED, Array, cached_rows, slices
from eigenflow.maths.moments import Moments
from eigenflow.maths.projection import Projection
from eigenflow.maths.sampling import sample_positions, sample_size

CANDIDATE_RANKS = (1, 2, 3, 5, 8, 12, 20)
HELD_OUT = 0.1
MAX_ITERATIONS = 60
TRIAL_COLUMNS = 2000  # the rank is chosen on no more
FEWEST_KNOWN = 30  # a mostly empty column with fewer values would be fitted to chance
LEAST_NOISE = 1e-4  # of a column's variance


def _posterior(loadings: Array, noise: Array, known: Array, values: Array) -> tuple[Array, Array]:
    """Each row's factors, given its `known` cells: their mean and their covariance."""
    rank, weighted = loadings.shape[1], loadings / noise[:, None]
    precision: Array = np.tile(np.eye(rank).ravel(), (len(known), 1))
    for columns in slices(len(loadings), 4096):
        pairs = weighted[columns, :, None] * loadings[columns, None, :]
        precision += known[:, columns] @ pairs.reshape(len(pairs), -1)
    precision, is_complete = precision.reshape(len(known), rank, rank), known.all(axis=1)
    covariance = np.empty_like(precision)
    covariance[~is_complete] = np.linalg.inv(precision[~is_complete])
    covariance[is_complete] = np.linalg.inv(precision[is_complete][:1])  # the same for them all
    return np.einsum("ijk,ik->ij", covariance, values @ weighted), covariance


@dataclass(frozen=True)
class FillCovariance:
    """The covariance of filled cells' errors, summed over rows, in the columns' own units."""

    products: Array  # for each pair of columns, or, for a wide table, for each column
    by_row: Array  # for a wide table: each row's total in standard units, and in the columns' own

    def merge(self, other: FillCovariance) -> FillCovariance:
        return FillCovariance(
            self.products + other.products, np.vstack([self.by_row, other.by_row])
        )

    @property
    def by_column(self) -> Array:
        return self.products if self.products.ndim == 1 else self.products.diagonal()


@dataclass(frozen=True)
class Filler:
    """Predicts a row's gaps from its known cells. With no loadings it fills in the means."""

    mean: Array
    deviation: Array
    loadings: Array  # columns x rank
    noise: Array | float  # each column's own variance, in standard units

    @classmethod
    def of_means(cls, moments: Moments) -> Filler:
        """A filler that imputes each column's mean."""
        return cls(moments.mean, np.ones(len(moments.mean)), np.zeros((len(moments.mean), 0)), 1.0)

    @classmethod
    def of_components(cls, projection: Projection, most: int | None = None) -> Filler:
        """A filler by probabilistic PCA, for a model that was fitted with no filler of its own."""
        scaling, values = projection.scaling, projection.eigenvalues[:most]
        spare = max(len(scaling.active) - len(values), 1)
        noise = max((scaling.variances.sum() - values.sum()) / spare, 1e-6 * values[-1])
        loadings = projection.eigenvectors[:most].T * np.sqrt(np.maximum(values - noise, 0))
        return cls(scaling.mean, scaling.divisor, loadings, float(noise))

    @property
    def rank(self) -> int:
        return self.loadings.shape[1]

    def _guesses(self, table: Array, gaps: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Some incomplete rows' positions, with the means and covariances of their factors."""
        incomplete = np.flatnonzero(gaps.any(axis=1))
        noise = np.broadcast_to(self.noise, len(self.mean))
        for part in slices(len(incomplete), cached_rows(self.rank**2 + 1, 256)):
            rows = incomplete[part]
            values = np.where(gaps[rows], 0, (table[rows] - self.mean) / self.deviation)
            yield rows, *_posterior(self.loadings, noise, (~gaps[rows]).astype(float), values)

    def fill(self, table: Array) -> Array:
        gaps = np.isnan(table)
        if not gaps.any():
            return table
        filled = np.where(gaps, self.mean, table)
        for rows, factors, _ in self._guesses(table, gaps) if self.rank else ():
            filled[rows] += gaps[rows] * (factors @ self.loadings.T) * self.deviation
        return filled

    def covariance(
        self, table: Array, weights: Array | None, varies: Array, is_wide: bool
    ) -> FillCovariance:
        """The covariance of the errors in this table's filled cells, summed over its rows."""
        gaps, width = np.isnan(table) & varies, table.shape[1]
        weights = np.ones(len(table)) if weights is None else weights
        variances = gaps * np.broadcast_to(self.noise, width)
        products = np.zeros(0 if is_wide else (width, width))
        for rows, _, covariance in self._guesses(table, gaps) if self.rank else ():
            roots = np.linalg.cholesky(covariance)
            for factor in range(self.rank):
                errors = (roots[:, :, factor] @ self.loadings.T) * gaps[rows]
                if is_wide:
                    variances[rows] += errors**2
                else:
                    errors *= np.sqrt(weights[rows, None])
                    products += errors.T @ errors
        squares = self.deviation**2
        if is_wide:
            by_row = np.column_stack([variances.sum(axis=1), variances @ squares])
            return FillCovariance(weights @ variances * squares, by_row)
        products[np.diag_indices(width)] += weights @ variances
        return FillCovariance(products * self.deviation * self.deviation[:, None], np.empty((0, 2)))


def _first_guess(table: Array, known: Array, rank: int) -> tuple[Array, Array]:
    """Loadings and noise from the components of the table with its gaps at zero."""
    basis = np.random.default_rng(SEED).standard_normal((table.shape[1], rank + 5))
    for _ in range(4):
        basis = np.linalg.qr(table.T @ (table @ basis))[0]
    _, singular, turn = np.linalg.svd(table @ basis, full_matrices=False)
    share = known.mean()
    values = singular[:rank] ** 2 / len(table) / share
    noise = max((table.shape[1] - values.sum()) / max(table.shape[1] - rank, 1), 0.02)
    loadings = (basis @ turn[:rank].T) * np.sqrt(np.maximum(values - noise, 0.01) / share)
    return loadings, np.full(table.shape[1], noise)


def _factor_model(
    table: Array, known: Array, weights: Array, rank: int, tolerance: float
) -> tuple[Array, Array, Array]:
    """Means, loadings and noise. `table` has zeros in its gaps, and `weights` average 1."""
    (rows, width), size = table.shape, rank + 1
    loadings, noise = _first_guess(table, known, rank)
    mean, counted = np.zeros(width), known * weights[:, None]
    weighted, counts = table * weights[:, None], counted.sum(axis=0)
    squares = np.einsum("ij,ij->j", weighted, table)
    for _ in range(MAX_ITERATIONS):
        factors, covariance = _posterior(loadings, noise, known, table - known * mean)
        design = np.column_stack([factors, np.ones(rows)])
        seconds = design[:, :, None] * design[:, None, :]
        seconds[:, :rank, :rank] += covariance
        systems = (counted.T @ seconds.reshape(rows, -1)).reshape(width, size, size)
        right = weighted.T @ design
        # One imagined row that the factors say nothing about keeps a sparsely known column sane.
        fitted = np.linalg.solve(systems + np.eye(size), right[:, :, None])[:, :, 0]
        left = squares - np.einsum("ij,ij->i", fitted, right) - np.sum(fitted**2, axis=1)
        new_noise = np.maximum((left + noise.mean()) / np.maximum(counts - rank, 1), LEAST_NOISE)
        # Making the factors' own moments standard again speeds this up (Liu, Rubin and Wu).
        second = np.tensordot(weights, seconds, 1) / rows
        centre = second[:rank, rank]
        mean = fitted[:, rank] + fitted[:, :rank] @ centre
        spread = np.linalg.cholesky(second[:rank, :rank] - np.outer(centre, centre))
        loadings = fitted[:, :rank] @ spread
        change, noise = np.abs(np.log(new_noise / noise)).mean(), new_noise
        if change < tolerance:
            break
    return mean, loadings, noise


def _best_rank(table: Array, known: Array, weights: Array, most: int) -> int:
    """The least rank that predicts hidden cells about as well as any. 0 stands for the means."""
    columns = sample_positions(table.shape[1], TRIAL_COLUMNS)
    rows = sample_positions(len(table), sample_size(len(columns), cost=50, fewest=500))
    table, known, weights = table[rows][:, columns], known[rows][:, columns], weights[rows]
    held = (np.random.default_rng(SEED).random(table.shape) < HELD_OUT) & (known > 0)
    trial, shown, truth = np.where(held, 0, table), known * ~held, table[held]
    errors = {0: np.abs(truth)}
    for rank in sorted({min(rank, most) for rank in CANDIDATE_RANKS}):
        mean, loadings, noise = _factor_model(trial, shown, weights, rank, tolerance=0.02)
        factors, _ = _posterior(loadings, noise, shown, trial - shown * mean)
        errors[rank] = np.abs((factors @ loadings.T + mean)[held] - truth)
        totals = [error.sum() for error in errors.values()]
        if min(totals[-2:]) > min(totals):
            break  # two larger ranks in a row did worse
    best = min(errors, key=lambda rank: errors[rank].sum())
    gain = errors[0] - errors[best]
    return best if gain.sum() > np.sqrt(gain @ gain) or len(truth) < 20 else 0


def fit_filler(
    sample: Array, weights: Array | None, moments: Moments, varies: Array, rank: int | None
) -> Filler:
    """Fit a factor model that imputes missing values.

    `sample` has NaN in its gaps; `moments` describe the known cells of the whole table.
    """
    weights = np.ones(len(sample)) if weights is None else weights
    sample, weights = sample[weights > 0], weights[weights > 0] / weights[weights > 0].mean()
    deviation = np.where(varies, np.sqrt(moments.variance), 1.0)
    counts = np.sum(~np.isnan(sample), axis=0)
    varies = varies & (counts >= min(FEWEST_KNOWN, len(sample) / 2))  # the others get their means
    table = np.ascontiguousarray(((sample - moments.mean) / deviation)[:, varies])
    known, table = (~np.isnan(table)).astype(float), np.nan_to_num(table, copy=False)
    most = min(int(varies.sum()) - 1, len(sample) - 2)
    if most < 1:
        rank = 0
    rank = _best_rank(table, known, weights, most) if rank is None else min(rank, max(most, 0))
    shift, noise = np.zeros(len(varies)), np.ones(len(varies))
    loadings = np.zeros((len(varies), rank))
    if rank:
        shift[varies], loadings[varies], noise[varies] = _factor_model(
            table, known, weights, rank, 0.002
        )
    return Filler(moments.mean + shift * deviation, deviation, loadings, noise)
