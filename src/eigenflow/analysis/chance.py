"""What chance alone would make of a table like this one."""

import numpy as np

from eigenflow.analysis.results import Decomposition
from eigenflow.analysis.series import levels_in_time
from eigenflow.maths.blocks import Array
from eigenflow.maths.noise import first_levels, noise_levels, shuffled_levels, uneven_levels
from eigenflow.maths.normalization import has_ceiling
from eigenflow.maths.sampling import sample_positions, sample_size
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum
from eigenflow.tables.table import Table

SHUFFLED_ROWS, SHUFFLE_WORK = 10_000, 5e8
FEWEST_COUNTS = 100  # in fewer columns, a row's size says little about its noise


def _has_uneven_rows(table: Table) -> bool:
    """Whether the rows' noise is likely to differ in size.

    Counts are noisier in some rows than in others, and so are rows that were normalised.
    """
    if table.is_normalized or table.coding or len(table.columns) < FEWEST_COUNTS or not table.rows:
        return table.is_normalized
    rows = table.take(table.sample(sample_size(len(table.columns), cost=16, fewest=20)))
    if rows.min() < 0 or has_ceiling(rows):
        return False
    return float(np.mean(rows == 0)) > 0.1 or not np.any(rows % 1)


def _row_sizes(table: Table, scaling: Scaling, are_uneven: bool) -> Array:
    """How much each fitted row counts."""
    weights, counted = table.weights(), table.fitted_sample(table.rows)
    weights = np.ones(table.rows) if weights is None else weights
    if not are_uneven:
        return weights[counted]
    size = sample_size(len(table.columns))
    drawn = counted[sample_positions(len(counted), size)]
    squares = scaling.centred(table.take(drawn)) ** 2 @ scaling.factors(scaling.scale) ** 2
    return np.resize((squares + 1e-9 * squares.mean()) * weights[drawn], len(counted))


def _levels(table: Table, scaling: Scaling) -> Array:
    # Rare values coincide by chance as normal columns never do, so few rows are shuffled.
    is_small = table.rows <= SHUFFLED_ROWS and table.rows * len(table.columns) ** 2 <= SHUFFLE_WORK
    if table.coding and is_small:
        order, weights = table.sample(table.rows), table.weights()
        rows = table.take(order) * scaling.varies
        weights = None if weights is None else weights[order]
        levels = shuffled_levels(rows, table.owners, table.coding.is_indicator, weights)
    else:
        levels, are_uneven = first_levels(scaling), _has_uneven_rows(table)
        if are_uneven or any(block.weights is not None for block in table.blocks):
            sizes = _row_sizes(table, scaling, are_uneven)
            if np.ptp(sizes):
                uneven = uneven_levels(sizes, scaling)[: len(levels)]
                levels = np.maximum(levels[: len(uneven)], uneven)
    # Normalised rows put the same variance into one dimension less.
    width = len(scaling.active)
    return levels * width / (width - 1) if table.is_normalized and width > 1 else levels


def with_noise(table: Table, scaling: Scaling, spectrum: Spectrum) -> Decomposition:
    """The spectrum with each component's noise level, from parallel analysis."""
    plain = _levels(table, scaling)
    levels = noise_levels(scaling, spectrum, plain)
    if table.timeline:
        plain, levels = levels_in_time(table, table.timeline, scaling, spectrum.eigenvalues, levels)
    is_lowered = bool(np.any(levels[: len(plain)] != plain[: len(levels)]))
    return Decomposition(spectrum, levels, is_lowered)
