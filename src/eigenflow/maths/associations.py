"""How closely each component tracks a label, from sums that merge across blocks."""

from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import DOUBLE_PRECISION, Scaling


@dataclass(frozen=True)
class Association:
    """Each component's r or eta squared with a label, and its adjusted R squared."""

    value: Array  # per component: Pearson's r, or eta squared
    adjusted: Array  # the share of variance explained, less what chance alone would give


def _adjusted(share: Array, rows: float, parameters: int) -> Array:
    if rows <= parameters:
        return np.zeros(len(share))
    return np.maximum(1 - (1 - share) * (rows - 1) / (rows - parameters), 0)


def with_number(moments: Moments) -> Association:
    """Each component's Pearson correlation with a numeric label.

    `moments` are the cross moments of the scores, with the label as their last column.
    """
    lengths = np.sqrt(moments.products.diagonal().clip(0))
    with np.errstate(all="ignore"):
        r = (moments.products[-1, :-1] / lengths[:-1] / lengths[-1]).clip(-1, 1)
    if not Scaling.of(moments, DOUBLE_PRECISION, True).varies[-1]:
        r[:] = np.nan
    return Association(r, _adjusted(np.nan_to_num(r) ** 2, moments.effective_rows, 2))


def group_sums(codes: Array, groups: int, scores: Array, weights: Array | None) -> Array:
    """Three rows per group, of weight and of each score: their sums, their squares, and rows."""
    weighted = scores if weights is None else scores * weights[:, None]
    sums, rows = np.empty((groups, 3, scores.shape[1] + 1)), np.bincount(codes, minlength=groups)
    sums[:, :, 0] = sums[:, 2] = rows[:, None]
    if weights is not None:
        sums[:, 0, 0] = np.bincount(codes, weights, groups)
        sums[:, 1, 0] = np.bincount(codes, weights**2, groups)
    for k, (column, own) in enumerate(zip(weighted.T, scores.T, strict=True), 1):
        sums[:, 0, k] = np.bincount(codes, column, groups)
        sums[:, 1, k] = np.bincount(codes, column * own, groups)
    return sums


def with_groups(sums: Array) -> Association:
    """Each component's eta squared with a categorical label, from what `group_sums` gives."""
    weights, totals, squares = sums[:, 0, 0], sums[:, 0, 1:], sums[:, 1].sum(axis=0)
    centre = totals.sum(axis=0) ** 2 / weights.sum()
    with np.errstate(all="ignore"):
        eta2 = (((totals**2).T @ (1 / weights) - centre) / (squares[1:] - centre)).clip(0, 1)
    rows = weights.sum() ** 2 / squares[0]
    return Association(eta2, _adjusted(np.nan_to_num(eta2), rows, len(weights)))
