"""Columns of whole numbers that only number the rows."""

from collections.abc import Iterator

import numpy as np

from eigenflow.cleaning.parsed import ParsedTable
from eigenflow.maths.blocks import Array

FEWEST_ROWS = 12  # fewer could be doses or grades


def _values(parsed: ParsedTable, name: str) -> Iterator[Array]:
    for block in parsed.blocks:
        text = block.text(name) if name in block.file.textual else {}
        yield block.matrix([name], text, {})[:, 0].astype(float)


def counts_rows(parsed: ParsedTable, name: str) -> bool:
    """Whether a column counts the rows from 0 or 1, through all the files or afresh in each."""
    start, expected = None, 0.0
    for block, values in zip(parsed.blocks, _values(parsed, name), strict=True):
        start = values[0] if start is None else start
        if block.stored.first_row == 0 and values[0] == start:
            expected = start
        if start not in (0, 1) or not np.array_equal(values, expected + np.arange(len(values))):
            return False
        expected += len(values)
    return True


def rises(parsed: ParsedTable, name: str) -> bool:
    """Whether a column strictly increases, over enough rows to tell."""
    last = -np.inf
    for values in _values(parsed, name):
        if not np.all(np.diff(values, prepend=last) > 0):
            return False
        last = values[-1]
    return parsed.rows >= FEWEST_ROWS


def counters_by_value(parsed: ParsedTable) -> list[str]:
    """The numeric columns whose values only count the rows.

    The first file's mean and variance rule out nearly every column at no cost.
    """
    first = parsed.files[0]
    if parsed.rows < FEWEST_ROWS:
        return []
    n, moments = first.rows, first.moments
    fits = np.isclose(moments.variance, n * (n + 1) / 12 if n > 1 else 0)
    fits &= np.isclose(np.abs(moments.mean - n / 2), 0.5)
    names = (first.numeric[j] for j in np.flatnonzero(fits))
    return [name for name in names if name in parsed.columns and counts_rows(parsed, name)]
