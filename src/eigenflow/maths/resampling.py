"""A bootstrap of the leading components that never decomposes the table again.

A resample changes how often each row counts, and the leading block of the decomposed matrix is
linear in those counts, once the change of the columns' scales is taken to first order. So each
resample costs one product and one small decomposition.
"""

from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import SEED, Array, slices

RESAMPLES = 400
GAP_CONFIDENCE = 0.975


@dataclass(frozen=True)
class Resampler:
    """Bootstrap resamples, held as changes in how often each unit (row or group) counts."""

    counts: Array  # resamples x units: how much more often than once each unit is drawn
    units: Array  # for each row, its group's position, or its own
    shares: Array  # the rows' weights, which add up to 1

    @classmethod
    def of(cls, units: Array, weights: Array, taken: Array) -> Resampler:
        """Draw bootstrap resamples of the units.

        `taken` is each unit's chance to be here. The many that it stands for vary less.
        """
        count = int(units.max()) + 1
        drawn = np.random.default_rng(SEED).integers(count, size=(RESAMPLES, count))
        drawn += count * np.arange(RESAMPLES)[:, None]
        counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape) - 1.0
        counts *= np.sqrt(taken * count / (count - 1))
        weights = weights / taken[units]
        return cls(counts, units, weights / weights.sum())

    def shifts(self, values: Array) -> Array:
        """How far each resample moves the weighted mean of `values`, which has an entry per row."""
        flat = values.reshape(len(values), -1)
        pulls = (flat - self.shares @ flat) * self.shares[:, None]
        counts = self.counts if self.counts.shape[1] == len(flat) else self.counts[:, self.units]
        return (counts @ pulls).reshape(RESAMPLES, *values.shape[1:])


@dataclass(frozen=True)
class Resampled:
    """The leading components' statistics under the bootstrap, with an entry for every resample."""

    shares: Array
    loadings: Array  # chosen columns x components, signed like the table's own
    variances: Array  # of the chosen columns
    chance_gaps: Array  # one for all: how far apart chance puts two neighbours that are equal


def resample(
    resampler: Resampler,
    rows: Array,
    stretch: Array | None,
    eigenvalues: Array,
    eigenvectors: Array,
    variances: Array,
    chosen: Array,
) -> Resampled:
    """Bootstrap the leading components' shares of the variance and their loadings.

    `rows` are centred and scaled. `stretch` is a cell's pull on its column's squared scale.
    """
    count, scores = len(eigenvalues), rows @ eigenvectors.T
    own_loadings = eigenvectors[:, chosen].T * eigenvalues
    change = resampler.shifts(scores[:, :, None] * scores[:, None, :])
    products = own_loadings + resampler.shifts(rows[:, chosen, None] * scores[:, None, :])
    own = variances[chosen] + resampler.shifts(rows[:, chosen] ** 2)
    totals = variances.sum() + resampler.shifts(np.einsum("ij,ij->i", rows, rows))
    if stretch is not None:
        pulls = np.zeros((len(rows), count**2))
        for part in slices(rows.shape[1], 4096):
            pairs = eigenvectors[:, None, part] * eigenvectors[None, :, part]
            pulls += stretch[:, part] @ pairs.reshape(count**2, -1).T
        scales = resampler.shifts(pulls).reshape(-1, count, count)
        own_scales = resampler.shifts(stretch[:, chosen])
        change -= scales * (eigenvalues + eigenvalues[:, None]) / 2
        products -= (own_scales[:, :, None] * own_loadings + own_loadings @ scales) / 2
        own -= own_scales * variances[chosen]
        totals -= resampler.shifts(stretch @ variances)
    values, vectors = np.linalg.eigh(np.diag(eigenvalues) + change)
    values, vectors = np.maximum(values[:, ::-1], 1e-3 * eigenvalues), vectors[:, :, ::-1]
    signs = np.where(np.diagonal(vectors, axis1=1, axis2=2) < 0, -1, 1)
    loadings = products @ vectors * (signs / np.sqrt(values))[:, None, :]
    steps = np.diff(np.diagonal(change, axis1=1, axis2=2), axis=1)
    gaps = np.hypot(steps, 2 * np.diagonal(change, 1, axis1=1, axis2=2))
    return Resampled(
        values / np.maximum(totals, 0.1 * variances.sum())[:, None],
        loadings,
        np.maximum(own, 0.1 * variances[chosen]),
        np.quantile(gaps, GAP_CONFIDENCE, axis=0),
    )


def unseen_bias(eigenvalues: Array, left_over: Array, rows: float) -> Array:
    """How much the components that were not resampled inflate each of these (Lawley)."""
    pulls = left_over / np.maximum(eigenvalues[:, None] - left_over, eigenvalues[:, None] / 4)
    return np.asarray(eigenvalues * np.minimum(pulls.sum(axis=1) / rows, 0.9))
