"""Ordering the rows by their content, and finding those that repeat."""

from dataclasses import replace

import numpy as np

from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.hashing import row_keys
from eigenflow.tables.table import Table

FIRST_COLUMNS = 8  # enough to tell apart the rows of most tables
PARTS = 4


def _keys(table: Table, columns: Array | slice) -> Array:
    return np.concatenate(
        [*ordered_map(lambda b: row_keys(b.matrix(columns=columns)), table.blocks)]
    )


def _repeats(keys: Array) -> int:
    return int(np.sum(np.diff(np.sort(keys)) == 0))


def _are_copies(table: Table, repeats: int) -> bool:
    """Whether chance would not explain so many repeats.

    Rows that are equal by chance come with others that are nearly equal, and so become equal once
    a quarter of the columns is ignored. Rows that were pasted in twice do not.
    """
    owners = table.owners
    if repeats < 2 or owners[-1] < 2:
        return False
    ignoring = (np.flatnonzero(owners % PARTS != part) for part in range(PARTS))
    few = min(repeats, table.rows - repeats) / 5
    return all(_repeats(_keys(table, columns)) - repeats < few for columns in ignoring)


def in_content_order(table: Table) -> tuple[Table, int]:
    """The table with its `order` and any `copies`, and how many rows repeat an earlier one."""
    keys = _keys(table, slice(FIRST_COLUMNS))
    order = np.argsort(keys)
    if np.diff(keys[order]).all():
        return replace(table, order=order), 0
    keys, weights = _keys(table, slice(None)), table.weights()
    # Equal rows may still differ in these.
    ties = [] if weights is None else [weights]
    if table.target:
        ties += [table.label(table.target).hash(0).to_numpy()]
    repeats = _repeats(keys)
    copies = keys if _are_copies(table, repeats) else None
    return replace(table, order=np.lexsort([*ties, keys]), copies=copies), repeats
