"""`difference: true`: each row's change from the one before it in time."""

from dataclasses import replace

import numpy as np

from eigenflow.base.errors import EigenflowError
from eigenflow.tables.stores import Store, columns_of, numbers_of
from eigenflow.tables.table import Block, Table
from eigenflow.tables.timeline import Timeline


def differenced(file: str, table: Table, timeline: Timeline, store: Store) -> Table:
    """The changes, in the table's own order. The first row of each series has none."""
    if table.is_sparse:
        raise EigenflowError(f"{file} is sparse, and its changes are not. Leave out `difference`.")
    previous = np.full(table.rows, -1)
    later, earlier = timeline.steps(table.rows)
    previous[later] = earlier
    blocks, first_row = list[Block](), 0
    levels, changes = np.zeros((2, len(table.columns)))
    for block in table.blocks:
        own = previous[block.first_row : block.first_row + block.rows]
        if not len(kept := np.flatnonzero(own >= 0)):
            continue
        values, key = block.values(kept).astype(float), f"changes-{block.first_row}"
        change = values - table.take(own[kept])
        levels = np.fmax(levels, np.fmax.reduce(np.abs(values)))
        changes = np.fmax(changes, np.fmax.reduce(np.abs(change)))
        labels = columns_of(block.labels, [table.id, *table.labels]).values()
        weights, positions = (
            None if part is None else store.keep_numbers(f"{key}-{n}", numbers_of(part, kept))
            for n, part in enumerate([block.weights, block.positions])
        )
        numbers = store.keep_numbers(key, change)
        text = store.keep_columns(key, (c[kept] for c in labels))
        blocks.append(
            Block(len(kept), first_row, numbers, text, block.file, None, weights, positions)
        )
        first_row += len(kept)
    if not blocks:
        raise EigenflowError(f"No row of {file} follows another in time, so there is no change.")
    # A change has the rounding error of the levels that it was taken from.
    errors = table.precision * np.maximum(levels / np.where(changes > 0, changes, 1), 1)
    precisions = dict(zip(table.columns, errors.tolist(), strict=True))
    return replace(table, blocks=blocks, bases={}, precisions=precisions)
