"""Excel and OpenDocument workbooks."""

import re
import zipfile
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, listing, suggestion
from eigenflow.reading.grid import grid_cells
from eigenflow.reading.layout import SAMPLE_ROWS, find_layout
from eigenflow.reading.raw import Cells, RawTable, Request, block_rows
from eigenflow.settings.keys import Read

_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def _check_size(path: Path) -> None:
    """A sheet is loaded whole, empty cells included, so both sizes are checked beforehand."""
    if not zipfile.is_zipfile(path):
        return
    remedy = "Delete stray cells far from the table, or save the sheet as CSV."
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > limits.WORKBOOK_BYTES:
            raise EigenflowError(
                f"The workbook unpacks to {unpacked:,} bytes, and the limit is "
                f"{limits.WORKBOOK_BYTES:,}. {remedy}"
            )
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            with archive.open(name) as sheet:
                corner = _LAST_CELL.search(sheet.read(4096))
            if corner:
                columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(corner[1])))
                if columns * int(corner[2]) > limits.WORKBOOK_CELLS:
                    raise EigenflowError(
                        f"A sheet reaches cell {corner[1].decode()}{int(corner[2])}, and the limit "
                        f"is {limits.WORKBOOK_CELLS:,} cells. {remedy}"
                    )


def _choose_sheet(book: CalamineWorkbook, wanted: str | int | None) -> Any:
    names = book.sheet_names
    if wanted is not None:
        if str(wanted) in names:
            return book.get_sheet_by_name(str(wanted), load_merged_cells=False)
        if isinstance(wanted, int) and 1 <= wanted <= len(names):
            return book.get_sheet_by_index(wanted - 1, load_merged_cells=False)
        raise EigenflowError(f"There is no sheet '{wanted}'. {suggestion(str(wanted), names)}")
    sheets = [
        book.get_sheet_by_name(sheet.name, load_merged_cells=False)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    tables = [sheet for sheet in sheets if sheet.height > 2 and sheet.width > 1]
    if len(tables) > 1:
        raise EigenflowError(
            f"Several sheets hold a table: {listing([sheet.name for sheet in tables])}. Choose one "
            f"with `read: {{sheet: {tables[0].name}}}` (on the command line, --sheet)."
        )
    return max(tables or sheets, key=lambda sheet: sheet.height * sheet.width)


def _text(cell: object, decimal: str | None = None) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal or ".")
    return str(cell).strip()


def _cells(rows: list[list[object]], width: int, request: Request) -> Cells:
    flat = pl.Series(
        [_text(cell, request.decimal) for row in rows for cell in row], dtype=pl.String
    )
    lengths = np.array([len(row) for row in rows], int)
    return grid_cells(flat, lengths, np.arange(len(rows)) + 1, len(rows), width)


def read_workbook(path: Path, read: Read) -> RawTable:
    _check_size(path)
    try:
        book = CalamineWorkbook.from_path(path)
        sheet = _choose_sheet(book, read.sheet)
    except CalamineError as error:
        raise EigenflowError(f"This is not a readable workbook ({error}). Save it again.") from None
    skipped = read.skip_rows or 0
    rows = islice(sheet.iter_rows() if sheet.height else [], skipped, None)
    sample = list(islice(rows, SAMPLE_ROWS))
    layout = find_layout([[_text(cell) for cell in row] for row in sample], read)
    body, width = chain(sample[layout.rows_before :], rows), len(layout.names)
    batches = iter(lambda: list(islice(body, block_rows(4 * width))), [])
    has_fractions = any(isinstance(cell, float) and cell % 1 for row in sample for cell in row)
    notes = [f"Read the sheet '{sheet.name}'."] if len(book.sheet_names) > 1 else []
    return RawTable(
        layout.names,
        (partial(_cells, batch, width) for batch in batches),
        lines_before=skipped + layout.rows_before,
        decimal="." if has_fractions else None,
        notes=notes + layout.notes,
    )
