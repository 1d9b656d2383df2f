"""Rows of text cells, from a text file or a sheet, checked and turned into columns."""

import numpy as np
import polars as pl

from eigenflow.base.errors import counted
from eigenflow.maths.blocks import Array
from eigenflow.reading.raw import Cells, LineError, trimmed


def _without_doubled(flat: pl.Series, lengths: Array, width: int) -> tuple[pl.Series, Array]:
    """The cells and the rows' lengths, without the empty cells of doubled tabs.

    A row that is too long, but has just enough filled cells, loses its empty ones.
    """
    rows, is_filled = np.repeat(np.arange(len(lengths)), lengths), flat.is_not_null().to_numpy()
    is_doubled = (lengths > width) & (np.bincount(rows, is_filled, len(lengths)) == width)
    return flat.filter(is_filled | ~is_doubled[rows]), np.where(is_doubled, width, lengths)


def grid_cells(
    flat: pl.Series,
    lengths: Array,
    lines: Array,
    line_count: int,
    width: int,
    tabs: bool = False,
    is_typed: Array | None = None,
) -> Cells:
    """Check rows of text cells against the table's width, and turn them into columns.

    `flat` holds the cells row after row. Rows with nothing in them are skipped.
    """
    flat = trimmed(flat)
    if tabs and lengths.max(initial=0) > width:
        flat, lengths = _without_doubled(flat, lengths, width)
    ends = np.cumsum(lengths)
    starts = ends - lengths
    filled_before = np.concatenate([[0], np.cumsum(flat.is_not_null().to_numpy(), dtype=np.int32)])
    used = filled_before[ends] > filled_before[starts]
    overflows = filled_before[ends] > filled_before[np.minimum(starts + width, ends)]
    ragged = np.flatnonzero(used & ((lengths < width) | overflows))
    if len(ragged):
        row = ragged[0]
        raise LineError(
            int(lines[row]),
            f"this row, which starts with '{flat[int(starts[row])] or ''}', has "
            f"{counted(int(lengths[row]), 'cell')} but the table has {counted(width, 'column')}. "
            "Correct or remove the row, and put quotes around text that contains the separator. "
            "If the header was misjudged, set `read: {skip_rows: N}` or `read: {separator: ...}`.",
        )
    by_column = (np.arange(width)[:, None] + starts[used]).ravel()
    no_numbers = np.empty((int(used.sum()), 0))
    return Cells(
        [],
        no_numbers,
        list(range(width)),
        flat.gather(by_column),
        lines[used],
        line_count,
        empty_lines=int(np.sum(~used[:line_count])),
        is_typed=None if is_typed is None else is_typed[by_column],
    )
