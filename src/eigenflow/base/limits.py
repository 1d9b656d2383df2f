"""Sizes past which a table is refused before it can exhaust memory."""

from eigenflow.base.errors import EigenflowError

SMALLER_SIDE = 20_000
CELLS_IN_MEMORY = 500_000_000
WORKBOOK_BYTES = 1_000_000_000
WORKBOOK_CELLS = 50_000_000
TARGET_CLASSES = 1_000
CATEGORY_VALUES = 200


def check_shape(rows: int, columns: int) -> None:
    if min(rows, columns) > SMALLER_SIDE:
        raise EigenflowError(
            f"The table has at least {rows:,} rows and {columns:,} columns, and the limit for "
            f"the smaller of the two is {SMALLER_SIDE:,}. Use fewer columns or a sample of rows."
        )
    if columns > rows:
        check_cells(rows, columns, "A table with more columns than rows")


def check_cells(rows: int, columns: int, kind: str) -> None:
    if rows * columns > CELLS_IN_MEMORY:
        raise EigenflowError(
            f"{kind} is held in memory, and its limit is {CELLS_IN_MEMORY:,} cells. This one "
            f"has at least {rows:,} rows and {columns:,} columns. Use a part of the data."
        )
