"""Excel and OpenDocument workbooks."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from eigenflow.base.errors import EigenflowError, counted, listing, suggestion
from eigenflow.reading.formats.grid import grid_cells
from eigenflow.reading.formats.sheet_xml import check_size, facts_of
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.layout.finding import SAMPLE_ROWS, find_layout, repeats_note
from eigenflow.reading.layout.margins import is_remark, skipped_note
from eigenflow.reading.raw import Cells, RawTable, Request, block_rows

UNSAVED = "a formula with no saved value"
Row = list[Any]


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


def _texts(row: Row) -> list[str]:
    return [repr(c).removesuffix(".0") if isinstance(c, float) else str(c).strip() for c in row]


def _cells(rows: list[Row], width: int, _: Request) -> Cells:
    cells = np.fromiter(chain.from_iterable(rows), object)
    is_typed = np.fromiter(map(float.__instancecheck__, cells), bool, len(cells))
    numbers = pl.Series(cells[is_typed].astype(float)).cast(pl.String).str.strip_suffix(".0")
    others = pl.Series(list(map(str, cells[~is_typed])), dtype=pl.String)
    places = np.where(is_typed, np.cumsum(is_typed), len(numbers) + np.cumsum(~is_typed)) - 1
    flat = pl.concat([numbers, others]).gather(places)
    lengths, lines = np.array([len(row) for row in rows], int), np.arange(len(rows)) + 1
    return grid_cells(flat, lengths, lines, len(rows), width, is_typed=is_typed)


def _completed(
    rows: Iterator[Row],
    first: int,
    sheet: Any,
    unsaved: list[tuple[int, int]],
    merged: list[Any],
    across: bool,
) -> Iterator[Row]:
    """The rows from number `first` on, with each merged cell's value in all of its rows."""
    left = sheet.start[1]
    changes: dict[int, list[tuple[int, object]]] = {}
    for number, column in unsaved:
        changes.setdefault(number, []).append((column - left, UNSAVED))
    merges: dict[int, list[tuple[int, int, int]]] = {}
    for (top, start), (bottom, end) in merged:
        merges.setdefault(top, []).append((min(bottom, sheet.end[0]), start - left, end - left))
    for number, row in enumerate(rows, first):
        for bottom, start, end in merges.get(number, []):
            columns = range(start, end + 1 if across and start else start + 1)
            for below in range(number, bottom + 1) if 0 <= start < len(row) else ():
                changes.setdefault(below, []).extend((j, row[start]) for j in columns)
        for column, value in changes.pop(number, []):
            if 0 <= column < len(row):
                row[column] = value
        yield row


def _table_rows(
    rows: Iterator[Row], width: int, header: list[Row], notes: list[str]
) -> Iterator[Row]:
    """The rows without repeats of the header, and without the remarks below the last one."""
    held, repeats, follows_names = list[Row](), 0, False
    for row in rows:
        is_names = row in header[:1]
        repeats += is_names
        if follows_names := is_names or (follows_names and row in header):
            row = [""] * len(row)
        held.append(row)
        if float in map(type, row[1:]) or not is_remark(_texts(row), width):
            yield from held
            held.clear()
    notes += repeats_note(repeats) + skipped_note(list(map(_texts, held)), "below")


def read_workbook(path: Path, how: Instructions) -> RawTable:
    check_size(path)
    try:
        book = CalamineWorkbook.from_path(path)
        with ThreadPoolExecutor(1) as pool:  # the first sheet is nearly always the one
            first_facts = pool.submit(facts_of, path, book.sheet_names[0])
            sheet = _choose_sheet(book, how.read.sheet)
        is_first = sheet.name == book.sheet_names[0]
        facts = first_facts.result() if is_first else facts_of(path, sheet.name)
        if facts.has_merges:
            sheet = book.get_sheet_by_name(sheet.name, load_merged_cells=True)
    except CalamineError as error:
        raise EigenflowError(
            f"This is not a readable workbook ({error}). Save it again, or, if it is text under a "
            "workbook's name, set `read: {format: text}`."
        ) from None
    merged = (sheet.merged_cell_ranges or []) if facts.has_merges else facts.merges
    skipped = how.read.skip_rows or 0
    rows = islice(sheet.iter_rows() if sheet.height else [], skipped, None)
    sample = list(islice(rows, SAMPLE_ROWS))
    layout = find_layout(list(map(_texts, sample)), how)
    notes = [f"Read the sheet '{sheet.name}'."] if len(book.sheet_names) > 1 else []
    notes += layout.notes
    if facts.hidden_rows:
        notes.append(
            f"The sheet has {counted(facts.hidden_rows, 'hidden row')}, read like the rest."
        )
    if facts.unsaved:
        notes.append(
            f"The sheet has {counted(len(facts.unsaved), 'formula')} with no saved value, read as "
            "text. To get the values, open the workbook in a spreadsheet program and save it."
        )
    if merged:
        notes.append("A merged cell's value counts for each of its rows.")
    before, width = skipped + layout.rows_before, len(layout.names)
    body: Iterator[Row] = chain(sample[layout.rows_before :], rows)
    body = _completed(body, before, sheet, facts.unsaved, merged, how.transpose)
    body = _table_rows(body, width, [sample[i] for i in layout.repeatable], notes)
    batches = iter(lambda: list(islice(body, block_rows(4 * width))), [])
    return RawTable(
        layout.names,
        (partial(_cells, batch, width) for batch in batches),
        lines_before=before,
        descriptions=layout.descriptions,
        notes=notes,
    )
