"""Choosing a few columns, one at a time, that say what all of them do."""

import numpy as np

from eigenflow.maths.blocks import Array

SPENT = 1e-9  # a column with less of its own variance left has nothing to add
WORK = 1e9  # steps times the cells that each reads
FEWEST_STEPS = 50
CANDIDATES = 2000


def _most_steps(cells: int) -> int:
    return max(int(WORK / cells), FEWEST_STEPS)


def _next_of_kin(is_open: Array, owners: Array, last: int | None) -> Array:
    """Which open columns have the same owner as the last one chosen.

    The columns of one owner, which are a category's indicators, are chosen one after another.
    """
    return is_open & (last is not None and owners == last)


def for_variance(
    eigenvalues: Array,
    eigenvectors: Array,
    total: float,
    wanted: float,
    owners: Array,
    sources: dict[int, list[int]],
) -> tuple[list[int], list[float]]:
    """Choose columns by forward selection, to reproduce the `wanted` share of the variance.

    Returns them, and the share of the whole variance that those so far reproduce by regression.
    A column waits until its `sources`, if it has any, are spent.
    """
    shares = eigenvalues / total
    columns = eigenvectors * np.sqrt(shares)[:, None]  # each in the components' coordinates
    own = np.einsum("ij,ij->j", columns, columns)
    reach = np.einsum("i,ij,ij->j", shares, columns, columns)
    # Of very many columns, the best for each component in turn are enough to choose from.
    pool = np.arange(columns.shape[1])
    if len(pool) > CANDIDATES + len(shares):
        strongest = np.argsort(-reach / own, kind="stable")[:CANDIDATES]
        pool = np.union1d(strongest, np.abs(eigenvectors).argmax(axis=1))
        columns, own, reach = np.ascontiguousarray(columns[:, pool]), own[pool], reach[pool]
    floor, steps = SPENT * own, min(_most_steps(columns.size), len(shares))
    basis = np.zeros((steps, len(shares)))
    chosen: list[int] = []
    cumulative = [0.0]
    while len(chosen) < steps and np.any(own > floor):
        kin = _next_of_kin(own > floor, owners[pool], owners[chosen[-1]] if chosen else None)
        if cumulative[-1] >= wanted - 1e-9 and not kin.any():
            break
        gains = np.where(kin if kin.any() else own > floor, reach / np.maximum(own, floor), -1)
        best, earlier = int(np.argmax(gains.round(12))), basis[: len(chosen)]
        while (is_source := np.isin(pool, sources.get(pool[best], [])) & (own > floor)).any():
            best = int(np.argmax(np.where(is_source, reach / np.maximum(own, floor), -1).round(12)))
        direction = columns[:, best] - (earlier @ columns[:, best]) @ earlier
        direction -= (earlier @ direction) @ earlier
        direction /= np.linalg.norm(direction)
        pulled = shares * direction
        gain = float(direction @ pulled)
        along, towards = np.array([direction, pulled - (earlier @ pulled) @ earlier]) @ columns
        own, reach = own - along**2, reach - along * (2 * towards - along * gain)
        basis[len(chosen)] = direction
        chosen.append(int(pool[best]))
        cumulative.append(min(cumulative[-1] + gain, 1))
    return chosen, cumulative[1:]


def for_target(
    matrix: Array, shared: Array, rows: int, slack: float, owners: Array
) -> tuple[list[int], list[float]]:
    """Choose columns by forward selection, to predict the target.

    Returns them, and the R squared of those so far, averaged over the target's columns.

    `matrix` has the columns' correlations, and `shared` theirs with uncorrelated targets. The list
    ends where the R squared to expect on new rows comes within `slack` of the best.
    """
    width, targets = shared.shape
    own, shared = np.ones(width), shared.copy()
    steps = min(width, max(rows // 3, 1), _most_steps(width**2 // 4 + 1))
    directions = np.zeros((steps, width))
    chosen: list[int] = []
    cumulative = [0.0]
    while len(chosen) < steps and np.any(own > SPENT):
        kin = _next_of_kin(own > SPENT, owners, owners[chosen[-1]] if chosen else None)
        gains = np.where(
            kin if kin.any() else own > SPENT,
            np.sum(shared**2, axis=1) / np.maximum(own, SPENT),
            -1,
        )
        best, earlier = int(np.argmax(gains.round(12))), directions[: len(chosen)]
        direction = (matrix[best] - earlier[:, best] @ earlier) / np.sqrt(own[best])
        shared -= np.outer(direction, shared[best] / np.sqrt(own[best]))
        own = own - direction**2
        directions[len(chosen)] = direction
        chosen.append(best)
        cumulative.append(min(cumulative[-1] + gains[best] / targets, 1))
    # Generalised cross-validation. The best of many columns fits by chance too, so costs more.
    cost = 1 if width < rows / 3 else 2
    used = np.minimum((cost * np.arange(len(cumulative)) + 1) / rows, 0.99)
    errors = ((1 - np.array(cumulative)) / (1 - used) ** 2)[1:]
    count = int(np.argmax(errors <= errors.min() + slack)) + 1
    return chosen[:count], cumulative[1 : count + 1]


def by_factors(loadings: Array, variances: Array, steps: int) -> list[int]:
    """Choose columns as `for_variance` does, from the leading components alone.

    The rest of the variance is taken as each column's own.
    """
    own = np.maximum(variances - np.sum(loadings**2, axis=1), SPENT * variances)
    sizes, unknown = np.sum(loadings**2, axis=0), np.eye(loadings.shape[1])
    chosen: list[int] = []
    for _ in range(min(steps, len(own))):
        shared = loadings @ unknown
        left = np.einsum("ij,ij->i", shared, loadings) + own
        gains = (shared**2 @ sizes + own * (2 * left - own)) / left
        gains[chosen] = -1
        chosen.append(best := int(np.argmax(gains)))
        unknown = unknown - np.outer(shared[best], shared[best]) / left[best]
    return chosen


def reproduced(covariances: Array, chosen: list[int], total: float) -> Array:
    """The share of the variance so far, from all columns' covariances with the chosen ones."""
    inner = covariances[chosen]
    root = np.linalg.cholesky(inner + SPENT * np.diag(inner.diagonal()))
    return np.minimum(
        np.cumsum(np.sum((covariances @ np.linalg.inv(root).T) ** 2, axis=0)) / total, 1
    )
