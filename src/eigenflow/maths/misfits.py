"""The cells that fit the rest of their row least, under probabilistic PCA (Tipping and Bishop)."""

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.projection import Projection

LEAST_NOISE = 1e-6  # of the last component's variance


def misfits(
    projection: Projection, rows: Array, gaps: Array, most: int, least: float
) -> tuple[Array, Array]:
    """Each scaled row's worst columns, and how far they are from what its other columns predict.

    One is set aside at a time, so that it casts no blame on its neighbours. The search ends, with
    -1 for a column, at one that explains less than `least` of what the first did.
    """
    scaling, vectors, values = projection.scaling, projection.eigenvectors, projection.eigenvalues
    noise = (scaling.variances.sum() - values.sum()) / max(len(scaling.active) - len(values), 1)
    # The precision matrix, times the noise, is the identity less `shrunk.T @ vectors`.
    shrunk = vectors * (1 - np.clip(noise / values, LEAST_NOISE * values[-1] / values, 1))[:, None]
    pulls = rows - rows @ shrunk.T @ vectors
    free = np.tile(1 - np.sum(shrunk * vectors, axis=0), (len(rows), 1))

    every, chosen, earlier = np.arange(len(rows)), np.full((len(rows), most), -1), list[Array]()
    steps, is_open = np.zeros((len(rows), most)), np.ones(len(rows), bool)
    for k in range(most):
        gains = np.divide(pulls**2, free, out=np.zeros(free.shape), where=(free > 1e-14) & ~gaps)
        worst = gains.argmax(axis=1)
        gain, pivot = gains[every, worst], np.sqrt(np.maximum(free[every, worst], 1e-14))
        if k == 0:
            needed = least * gain
        is_open &= gain >= needed
        chosen[is_open, k] = worst[is_open]
        steps[is_open, k] = (pulls[every, worst] / pivot)[is_open]
        # One more column of the precision matrix's Cholesky factor, pivoted on the worst cell.
        factor = -shrunk[:, worst].T @ vectors
        factor[every, worst] += 1
        factor -= sum(own * own[every, worst][:, None] for own in earlier)
        factor *= (is_open / pivot)[:, None]
        earlier.append(factor)
        pulls -= factor * steps[:, [k]]
        free -= factor**2
        free[every, worst] = 0
    triangle = np.stack([np.take_along_axis(own, chosen, 1) for own in earlier], axis=1)
    triangle = np.where(chosen[:, None, :] < 0, np.eye(most), np.triu(triangle))
    return chosen, np.linalg.solve(triangle, steps[:, :, None])[:, :, 0]
