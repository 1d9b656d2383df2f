"""Row weights: refusing bad ones, and bringing the rest to a size that can be squared."""

from dataclasses import replace

import numpy as np

from eigenflow.base.errors import EigenflowError, counted
from eigenflow.cleaning.parsed import ParsedBlock
from eigenflow.maths.blocks import Array
from eigenflow.tables.stores import Store, numbers_of
from eigenflow.tables.table import Table


def check_weights(block: ParsedBlock, name: str, weights: Array, positions: Array) -> None:
    """Refuse a weight that is missing, negative or infinite."""
    is_faulty = ~(weights >= 0) | np.isinf(weights)
    if is_faulty.any():
        row = is_faulty.argmax()
        problem = "missing" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise EigenflowError(
            f"{block.place(positions[row])}: The weight '{name}' is {problem}, and must be a "
            "number from 0 up, not negative or missing. Correct it, or leave the row out with "
            "`where`. A weight of 0 scores a row without fitting it."
        )


def with_relative_weights(name: str, table: Table, store: Store) -> Table:
    """The table with its weights divided by the largest."""
    weights = table.weights()
    if weights is None:
        return table
    if (count := int(np.count_nonzero(weights))) < 2:
        raise EigenflowError(
            f"{name} has {counted(count, 'row')} with a weight above zero, and needs at least 2."
        )
    largest, blocks = float(weights.max()), []
    for block in table.blocks:
        assert block.weights is not None
        relative = numbers_of(block.weights).astype(float) / largest
        stored = store.keep_numbers(f"relative-{block.first_row}", relative)
        blocks.append(replace(block, weights=stored))
    return replace(table, blocks=blocks)
