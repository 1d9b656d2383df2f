"""Sizes at which the method changes, or past which a table is refused before it exhausts memory."""

from eigenflow.base.errors import EigenflowError

# Of the smaller of rows and columns.
FULL_SPECTRUM_SIDE = (
    2000  # past this, only the leading components are found unless more are asked for
)
MATRIX_SIDE = 10_000  # past this, the rank and the dependencies are not computed
SMALLER_SIDE = 20_000  # past this, the whole spectrum is refused
SPARSE_MATRIX_WORK = 1e12  # rows times columns times that side, for a sparse table's rank

IN_MEMORY_BYTES = 1_000_000_000  # of files; larger ones are parsed to the disk

COLUMNS = 2_000_000
SPARSE_ROWS = 100_000_000
DENSE_CELLS = 4_000_000  # a sparse table of up to this size is simply made dense
CELLS_IN_MEMORY = 500_000_000
WORKBOOK_BYTES = 1_000_000_000
WORKBOOK_CELLS = 50_000_000
TARGET_CLASSES = 1_000
CATEGORY_VALUES = 200
ADJUSTED_TERMS = 1_000


def check_width(columns: int) -> None:
    if columns > COLUMNS:
        raise EigenflowError(
            f"The table has {columns:,} columns, and the limit is {COLUMNS:,}. Use fewer."
        )


def check_cells(rows: int, columns: int, kind: str) -> None:
    if rows * columns > CELLS_IN_MEMORY:
        raise EigenflowError(
            f"{kind} is held in memory, and its limit is {CELLS_IN_MEMORY:,} cells. This one "
            f"has at least {rows:,} rows and {columns:,} columns. Use a part of the data."
        )
