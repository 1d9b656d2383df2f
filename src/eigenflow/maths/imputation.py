"""Filling gaps by regularized iterative PCA, on standardized columns."""

from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import SEED, Array, cached_rows, slices
from eigenflow.maths.moments import Moments

CANDIDATE_RANKS = (1, 2, 3, 5, 8, 12, 20)
HELD_OUT = 0.1
MAX_ITERATIONS = 200
FITTED_CELLS = 1_000_000


def rows_to_fit(columns: int) -> int:
    return max(500, FITTED_CELLS // columns)


@dataclass(frozen=True)
class Filler:
    """Predicts a row's gaps from its known cells. With no loadings it fills in the means."""

    mean: Array
    deviation: Array
    loadings: Array  # columns x rank, each component shrunk by the noise
    noise: float

    @classmethod
    def of_means(cls, moments: Moments) -> "Filler":
        return cls(moments.mean, np.ones(len(moments.mean)), np.zeros((len(moments.mean), 0)), 1.0)

    @property
    def rank(self) -> int:
        return self.loadings.shape[1]

    def fill(self, table: Array) -> Array:
        gaps = np.isnan(table)
        incomplete = np.flatnonzero(gaps.any(axis=1))
        if not len(incomplete):
            return table
        filled = np.where(gaps, self.mean, table)
        if self.rank:
            for part in slices(len(incomplete), cached_rows(self.rank**2, 256)):
                rows = incomplete[part]
                known = (filled[rows] - self.mean) / self.deviation
                guess = self._predict(known, gaps[rows]) * self.deviation + self.mean
                filled[rows] = np.where(gaps[rows], guess, filled[rows])
        return filled

    def _predict(self, known: Array, gaps: Array) -> Array:
        """The point where the iteration would settle, as one ridge regression per row."""
        systems = np.tile(self.noise * np.eye(self.rank).ravel(), (len(known), 1))
        for columns in slices(len(self.loadings), 4096):
            loadings = self.loadings[columns]
            pairs = (loadings[:, :, None] * loadings[:, None, :]).reshape(len(loadings), -1)
            systems += (~gaps[:, columns]).astype(float) @ pairs
        right = (known @ self.loadings)[:, :, None]
        scores = np.linalg.solve(systems.reshape(-1, self.rank, self.rank), right)
        return scores[:, :, 0] @ self.loadings.T


def _iterate(table: Array, gaps: Array, rank: int, tolerance: float) -> tuple[Array, Array, float]:
    """Refill `table` at `gaps`, in place, until it settles. Returns mean, loadings and noise."""
    rows, columns = table.shape
    slots = min(columns, rows - 1)
    flat = table.reshape(-1)
    # Each round takes one step of subspace iteration in place of a whole SVD.
    basis = np.random.default_rng(SEED).standard_normal((columns, min(rank + 5, slots)))
    for iteration in range(MAX_ITERATIONS):
        mean = table.mean(axis=0)
        scores = table @ basis - mean @ basis
        basis = np.linalg.qr(table.T @ scores)[0]
        scores = table @ basis - mean @ basis
        values, rotation = np.linalg.eigh(scores.T @ scores / (rows - 1))
        values, rotation = np.maximum(values[::-1][:rank], 1e-12), rotation[:, ::-1][:, :rank]
        total = (flat @ flat - rows * mean @ mean) / (rows - 1)
        noise = max(float(total - values.sum()) / max(slots - rank, 1), 1e-12)
        signal, vectors = np.maximum(values - noise, 0), basis @ rotation
        guess = ((scores @ rotation * (signal / values)) @ vectors.T).take(gaps)
        guess += mean[gaps % columns]
        change = np.sum((guess - flat[gaps]) ** 2) / max(len(gaps), 1)
        flat[gaps] = guess
        if change < tolerance**2 and iteration >= 5:
            break
    return mean, vectors * np.sqrt(signal), noise


def _best_rank(table: Array, gaps: Array, most: int) -> int:
    """The rank that best predicts known cells which were hidden from it."""
    held = ~gaps
    held[held] = np.random.default_rng(SEED).random(held.sum()) < HELD_OUT
    trial, hidden, truth = np.where(held, 0, table), np.flatnonzero(gaps | held), table[held]
    errors: dict[int, float] = {}
    for rank in sorted({min(rank, most) for rank in CANDIDATE_RANKS}):
        _iterate(trial, hidden, rank, tolerance=1e-2)
        errors[rank] = float(np.sum(np.abs(trial[held] - truth)))
        if min(list(errors.values())[-2:]) > min(errors.values()):
            break  # two larger ranks in a row did worse
    return min(errors, key=errors.__getitem__)


def fit_filler(sample: Array, moments: Moments, varies: Array, rank: int | None) -> Filler:
    """`sample` has NaN in its gaps; `moments` describe the known cells of the whole table."""
    most = min(int(varies.sum()) - 1, len(sample) - 2)
    if most < 1:
        return Filler.of_means(moments)
    deviation = np.where(varies, np.sqrt(moments.variance), 1.0)
    table = np.ascontiguousarray(((sample - moments.mean) / deviation)[:, varies])
    gaps = np.isnan(table)
    table[gaps] = 0
    rank = min(rank, most) if rank else _best_rank(table, gaps, most)
    shift, loadings = np.zeros(len(varies)), np.zeros((len(varies), rank))
    shift[varies], loadings[varies], noise = _iterate(table, np.flatnonzero(gaps), rank, 1e-3)
    return Filler(moments.mean + shift * deviation, deviation, loadings, noise)
