"""Refusing what is not data, though it reads as numbers."""

import re

import numpy as np

from eigenflow.base.errors import EigenflowError
from eigenflow.maths.moments import Moments
from eigenflow.tables.table import Table


def check_no_total_row(name: str, table: Table, moments: Moments) -> None:
    """A spreadsheet's line of totals would pass for one huge sample, and take over PC1."""
    last = table.blocks[-1].values(slice(-1, None))[0]
    summed = (last != 0) & np.isclose(2 * last, moments.mean * moments.counts, rtol=1e-4, atol=0)
    adds_up = table.rows > 5 and summed.sum() >= max(2, len(last) / 2)
    for block in {block.file: block for block in table.blocks}.values():  # each file's last
        cells = [column[-1] for column in table.labels_of(block).values()][:2]
        named = [cell for cell in cells if re.fullmatch("(grand )?total|sum", str(cell).lower())]
        if named or (adds_up and block is table.blocks[-1]):
            raise EigenflowError(
                f"{name}: The last row, '{[*named, *cells][0]}', looks like the sum of all the "
                "others. Remove it, or leave it out with `where`. If it is a sample, move it from "
                "the end."
            )
