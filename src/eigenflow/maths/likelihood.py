"""Probabilistic PCA (Tipping and Bishop): the kept components plus equal noise in all directions.

Results are in the columns' own units. With no noise, the model lives on its components alone, and
its precision and density are those within them: a row that lies off them is impossible.
"""

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.outliers import rounding_distance
from eigenflow.maths.projection import Projection
from eigenflow.maths.sparse import dense


def _spectral(projection: Projection, along: Array, elsewhere: float) -> Array:
    """The matrix with the eigenvalues `along` the components, and `elsewhere` in other ways."""
    vectors = projection.eigenvectors
    matrix = (vectors.T * (along - elsewhere)) @ vectors
    matrix[np.diag_indices_from(matrix)] += elsewhere
    return matrix


def covariance(projection: Projection, noise: float) -> Array:
    """The model's covariance matrix, in the columns' own units."""
    units = projection.scaling.divisor
    return _spectral(projection, projection.eigenvalues, noise) * units * units[:, None]


def precision(projection: Projection, noise: float) -> Array:
    """The model's precision matrix (inverse covariance), in the columns' own units."""
    units = projection.scaling.divisor
    inverse = _spectral(projection, 1 / projection.eigenvalues, 1 / noise if noise else 0)
    return inverse / units / units[:, None]


def log_density(projection: Projection, noise: float, table: Array) -> Array:
    """Each row's log-likelihood under the model."""
    scaling, values = projection.scaling, projection.eigenvalues
    t2, q = projection.scores_and_distances(table)[:, -2:].T
    total = t2 + np.log(2 * np.pi * values).sum() + 2 * np.log(scaling.divisor).sum()
    constant = np.flatnonzero(~scaling.varies)  # Q leaves these out
    q = q + np.sum((dense(table[:, constant]) - scaling.mean[constant]) ** 2, axis=1)
    if noise:
        total += q / noise + (table.shape[1] - len(values)) * np.log(2 * np.pi * noise)
    else:
        total[q > rounding_distance(scaling, len(values)) * np.maximum(t2, 1)] = np.inf
    return -total / 2
