"""How coarsely each column was written, judged from its values."""

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import SINGLE_PRECISION

MOST_DECIMALS = 22  # the last power of ten that float64 holds exactly
FEWEST_DIGITS = 4  # fewer significant digits than this are taken as round values, not rounded ones


def _decimals(sample: Array, precision: Array) -> Array:
    decimals = np.full(sample.size, MOST_DECIMALS + 1)
    open_cells = np.arange(sample.size)
    values, slack = sample.ravel(), np.broadcast_to(precision, sample.shape).ravel()
    for places in range(MOST_DECIMALS + 1):
        shifted = values * 10.0**places
        whole = np.abs(shifted - np.rint(shifted)) <= slack * np.abs(shifted)
        decimals[open_cells[whole]] = places
        open_cells, values, slack = open_cells[~whole], values[~whole], slack[~whole]
    return decimals.reshape(sample.shape)


def rounding_variance(sample: Array, precision: Array) -> Array:
    """Per column, the mean of step**2 / 12. Whole numbers and unrounded values give zero.

    The step is set by a fixed number of decimals or of significant digits, whichever is coarser.
    """
    sample = np.nan_to_num(sample.astype(np.float64))
    with np.errstate(over="ignore"):  # float32 values keep their error when they are widened
        was_single = (sample.astype(np.float32) == sample).all(axis=0) & (np.abs(sample) < 1e6).all(
            axis=0
        )
    decimals = _decimals(sample, np.where(was_single, SINGLE_PRECISION, precision))
    most = decimals.max(axis=0)
    nonzero = sample != 0
    leading = np.floor(np.log10(np.abs(np.where(nonzero, sample, 1)))) + 1
    digits = np.where(nonzero, decimals + leading, 0).max(axis=0)
    places = np.where(nonzero & (digits >= FEWEST_DIGITS), np.minimum(most, digits - leading), most)
    # Zeros mostly mean "none", not a small value that was rounded.
    variance = np.mean(nonzero * 100.0**-places, axis=0) / 12
    variance = np.where((most > 0) & (most <= MOST_DECIMALS), variance, 0)
    for j in np.flatnonzero((most == 0) & (leading.max(axis=0) > FEWEST_DIGITS)):
        variance[j] = _whole_variance(sample[:, j], leading[:, j])
    return variance


def written_digits(values: Array) -> tuple[int, int]:
    """The most decimals and the most significant digits that a column's values are written with."""
    values = values[np.isfinite(values) & (values != 0)].astype(float)
    if not len(values):
        return 0, 0
    with np.errstate(over="ignore"):
        was_single = np.all(values.astype(np.float32) == values) and np.abs(values).max() < 1e6
    decimals = _decimals(values, np.array(SINGLE_PRECISION if was_single else 1e-14))
    return int(decimals.max()), int(np.max(decimals + np.floor(np.log10(np.abs(values))) + 1))


def _whole_variance(values: Array, leading: Array) -> float:
    """The rounding variance of a column of whole numbers.

    Whole numbers are exact, unless their last digits are all zeros, as in 6462880.
    """
    for digits in range(1, min(int(leading.max()), 16)):
        steps = 10.0 ** np.maximum(leading - digits, 0)
        if not np.any(values % steps):
            is_rounded = digits >= FEWEST_DIGITS and np.count_nonzero(steps > 1) >= 3
            return float(np.mean((steps > 1) * steps**2) / 12) if is_rounded else 0.0
    return 0.0
