"""One input file, parsed once into stored blocks, with a profile of every column."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from eigenflow.base import limits, progress
from eigenflow.base.errors import EigenflowError, counted, listing
from eigenflow.base.names import is_id_name, may_number_rows, respelled, unused_name
from eigenflow.maths.blocks import ordered_map
from eigenflow.maths.moments import Moments, column_moments
from eigenflow.reading.conversion import Conversion, Converted
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.numbers import Style
from eigenflow.reading.profiles import TextProfile
from eigenflow.reading.raw import Cells, LineError, RawBlock, RawTable, Request
from eigenflow.reading.transposition import transposed
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Block

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1")
FIRST_COLUMNS = 50  # a case number comes early; later, such a name is a gene's or a lipid's
COUNTER_NAMES = {"index", "level_0", "row", "#"}


@dataclass
class ParsedFile:
    name: str
    columns: list[str]
    numeric: list[str]  # the columns of each block's numbers
    textual: list[str]  # and of its labels
    moments: Moments  # of the numeric ones
    blocks: list[Block] = field(default_factory=list)
    unnamed_index: list[str] = field(default_factory=list)
    declared_id: str | None = None  # by the format itself
    declared_labels: list[str] = field(default_factory=list)
    single_precision: list[str] = field(default_factory=list)
    bases: dict[str, int] = field(default_factory=dict)
    style: Style = Style()
    profiles: dict[str, TextProfile] = field(default_factory=dict)  # of the textual ones
    strays: dict[str, str] = field(default_factory=dict)  # where each column's first non-number is
    notes: list[str] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)  # SHA-256, by file name

    @property
    def rows(self) -> int:
        return self.blocks[-1].first_row + self.blocks[-1].rows if self.blocks else 0


def _name_columns(header: list[str], wanted: list[str]) -> tuple[list[str], list[str]]:
    """Every column's name, and those that look like the index which pandas or R wrote."""
    names = respelled(header, wanted)
    taken = set(names)
    index: list[str] = []
    for position, name in enumerate(names):
        if _UNNAMED.fullmatch(name):
            is_index = position == len(index) or name.startswith("__")
            names[position] = unused_name("index" if is_index else f"column {position + 1}", taken)
            taken.add(names[position])
            if is_index:
                index.append(names[position])
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        places = [j + 1 for j, name in enumerate(names) if name == repeated[0]]
        raise EigenflowError(
            f"Column names are repeated: {listing(repeated)} ('{repeated[0]}' is in columns "
            f"{listing(places)}). Give each column a name of its own."
        )
    return names, index


@dataclass(frozen=True)
class _Stored:
    cells: Cells
    converted: Converted
    block: Block
    moments: Moments


class _Writer:
    """Converts and stores blocks on any thread, and takes their results in file order."""

    def __init__(self, file: ParsedFile, conversion: Conversion, store: Store, lines: int) -> None:
        self.file, self.conversion, self.store, self.lines = file, conversion, store, lines
        self.empty_rows = 0
        self.with_symbols: set[int] = set()

    def convert(self, numbered: tuple[int, RawBlock]) -> _Stored | Cells:
        key, cells = f"{numbered[0]:05}", numbered[1](self.conversion.request)
        if not cells.rows:
            return cells
        converted = self.conversion(cells)
        moments = column_moments(converted.numbers)
        for j in np.flatnonzero(~np.isfinite(moments.mean)):
            for row in np.flatnonzero(np.isinf(converted.numbers[:, j]))[:1].tolist():
                converted.strays[self.conversion.numeric[j]] = row, str(converted.numbers[row, j])
        numbers = self.store.keep_numbers(key, converted.numbers)
        text = self.store.keep_columns(key, (converted.text[j] for j in sorted(converted.text)))
        return _Stored(cells, converted, Block(cells.rows, 0, numbers, text), moments)

    def take(self, stored: _Stored | Cells) -> None:
        if isinstance(stored, Cells):
            self.lines += stored.line_count
            return
        file, cells, converted = self.file, stored.cells, stored.converted
        for column, (row, value) in converted.strays.items():
            line = "" if cells.lines is None else f" (line {self.lines + cells.lines[row]})"
            name = file.columns[column]
            place = f"{file.name}, row {file.rows + row + 1}{line}, column '{name}'"
            file.strays.setdefault(name, f"{place}: '{value[:80]}'")
        for column, profile in converted.profiles.items():
            name = file.columns[column]
            file.profiles[name] = file.profiles[name].merge(profile)
        self.with_symbols |= converted.with_symbols
        file.moments = file.moments.merge(stored.moments)
        file.blocks.append(replace(stored.block, first_row=file.rows))
        limits.check_shape(file.rows, len(file.numeric))
        self.lines += cells.line_count
        if cells.lines is not None:
            self.empty_rows += int(cells.lines[-1] - cells.lines[0]) + 1 - cells.rows

    def notes(self) -> list[str]:
        notes = []
        if self.empty_rows:
            notes.append(f"Skipped {counted(self.empty_rows, 'empty line')} between the rows.")
        if self.file.style.decimal == ",":
            notes.append("Commas were read as decimal marks.")
        if self.with_symbols:
            shown = listing([self.file.columns[j] for j in sorted(self.with_symbols)])
            notes.append(f"Read {shown} without currency signs, and percentages as fractions.")
        return notes


def _first_cells(raw: RawTable, request: Request) -> tuple[Cells, int]:
    """The first block that has rows, and the number of lines before it."""
    lines = raw.lines_before
    for block in raw.blocks:
        try:
            cells = block(request)
        except LineError as error:
            raise error.after(lines) from None
        if cells.rows:
            return cells, lines
        lines += cells.line_count
    raise EigenflowError("The table is empty: it has column names but no rows.")


def _empty_file(name: str, columns: list[str], raw: RawTable, conversion: Conversion) -> ParsedFile:
    textual = sorted(conversion.words | conversion.undecided)
    return ParsedFile(
        name,
        columns,
        numeric=[columns[j] for j in conversion.numeric],
        textual=[columns[j] for j in textual],
        moments=column_moments(np.empty((0, len(conversion.numeric)))),
        declared_id=raw.id,
        declared_labels=raw.labels,
        single_precision=[columns[j] for j in sorted(raw.single_precision)],
        bases={columns[j]: base for j, base in conversion.bases.items()},
        style=conversion.style,
        profiles={columns[j]: TextProfile(is_code=j in raw.codes) for j in textual},
    )


def parse(raw: RawTable, name: str, how: Instructions, store: Store) -> ParsedFile:
    style = Style(how.read.decimal or raw.decimal, raw.comma_usual or how.comma_usual, how.recode)
    keys, labels = [*how.keys, *filter(None, [raw.id])], [*(how.labels or []), *raw.labels]
    if how.transpose and not raw.is_turned:
        try:
            raw = transposed(raw, style, next(iter(keys), None), [*keys, *labels])
        except LineError as error:
            raise EigenflowError(f"In the table to transpose, {error.problem}") from None
        keys.append(raw.header[0])
    columns, index = _name_columns(raw.header, [*keys, *labels, *how.known])
    index += [name for name in raw.index if name in columns]
    limits.check_shape(raw.rows or 0, len(columns))
    kept = set(columns if how.labels is None else [*labels, *index])
    kept.update(name for name in columns[:1] if name.lower() in COUNTER_NAMES)
    key_positions = {j for j, name in enumerate(columns) if name in keys}
    label_positions = {j for j, name in enumerate(columns) if name in kept or is_id_name(name)}
    label_positions |= raw.codes
    label_positions |= {
        j for j, name in enumerate(columns[:FIRST_COLUMNS]) if may_number_rows(name)
    }

    request = Request(frozenset(key_positions | label_positions), decimal=style.decimal)
    first, lines = _first_cells(raw, request)
    conversion = Conversion.plan(first, style, key_positions, label_positions)
    file = _empty_file(name, columns, raw, conversion)
    writer = _Writer(file, conversion, store, lines)
    blocks = enumerate(chain([lambda _: first], raw.blocks))
    try:
        for stored in progress.track(ordered_map(writer.convert, blocks), None, name):
            writer.take(stored)
    except LineError as error:
        raise error.after(writer.lines) from None
    file.unnamed_index, file.notes = index, raw.notes + writer.notes()
    return file
