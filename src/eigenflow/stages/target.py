"""The target's values as numbers, block by block."""

import numpy as np
import polars as pl

from eigenflow.maths.blocks import Array, sample_positions
from eigenflow.table import Block, Table


def target_values(table: Table, block: Block) -> Array:
    """The value, or the class's position in `table.classes`; NaN where it is unknown."""
    assert table.target
    column = table.read_labels(block, [table.target]).to_series()
    if table.classes:
        column = column.replace_strict(table.classes, range(len(table.classes)), default=None)
    return column.cast(pl.Float64).to_numpy()


def target_sample(table: Table, size: int) -> tuple[Array, Array, int]:
    """Positions and values for a seeded sample of the rows with a target, and their full count."""
    counts = [int(np.sum(~np.isnan(target_values(table, block)))) for block in table.blocks]
    chosen, positions, values = sample_positions(sum(counts), size), [], []
    for block, count, end in zip(table.blocks, counts, np.cumsum(counts), strict=True):
        if len(own := chosen[(chosen >= end - count) & (chosen < end)] - (end - count)):
            target = target_values(table, block)
            rows = np.flatnonzero(~np.isnan(target))[own]
            positions.append(block.first_row + rows)
            values.append(target[rows])
    return np.concatenate(positions), np.concatenate(values), sum(counts)
