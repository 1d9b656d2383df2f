"""Converting every block's cells. The first block suggests which columns to store as numbers.

That decides no role: a column stored as text is judged by its profile, and one stored as numbers
is read again as text if later blocks put it in doubt.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import LARGE_INTEGER
from eigenflow.reading.numbers import Style, less_base
from eigenflow.reading.profiles import EXAMPLES, ZERO_PADDED, TextProfile
from eigenflow.reading.raw import Cells, Request


@dataclass
class Converted:
    numbers: Array
    text: dict[int, pl.Series] = field(default_factory=dict)
    profiles: dict[int, TextProfile] = field(default_factory=dict)
    # Per column, the first cell that is no finite number: its row in the block, and its text.
    strays: dict[int, tuple[int, str]] = field(default_factory=dict)
    spellings: dict[int, list[str]] = field(default_factory=dict)  # of all such cells
    # Of the columns that are stored as numbers.
    words: Counter[int] = field(default_factory=Counter)
    zero_padded: set[int] = field(default_factory=set)
    with_symbols: set[int] = field(default_factory=set)


def _by_column(flat: Array, cells: Cells) -> Array:
    return flat.reshape(-1, cells.rows).T


def _is_whole(values: Array) -> Array:
    return np.asarray(~np.any(values > np.floor(values), axis=0))


def _is_padded(cells: Cells, indices: Array) -> Array:
    padded = cells.text_of(indices).str.contains(ZERO_PADDED).fill_null(False)
    return np.asarray(_by_column(padded.to_numpy(), cells).any(axis=0))


@dataclass(frozen=True)
class Conversion:
    style: Style
    names: list[str]
    numeric: list[int]
    textual: frozenset[int]
    keys: frozenset[int]  # textual columns that are never numbers
    careful: frozenset[int]  # numbers that the typed CSV parser cannot be left to read
    bases: dict[int, int]

    @classmethod
    def plan(
        cls,
        cells: Cells,
        style: Style,
        names: list[str],
        keys: frozenset[int],
        as_text: frozenset[int],
    ) -> Conversion:
        cells = cells.with_decimal(style.decimal)
        free = np.flatnonzero(~np.isin(cells.textual, list(as_text)))
        start = cells.text.gather(
            (free[:, None] * cells.rows + np.arange(min(cells.rows, 20))).ravel()
        )
        is_worth_trying = style.may_be_numbers(start).fill_null(True).to_numpy()
        free = free[is_worth_trying.reshape(len(free), min(cells.rows, 20)).any(axis=1)]
        columns, parsed = np.array(cells.textual, int)[free], style.numbers(cells.text_of(free))
        values = _by_column(parsed.values, cells)
        numbers = (~np.isnan(values)).sum(axis=0)
        is_numeric = (numbers > 0) & (numbers >= _by_column(parsed.is_text, cells).sum(axis=0))
        whole = _is_whole(values)
        is_numeric[whole] &= ~_is_padded(cells, free[whole])

        bases = {}
        is_large = np.any(np.abs(values) > LARGE_INTEGER, axis=0)
        for i in np.flatnonzero(is_numeric & whole & is_large):
            integers = cells.text_of([int(free[i])]).cast(pl.Int128, strict=False).drop_nulls()
            if len(integers) == numbers[i]:
                bases[int(columns[i])] = integers[0]
        careful = columns[is_numeric & ~_by_column(parsed.is_plain, cells).all(axis=0)]
        numeric = columns[is_numeric].tolist()
        return cls(
            style,
            names,
            sorted([*cells.numeric, *numeric]),
            frozenset(cells.textual) - frozenset(numeric),
            keys,
            frozenset([*careful.tolist(), *bases]),
            bases,
        )

    @property
    def request(self) -> Request:
        return Request(self.textual | self.careful, True, self.style.decimal)

    def __call__(self, cells: Cells) -> Converted:
        converted = Converted(self.style.recode_numbers(cells.numbers))
        to_parse = []
        for i, column in enumerate(cells.textual):
            if column in self.textual:
                self._keep_text(column, cells.text_of([i]), converted)
            else:
                to_parse.append(i)
        if to_parse:
            self._parse(cells, np.array(to_parse), converted)
        return converted

    def _keep_text(self, column: int, text: pl.Series, converted: Converted) -> None:
        if column in self.keys:
            profile, stray = TextProfile(words=text.count()), 0 if text[0] else None
        else:
            profile, stray = TextProfile.of(text, self.style.of(self.names[column]))
        converted.text[column], converted.profiles[column] = text, profile
        if stray is not None:
            converted.strays[column] = stray, text[stray]
            converted.spellings[column] = profile.distinct_words

    def _parse(self, cells: Cells, indices: Array, converted: Converted) -> None:
        columns, text = np.array(cells.textual)[indices], cells.text_of(indices)
        parsed = self.style.numbers(text)
        values, is_text = _by_column(parsed.values, cells), _by_column(parsed.is_text, cells)
        for i in np.flatnonzero(is_text.any(axis=0)).tolist():
            row = int(is_text[:, i].argmax())
            converted.strays[int(columns[i])] = row, text[i * cells.rows + row]
            words = text.slice(i * cells.rows, cells.rows).filter(is_text[:, i])
            converted.spellings[int(columns[i])] = words.unique().sort().head(EXAMPLES).to_list()
            converted.words[int(columns[i])] = int(is_text[:, i].sum())
        whole = _is_whole(values[:20])
        converted.zero_padded = set(columns[whole][_is_padded(cells, indices[whole])].tolist())
        for i in np.flatnonzero(np.isin(columns, list(self.bases))).tolist():
            own = text.slice(i * cells.rows, cells.rows)
            values[:, i] = less_base(own, values[:, i], self.bases[columns[i]])
        converted.with_symbols = set(
            columns[_by_column(parsed.has_symbols, cells).any(axis=0)].tolist()
        )
        if cells.numeric:
            joined = np.empty((cells.rows, len(self.numeric)), order="F")
            joined[:, np.searchsorted(self.numeric, cells.numeric)] = converted.numbers
            joined[:, np.searchsorted(self.numeric, columns)] = values
            values = joined
        converted.numbers = values
