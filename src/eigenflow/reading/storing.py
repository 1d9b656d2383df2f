"""One pass that converts and stores a table's blocks."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from eigenflow.base import progress
from eigenflow.base.errors import EigenflowError, counted, listing
from eigenflow.base.names import is_id_name, may_number_rows, respelled, unused_name
from eigenflow.base.patterns import expanded
from eigenflow.maths.blocks import ordered_map
from eigenflow.maths.moments import Moments, column_moments
from eigenflow.maths.sparse import dense
from eigenflow.reading.conversion import Conversion, Converted
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.numbers import Style
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.reading.profiles import TextProfile
from eigenflow.reading.raw import Cells, LineError, RawBlock, RawTable, Request
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Block

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1")
FIRST_COLUMNS = 50  # a case number comes early; later, such a name is a gene's or a lipid's
COUNTER_NAMES = {"index", "level_0", "row", "#"}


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
            f"{listing(places)}). Give each column a name of its own, or, if the header has "
            "several rows, say where it is with `read: {skip_rows: N, header_rows: N}`."
        )
    return names, index


@dataclass(frozen=True)
class Header:
    """What the columns' names and types say before any cell is read."""

    names: list[str]
    index: list[str]
    keys: set[int]  # never numbers
    labels: set[int]  # perhaps numbers, but their text is kept too
    recodes: dict[str, dict[str, float | None]]  # of the columns that have their own

    @classmethod
    def of(cls, raw: RawTable, how: Instructions) -> "Header":
        keys, labels = [*how.keys, *filter(None, [raw.id])], [*(how.labels or []), *raw.labels]
        names, index = _name_columns(raw.header, [*keys, *labels, *how.known])
        index += [name for name in raw.index if name in names]
        kept = set(names if how.labels is None else [*expanded(labels, names), *index])
        if not raw.are_names_data:
            kept.update(name for name in names[:1] if name.lower() in COUNTER_NAMES)
            kept.update(filter(may_number_rows, names[:FIRST_COLUMNS]))
            is_gene = re.compile(r"(?i)id\d").fullmatch
            kept.update(
                n
                for j, n in enumerate(names)
                if is_id_name(n) and not (j >= FIRST_COLUMNS and is_gene(n))
            )
        recodes: dict[str, dict[str, float | None]] = {}
        for entry, recode in how.own_recodes.items():
            for name in expanded([entry], names):
                recodes[name] = recodes.get(name, {}) | recode
        return cls(
            names,
            index,
            {j for j, name in enumerate(names) if name in keys},
            {j for j, name in enumerate(names) if name in kept} | raw.codes,
            recodes,
        )


@dataclass(frozen=True)
class _Stored:
    cells: Cells
    converted: Converted
    block: Block
    moments: Moments


class Pass:
    """Blocks are converted and stored on any thread, and their results taken in file order."""

    def __init__(
        self,
        raw: RawTable,
        name: str,
        header: Header,
        style: Style,
        as_text: set[int],
        store: Store,
    ) -> None:
        self._raw, self._store, self._lines = raw, store, raw.lines_before
        self._empty_lines, self._words = 0, Counter[int]()
        self._zero_padded, self._with_symbols = set[int](), set[int]()
        names = header.names
        style = style.with_own(header.recodes, {names[j]: a for j, a in raw.answers.items()})
        as_text = as_text | header.labels | {j for j, n in enumerate(names) if n in style.own}
        request = Request(frozenset(header.keys | as_text), decimal=style.decimal)
        try:
            first = self._first_cells(request)
            self._conversion = Conversion.plan(first, style, names, header.keys, as_text)
            self.file = self._empty_file(name, header)
            blocks = enumerate(chain([lambda _: first], raw.blocks))
            for stored in progress.track(ordered_map(self._convert, blocks), None, name):
                self._take(stored)
        except LineError as error:
            raise error.after(self._lines) from None
        self.file.notes = raw.notes + self._notes()

    @property
    def in_doubt(self) -> set[int]:
        """Columns that were stored as numbers, and may be labels after all."""
        numbers = dict(
            zip(self._conversion.numeric, self.file.moments.counts.tolist(), strict=True)
        )
        return self._zero_padded | {j for j, words in self._words.items() if words > numbers[j]}

    def _first_cells(self, request: Request) -> Cells:
        while not (cells := next(self._raw.blocks)(request)).rows:
            self._take(cells)
        return cells

    def _empty_file(self, name: str, header: Header) -> ParsedFile:
        raw, conversion, names = self._raw, self._conversion, header.names
        textual = sorted(conversion.textual)
        return ParsedFile(
            name,
            names,
            numeric=[names[j] for j in conversion.numeric],
            textual=[names[j] for j in textual],
            moments=column_moments(np.empty((0, len(conversion.numeric)))),
            unnamed_index=header.index,
            declared_id=raw.id,
            declared_labels=raw.labels,
            precisions={names[j]: precision for j, precision in raw.precisions.items()},
            bases={names[j]: base for j, base in conversion.bases.items()},
            style=conversion.style,
            profiles={
                names[j]: TextProfile(
                    is_code=j in raw.codes, is_nominal=j in raw.codes and j in raw.answers
                )
                for j in textual
            },
            descriptions={names[j]: text for j, text in raw.descriptions.items()},
        )

    def _convert(self, numbered: tuple[int, RawBlock]) -> _Stored | Cells:
        key, cells = f"{numbered[0]:05}", numbered[1](self._conversion.request)
        if not cells.rows:
            return cells
        converted = self._conversion(cells)
        moments = column_moments(converted.numbers)
        for j in np.flatnonzero(~np.isfinite(moments.mean)):
            for row in np.flatnonzero(np.isinf(dense(converted.numbers[:, [j]])))[:1].tolist():
                converted.strays[self._conversion.numeric[j]] = row, str(converted.numbers[row, j])
        numbers = self._store.keep_numbers(key, converted.numbers)
        text = self._store.keep_columns(key, (converted.text[j] for j in sorted(converted.text)))
        return _Stored(cells, converted, Block(cells.rows, 0, numbers, text), moments)

    def _place(self, cells: Cells, row: int, column: int) -> str:
        if self._raw.place:
            return self._raw.place(row, column)
        line = "" if cells.lines is None else f" (line {self._lines + cells.lines[row]})"
        return f"row {self.file.rows + row + 1}{line}, column '{self.file.columns[column]}'"

    def _take(self, stored: _Stored | Cells) -> None:
        cells = stored if isinstance(stored, Cells) else stored.cells
        if isinstance(stored, _Stored):
            file, converted = self.file, stored.converted
            for column, (row, value) in converted.strays.items():
                place = f"{file.name}, {self._place(cells, row, column)}: '{value[:80]}'"
                file.strays.setdefault(file.columns[column], place)
            for column, profile in converted.profiles.items():
                name = file.columns[column]
                file.profiles[name] = file.profiles[name].merge(profile)
            self._words += converted.words
            self._zero_padded |= converted.zero_padded
            self._with_symbols |= converted.with_symbols
            file.moments = file.moments.merge(stored.moments)
            file.blocks.append(replace(stored.block, first_row=file.rows))
        self._lines += cells.line_count
        self._empty_lines += cells.empty_lines

    def _notes(self) -> list[str]:
        notes = []
        if self._empty_lines:
            notes.append(f"Skipped {counted(self._empty_lines, 'line')} without data.")
        if self._with_symbols:
            shown = listing([self.file.columns[j] for j in sorted(self._with_symbols)])
            notes.append(f"Read {shown} without currency signs, and percentages as fractions.")
        return notes
