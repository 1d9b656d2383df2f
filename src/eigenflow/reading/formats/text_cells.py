"""Cutting a block of delimited text into cells."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from eigenflow.maths.blocks import slices
from eigenflow.reading.formats.grid import grid_cells
from eigenflow.reading.layout.looks import is_number
from eigenflow.reading.raw import Cells, LineError, Request, end_to_end

TYPED_COLUMNS = 3000  # past this, polars' cost per column outweighs its faster parsing
_TOKEN = re.compile(rb'(?:"[^"]*")+|\S+')
_POINT = (ord(".") - ord("0")) % 256
CACHE_BYTES = 1 << 17
END_MARK = "\x1e"

csv.field_size_limit(2**31 - 1)


def tabbed(block: bytes) -> bytes:
    """The block with each run of spaces between cells as a single tab."""
    if b'"' in block:
        return b"\n".join(b"\t".join(_TOKEN.findall(line)) for line in block.split(b"\n"))
    codes = np.frombuffer(block.replace(b" ", b"\t"), np.uint8)
    is_tab = codes == ord("\t")
    after_gap = np.append(True, is_tab[:-1] | (codes[:-1] == ord("\n")))
    codes = codes[~(is_tab & after_gap)]
    trailing = np.append((codes[:-1] == ord("\t")) & (codes[1:] == ord("\n")), False)
    return codes[~trailing].tobytes() if trailing.any() else codes.tobytes()


def records_of(block: bytes, separator: str) -> Iterator[tuple[list[str], int]]:
    """Each record with the line that it ends on."""
    lines = io.StringIO(block.decode(), newline="\n")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((row, reader.line_num) for row in reader)


def _count(block: bytes, character: str) -> int:
    """How often the character occurs in the block.

    This is several times quicker than `bytes.count`, and other threads can run meanwhile.
    """
    codes = np.frombuffer(block, np.uint8)
    parts = slices(len(codes), CACHE_BYTES * 4)
    return sum(int(np.count_nonzero(codes[part] == ord(character))) for part in parts)


def _leading_zeros(block: bytes, separator: str) -> int:
    """How often a cell or a word starts with a zero and another digit."""
    codes, count = np.frombuffer(block, np.uint8), int(bool(re.match(rb"0\d", block)))
    starts = np.frombuffer(f'\n "{separator}'.encode(), np.uint8)
    for start in range(0, len(codes), CACHE_BYTES):
        part = codes[start : start + CACHE_BYTES + 2] - np.uint8(ord("0"))
        found = np.flatnonzero(
            (part[1:-1] == 0) & (part[2:] < 10) & (part[:-2] > 9) & (part[:-2] != _POINT)
        )
        count += int(np.isin(codes[start + found], starts).sum()) if len(found) else 0
    return count


@dataclass(frozen=True)
class BlockParser:
    separator: str
    spaces: bool
    width: int
    cells_per_row: int

    def __call__(self, block: bytes, request: Request) -> Cells:
        block = tabbed(block) if self.spaces else block
        quick = request.known and self.width <= TYPED_COLUMNS
        cells = (quick and self._typed(block, request)) or self._as_text(block)
        marks = ".," if b'"' in block else ".,".replace(self.separator, "")
        return replace(cells, marks="".join(mark for mark in marks if mark.encode() in block))

    def _typed(self, block: bytes, request: Request) -> Cells | None:
        """A tidy block's cells, parsed the quick way. None if anything needs a closer look."""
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
            return _count(block, mark) - int(text.str.count_matches(mark, literal=True).sum())

        if columns[-1].has_nulls():  # polars pads short and empty rows without saying so
            if outside_text(self.separator) != frame.height * (self.cells_per_row - 1):
                return None
            if frame.select(pl.all_horizontal(pl.all().is_null()).any()).item():
                return None
        if any(extra.count() for extra in columns[self.width :]):
            return None
        if quoted and (frame.height != _count(block, "\n") or text.str.starts_with('"').any()):
            return None
        if comma and outside_text("."):
            return None
        numbers = pl.DataFrame([columns[j] for j in numeric]).to_numpy()
        numbers = numbers.reshape(frame.height, len(numeric))
        has_whole = np.any(np.all(~(numbers[:20] > np.floor(numbers[:20])), axis=0))
        if has_whole and (padded := _leading_zeros(block, self.separator)):
            in_text = text.str.count_matches(rf'(^|[\n "{re.escape(self.separator)}])0[0-9]').sum()
            if padded > in_text:  # a code such as 007, which would pass for a number
                return None
        return Cells(numeric, numbers, textual, text, np.arange(frame.height) + 1, frame.height)

    def _as_text(self, block: bytes) -> Cells:
        line_count, tabs = _count(block, "\n"), self.separator == "\t"
        if b'"' not in block:
            rows = pl.Series(block.decode().split("\n")).str.split(self.separator)
            flat, lengths = rows.explode(), rows.list.len().to_numpy().astype(int)
            return grid_cells(flat, lengths, np.arange(len(rows)) + 1, line_count, self.width, tabs)
        *records, last = records_of(block + END_MARK.encode(), self.separator)
        lines = np.array([0, *(end for _, end in records)]) + 1
        if last[0] != [END_MARK]:
            raise LineError(int(lines[-1]), 'a quote (") is never closed. Close it or remove it.')
        for i in np.flatnonzero(np.diff(lines) > 1).tolist():
            if any(map(self._swallows_rows, records[i][0])):
                raise LineError(
                    int(lines[i]),
                    f'a quote (") opens a cell that runs over {lines[i + 1] - lines[i]:,} lines, '
                    "and swallows the rows between. Replace both quotes by the "
                    "values that they stand for.",
                )
        flat = pl.Series([cell for row, _ in records for cell in row], dtype=pl.String)
        lengths = np.array([len(row) for row, _ in records], int)
        return grid_cells(flat, lengths, lines[:-1], line_count, self.width, tabs)

    def _swallows_rows(self, cell: str) -> bool:
        pieces = re.split(rf"[\n{re.escape(self.separator)}]", cell)
        breaks, per_row = cell.count("\n"), self.cells_per_row - 1
        is_like_rows = cell.count(self.separator) >= per_row * max(breaks - 1, 1)
        return bool(breaks and is_like_rows and sum(map(is_number, pieces)) >= breaks)
