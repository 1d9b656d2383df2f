"""CSV, TSV and space-separated text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenflow.base import limits
from eigenflow.reading.grid import grid_cells
from eigenflow.reading.layout import SAMPLE_ROWS, find_layout, is_number
from eigenflow.reading.raw import Cells, LineError, RawTable, Request, end_to_end
from eigenflow.reading.streams import record_blocks
from eigenflow.settings.keys import Read

SPACES = "whitespace"
SEPARATORS = ["\t", ";", "|", ","]  # in a tie the comma loses, as it may be a decimal mark
SAMPLE_BYTES = 2 << 20
TYPED_COLUMNS = 3000  # past this, polars' cost per column outweighs its faster parsing
_TOKEN = re.compile(rb'(?:"[^"]*")+|\S+')
_END = "\x1e"

csv.field_size_limit(2**31 - 1)


def _tabbed(block: bytes) -> bytes:
    """Runs of spaces as single tabs."""
    if b'"' in block:
        return b"\n".join(b"\t".join(_TOKEN.findall(line)) for line in block.split(b"\n"))
    codes = np.frombuffer(block.replace(b" ", b"\t"), np.uint8)
    is_tab = codes == ord("\t")
    after_gap = np.append(True, is_tab[:-1] | (codes[:-1] == ord("\n")))
    codes = codes[~(is_tab & after_gap)]
    trailing = np.append((codes[:-1] == ord("\t")) & (codes[1:] == ord("\n")), False)
    return codes[~trailing].tobytes() if trailing.any() else codes.tobytes()


def _records(block: bytes, separator: str) -> Iterator[tuple[list[str], int]]:
    """Each record with the line that it ends on."""
    lines = io.StringIO(block.decode(), newline="\n")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((row, reader.line_num) for row in reader)


def _find_separator(sample: bytes) -> str:
    """The one that cuts the most rows into the same number of cells, and those into numbers."""

    def merit(separator: str) -> float:
        text, mark = (_tabbed(sample), "\t") if separator == SPACES else (sample, separator)
        rows = [row for row, _ in _records(text, mark) if row]
        lower = rows[len(rows) // 2 :] or [[""]]
        usual = Counter(map(len, lower)).most_common(1)[0][0]
        if usual == 1:
            return 0
        # A header may be one cell short (R) or long (a trailing separator), but is never uncut.
        even = sum(
            1 if n == usual else 0.9 for n in map(len, rows) if n > 1 and abs(n - usual) <= 1
        )
        cells = [cell.strip() for row in lower[:20] for cell in row[:50] if cell.strip()]
        numbers = sum(map(is_number, cells)) / max(len(cells), 1)
        return even / len(rows) + numbers / 2

    merits = {s: merit(s) for s in SEPARATORS if s.encode() in sample}
    best = max(merits, key=merits.__getitem__, default=",")
    # Spaces also pad cells and part words, so they need a clear lead. Over commas that stand
    # only between digits, and so may be decimal marks, any lead will do.
    only_decimal = best == "," and not re.search(rb"[^\d],|,[^\d]", sample)
    lead = merit(SPACES) - merits.get(best, 0) if b" " in sample else 0
    return SPACES if lead > (0 if only_decimal else 0.5) else best


@dataclass(frozen=True)
class _Parser:
    separator: str
    spaces: bool
    width: int
    cells_per_row: int

    def __call__(self, block: bytes, request: Request) -> Cells:
        block = _tabbed(block) if self.spaces else block
        quick = request.known and self.width <= TYPED_COLUMNS
        return (quick and self._typed(block, request)) or self._as_text(block)

    def _typed(self, block: bytes, request: Request) -> Cells | None:
        """The quick way, for a tidy block. None if anything needs a closer look."""
        comma, quoted = request.decimal == ",", b'"' in block
        if comma and self.separator == ",":
            return None
        numeric = [j for j in range(self.width) if j not in request.as_text]
        schema: dict[str, Any] = dict.fromkeys(map(str, range(self.cells_per_row)), pl.String)
        schema.update(dict.fromkeys(map(str, numeric), pl.Float64))
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                separator=self.separator,
                schema=schema,
                quote_char='"' if quoted else None,
                decimal_comma=comma,
                null_values={str(j): "NA" for j in numeric} if b"N" in block else None,
            )
        except pl.exceptions.PolarsError:
            return None
        columns, textual = frame.get_columns(), sorted(request.as_text)
        text = end_to_end([columns[j] for j in textual])

        def outside_text(mark: str) -> int:
            return block.count(mark.encode()) - int(
                text.str.count_matches(mark, literal=True).sum()
            )

        if columns[-1].has_nulls():  # polars pads short and empty rows without saying so
            if outside_text(self.separator) != frame.height * (self.cells_per_row - 1):
                return None
            if frame.select(pl.all_horizontal(pl.all().is_null()).any()).item():
                return None
        if any(extra.count() for extra in columns[self.width :]):
            return None
        if quoted and (frame.height != block.count(b"\n") or text.str.starts_with('"').any()):
            return None
        if (comma or request.decimal is None and self.separator == ";") and outside_text("."):
            return None
        numbers = pl.DataFrame([columns[j] for j in numeric]).to_numpy()
        numbers = numbers.reshape(frame.height, len(numeric))
        return Cells(numeric, numbers, textual, text, np.arange(frame.height) + 1, frame.height)

    def _as_text(self, block: bytes) -> Cells:
        line_count = block.count(b"\n")
        if b'"' not in block:
            rows = pl.Series(block.decode().split("\n")).str.split(self.separator)
            flat, lengths = rows.explode(), rows.list.len().to_numpy().astype(int)
            return grid_cells(flat, lengths, np.arange(len(rows)) + 1, line_count, self.width)
        *records, last = _records(block + _END.encode(), self.separator)
        lines = np.array([0, *(end for _, end in records)]) + 1
        if last[0] != [_END]:
            raise LineError(int(lines[-1]), 'a quote (") is never closed. Close it or remove it.')
        flat = pl.Series([cell for row, _ in records for cell in row], dtype=pl.String)
        lengths = np.array([len(row) for row, _ in records], int)
        return grid_cells(flat, lengths, lines[:-1], line_count, self.width)


def _after_lines(block: bytes, count: int) -> bytes:
    return b"".join(block.split(b"\n", count)[count:])


def _quoted_codes(body: bytes, separator: str, names: list[str]) -> frozenset[int]:
    """Columns of quoted whole numbers beside unquoted numbers, which is how R writes a factor."""
    if b'"' not in body or not re.search(rb"\d", re.sub(rb'"[^"]*"', b"", body)):
        return frozenset()
    marked = re.sub(rb'"(\d+)"', _END.encode() + rb"\1", body)
    rows = [row for row, _ in _records(marked, separator) if len(row) >= len(names)]
    columns = [[row[j] for row in rows if row[j] not in ("", "NA")] for j in range(len(names))]
    quoted = (j for j, cells in enumerate(columns) if cells and all(c[0] == _END for c in cells))
    return frozenset(j for j in quoted if names[j])


def read_delimited(path: Path, read: Read) -> RawTable:
    blocks = record_blocks(path, read.encoding)
    skipped = read.skip_rows or 0
    head = _after_lines(next(blocks, b""), skipped)
    sample = b""
    for number, line in enumerate(islice(io.BytesIO(head), SAMPLE_ROWS)):
        if len(sample) > SAMPLE_BYTES and number > 3:
            break
        sample += line
    separator = read.separator or _find_separator(sample)
    spaces = separator in (SPACES, " ")
    if spaces:
        sample, separator = _tabbed(sample), "\t"
    records = list(_records(sample, separator))
    layout = find_layout([[cell.strip() for cell in row] for row, _ in records], read)
    header_lines = records[layout.rows_before - 1][1] if layout.rows_before else 0
    parser = _Parser(separator, spaces, len(layout.names), layout.cells_per_row)
    rows = None
    if parser.width > limits.SMALLER_SIDE:  # counting lines is far quicker than parsing them
        rows = sum(c.count(b"\n") for c in record_blocks(path, read.encoding)) - header_lines
    return RawTable(
        layout.names,
        (partial(parser, block) for block in chain([_after_lines(head, header_lines)], blocks)),
        lines_before=skipped + header_lines,
        rows=rows,
        codes=_quoted_codes(_after_lines(sample, header_lines), separator, layout.names),
        comma_usual=separator == ";",
        notes=layout.notes,
    )
