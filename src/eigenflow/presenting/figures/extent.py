"""How much of a range to show, so that a few extreme values do not squeeze all the others."""

import numpy as np

from eigenflow.maths.blocks import Array

FEWEST_VALUES = 20
MOST_STRAYS = 20  # at one end; or a five-hundredth of the values, if that is more
SQUEEZE = 2  # how many times wider the extreme values must make the range


def usual_range(values: Array) -> tuple[float, float]:
    values = values[~np.isnan(values)]
    whole = float(values.min()), float(values.max())
    low, high = np.quantile(values, [0.05, 0.95], method="nearest")
    is_usual = np.abs(values - (low + high) / 2) <= 2 * (high - low)
    strays = np.clip(MOST_STRAYS / len(values), 0.002, 0.05)  # more than these are a group
    low, high = np.quantile(values, [strays, 1 - strays], method="nearest")
    usual = values[is_usual | (np.abs(values - (low + high) / 2) <= 0.75 * (high - low))]
    is_squeezed = len(values) >= FEWEST_VALUES and 0 < SQUEEZE * np.ptp(usual) < np.ptp(values)
    return (float(usual.min()), float(usual.max())) if is_squeezed else whole


def within_frame(points: Array, fair: Array) -> Array:
    """Which rows lie in the usual range of every column of a `fair` sample."""
    low, high = np.array([usual_range(column) for column in fair.T]).T
    return np.asarray(np.all((points >= low) & (points <= high), axis=1))


def colour_range(values: Array) -> tuple[float, float]:
    low, high = usual_range(values)
    inner = np.nanquantile(values, [0.01, 0.99], method="nearest")
    return (max(low, inner[0]), min(high, inner[1])) if inner[0] < inner[1] else (low, high)
