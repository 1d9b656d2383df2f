"""Noise levels for rows in time order.

Unrelated series that wander correlate by chance, so their levels must beat those of surrogates.
That takes much of the power, which their changes give back: those are nearly independent.
"""

from dataclasses import replace

import numpy as np

from eigenflow.maths import serial, spectrum
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import cross_moments
from eigenflow.maths.noise import count_above_noise, first_levels, for_each, noise_levels
from eigenflow.maths.sampling import sample_positions, sample_size
from eigenflow.maths.scaling import DOUBLE_PRECISION, Scaling
from eigenflow.tables.table import Table
from eigenflow.tables.timeline import Timeline

CHANGING_COLUMNS = 300


def changes_of(table: Table, timeline: Timeline, columns: Array, size: int) -> Array:
    """These columns' changes from one row to the next, in time order, for up to so many rows."""
    later, earlier = timeline.steps(size)
    if not len(later):
        return np.empty((0, len(columns)))
    return table.take(later, columns).astype(float) - table.take(earlier, columns)


def _patterns_in_changes(table: Table, timeline: Timeline, scaling: Scaling) -> int:
    columns = scaling.active
    columns = columns[~table.coding.is_indicator[columns]] if table.coding else columns
    columns = columns[sample_positions(len(columns), CHANGING_COLUMNS)]
    changes = changes_of(table, timeline, columns, sample_size(len(columns), cost=4))
    if min(changes.shape) < 2:
        return 0
    own = Scaling.of(moments := cross_moments(changes), DOUBLE_PRECISION**0.5, scaling.scale)
    if len(own.active) < 2:
        return 0
    own = replace(own, effective_rows=serial.mean_effective_rows(changes[:, own.active]))
    found = spectrum.from_moments(moments, own)
    levels = serial.surrogate_levels(changes[:, own.active], own.variances)
    levels = np.maximum(
        *(for_each(found.eigenvalues, each) for each in (levels, first_levels(own)))
    )
    return count_above_noise(found.eigenvalues, noise_levels(own, found, levels))


def levels_in_time(
    table: Table, timeline: Timeline, scaling: Scaling, eigenvalues: Array, levels: Array
) -> tuple[Array, Array]:
    """What unrelated series would reach, and the same lowered for the patterns of the changes.

    `levels` are those of independent rows, which no order can undercut.
    """
    size = sample_size(len(scaling.active), cost=2)
    series = table.take(timeline.thinned(size), scaling.active).astype(float)
    every = [levels, serial.surrogate_levels(series, scaling.variances)]
    if table.rows > 1000:  # the surrogates then lack the fast part of the dependence
        rows = scaling.effective_rows * timeline.effective_share
        every.append(first_levels(replace(scaling, effective_rows=max(rows, 200))))
    plain = np.max([for_each(eigenvalues, each) for each in every], axis=0)
    found, lowered = count_above_noise(eigenvalues, plain), plain.copy()
    # A pattern of the changes says nothing of a component that even independent rows could give.
    count = min(
        _patterns_in_changes(table, timeline, scaling), count_above_noise(eigenvalues, levels)
    )
    if count > found:
        lowered[found:] = np.sqrt(eigenvalues[count - 1] * np.append(eigenvalues, 0)[count])
    return plain, lowered
