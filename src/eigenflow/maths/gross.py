"""Gross outliers: rows that stand far apart from the rest, even if they hide each other.

Concentration steps (Rousseeuw and Van Driessen) find a core of the rows. A gap in the distances
from it proposes a set of outliers, and a fit to all the other rows confirms or rejects it.
"""

import numpy as np

from eigenflow.maths.blocks import SEED, Array

CORE = 0.75  # so at most a quarter of the rows can be outliers
FEWEST_ROWS = 12
MOST_COMPONENTS = 10
STEPS = 3
FOLDS = 5
# The nearest outlier lies this many times as far out as the farthest other row. A smaller gap
# will do where the other rows' own tail is so short that it could not have produced it.
CLEAR_GAP, LEAST_GAP, TAIL_LENGTHS = 2.0, 1.3, 4
SMALL_SAMPLE = 12  # few rows have gaps by chance, so theirs must be wider


def _plane(rows: Array) -> tuple[Array, Array, Array]:
    """The mean, and the variances and directions that make up nine tenths of the variance."""
    mean = rows.mean(axis=0)
    centred = rows - mean
    most = max(min(MOST_COMPONENTS, rows.shape[1], len(rows) // 5), 1)
    basis = np.random.default_rng(SEED).standard_normal((rows.shape[1], most + 5))
    for _ in range(3):  # subspace iteration: the plane need not be exact, but must be quick
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    _, singular, turn = np.linalg.svd(centred @ basis, full_matrices=False)
    count = min(int(np.searchsorted(np.cumsum(singular**2), 0.9 * np.sum(centred**2))) + 1, most)
    return mean, singular[:count] ** 2 / len(rows), turn[:count] @ basis.T


def _distances(fitted: Array, rows: Array) -> Array:
    """Two columns: each row's squared distance within the plane of `fitted`, and from it."""
    mean, variances, directions = _plane(fitted)
    centred = rows - mean
    scores = centred @ directions.T
    floor = 1e-6 * variances.sum() + 1e-300
    off = np.sum((centred - scores @ directions) ** 2, axis=1)
    return np.column_stack([scores**2 @ (1 / (variances + floor)), off + floor])


def _combined(distances: Array, usual: Array) -> Array:
    units = np.quantile(distances[usual], 0.9, axis=0) + 1e-300
    return np.sqrt(np.max(distances / units, axis=1)) + 1e-12


def _stands_apart(table: Array, suspects: Array) -> bool:
    """Whether a clear gap in distance separates the suspects from the other rows.

    The other rows are judged held out too, or overfitting alone would open a gap.
    """
    others = np.setdiff1d(np.arange(len(table)), suspects)
    distances = np.zeros((len(table), 2))
    for fold in range(FOLDS):
        held = np.append(others[fold::FOLDS], suspects)
        own = _distances(table[np.setdiff1d(others, held)], table[held])
        distances[held] += own / np.where(np.isin(held, suspects), FOLDS, 1)[:, None]
    logs = np.log(_combined(distances, others))
    tail = np.sort(logs[others])[-max(len(others) // 10, 5) :]
    gap, tail_length = logs[suspects].min() - tail[-1], np.mean(tail[1:] - tail[0])
    needed = np.clip(TAIL_LENGTHS * tail_length, np.log(LEAST_GAP), np.log(CLEAR_GAP))
    return bool(gap > needed + SMALL_SAMPLE / len(others))


def _blurred(table: Array, gaps: Array) -> Array:
    """Each value moved at random within its column's step, since from no to yes is no gap."""
    apart = np.diff(np.sort(np.where(gaps, np.nan, table), axis=0), axis=0)
    steps = np.nan_to_num(np.where(apart > 0, apart, np.inf).min(axis=0), posinf=0)
    return table + steps * np.random.default_rng(SEED).uniform(-0.5, 0.5, table.shape)


def _resistant_units(table: Array, gaps: Array, scale: bool) -> Array:
    """The table about its recorded values' medians, and in units of their spread."""
    median, quantile = (np.nanmedian, np.nanquantile) if gaps.any() else (np.median, np.quantile)
    centred = table - median(np.where(gaps, np.nan, table), axis=0)
    if not scale:
        return centred / np.abs(centred).max()
    sizes = np.where(gaps, np.nan, np.abs(centred))
    spread = quantile(sizes, CORE, axis=0)
    # A column that is mostly one value has no resistant spread. Its others count as one step.
    steps = np.nansum(sizes, axis=0) / np.maximum(np.sum(sizes > 0, axis=0), 1)
    units = np.where(spread > 0, np.maximum(spread, steps / 20), steps)
    return centred / np.where(units > 0, units, 1)


def gross_outliers(table: Array, scale: bool, recorded: Array | None = None) -> Array:
    """The sorted positions of the rows that are gross outliers.

    `recorded` is the table with NaN in its filled cells, which say nothing of a column's steps.
    """
    recorded = table if recorded is None else recorded
    rows, nothing, gaps = len(table), np.empty(0, int), np.isnan(recorded)
    lowest, highest = np.fmin.reduce(recorded), np.fmax.reduce(recorded)
    if rows < FEWEST_ROWS or not np.any(highest > lowest):
        return nothing
    # The rarer answer to a yes-or-no question is no gross outlier, unless all are such questions.
    is_binary = np.all((recorded == lowest) | (recorded == highest) | gaps, axis=0)
    used = ~gaps.all(axis=0) & (~is_binary | (is_binary.mean() > 0.5))
    table = _resistant_units(table[:, used].astype(float), gaps[:, used], scale)
    gaps = gaps[:, used]
    size = int(np.ceil(CORE * rows))
    order = np.argsort(np.einsum("ij,ij->i", table, table), kind="stable")
    for _ in range(STEPS):
        distances = _combined(_distances(table[order[:size]], table), order[:size])
        order = np.argsort(distances, kind="stable")
    jumps = np.diff(np.log(distances[order[size - 1 :]]))
    # In a smooth tail, a gap shrinks with the number of rows beyond it.
    surprise = np.where(jumps > np.log(LEAST_GAP), jumps * np.arange(len(jumps), 0, -1), 0)
    widest = np.argsort(-surprise, kind="stable")[:3]
    for cut in sorted(widest[surprise[widest] > 0]):  # the largest set first
        suspects = order[size + cut :]
        if _stands_apart(_blurred(table, gaps), suspects) and _stands_apart(table, suspects):
            return np.sort(suspects)
    return nothing
