"""Deciding from a file's first block which columns are numbers, then converting every block."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import LARGE_INTEGER
from eigenflow.reading.numbers import MISSING, Style, less_base
from eigenflow.reading.profiles import ZERO_PADDED, TextProfile
from eigenflow.reading.raw import Cells, Request

ENOUGH_WORDS = 20  # this many words and no number settle that a column is text


@dataclass
class Converted:
    numbers: Array
    text: dict[int, pl.Series] = field(default_factory=dict)
    profiles: dict[int, TextProfile] = field(default_factory=dict)
    # Per column, the first cell that is no finite number: its row in the block, and its text.
    strays: dict[int, tuple[int, str]] = field(default_factory=dict)
    with_symbols: set[int] = field(default_factory=set)


def _by_column(flat: Array, cells: Cells) -> Array:
    return flat.reshape(-1, cells.rows).T


@dataclass(frozen=True)
class Conversion:
    """Columns are numbers, words, or undecided. The last two are both stored as text."""

    style: Style
    numeric: list[int]
    words: frozenset[int]
    undecided: frozenset[int]
    careful: frozenset[int]  # numbers that the typed CSV parser cannot be left to read
    bases: dict[int, int]

    @classmethod
    def plan(cls, cells: Cells, style: Style, keys: set[int], labels: set[int]) -> "Conversion":
        """`keys` are never numbers. `labels` may be, but their text is kept too."""
        textual = np.array(cells.textual, int)
        # The measurements decide the decimal mark. A metadata table has only labels to go by.
        silent = keys | labels if len(keys | labels) < len(cells.numeric) + len(textual) else keys
        style = style.learn(cells.text_of(np.flatnonzero(~np.isin(textual, list(silent)))))
        parsed = style.numbers(cells.text)
        values = _by_column(parsed.values, cells)
        numbers = (~np.isnan(values)).sum(axis=0)
        words = _by_column(parsed.is_text, cells).sum(axis=0)
        is_numeric = (numbers > 0) & (numbers >= words)
        for i in np.flatnonzero((words > 0) & ~is_numeric) if style.decimal else ():
            # Numbers with the other decimal mark are strays to report, not a label.
            other = style.with_other_mark().numbers(cells.text_of([int(i)]))
            is_numeric[i] = np.sum(~np.isnan(other.values)) > other.is_text.sum()
        whole = ~np.any(np.abs(values - np.floor(values)) > 0, axis=0)
        padded = cells.text_of(np.flatnonzero(whole)).str.contains(ZERO_PADDED).fill_null(False)
        is_numeric[whole] &= ~_by_column(padded.to_numpy(), cells).any(axis=0)
        is_numeric &= ~np.isin(textual, list(keys | labels))
        is_words = ~is_numeric & (numbers == 0) & (words >= ENOUGH_WORDS)
        is_words |= np.isin(textual, list(keys))

        bases = {}
        for i in np.flatnonzero(
            is_numeric & whole & np.any(np.abs(values) > LARGE_INTEGER, axis=0)
        ):
            integers = cells.text_of([int(i)]).cast(pl.Int128, strict=False).drop_nulls()
            if len(integers) == numbers[i]:
                bases[int(textual[i])] = integers[0]
        careful = textual[is_numeric & ~_by_column(parsed.is_plain, cells).all(axis=0)]
        return cls(
            style,
            sorted([*cells.numeric, *textual[is_numeric].tolist()]),
            frozenset(textual[is_words].tolist()),
            frozenset(textual[~is_numeric & ~is_words].tolist()),
            frozenset([*careful.tolist(), *bases]),
            bases,
        )

    @property
    def request(self) -> Request:
        return Request(self.words | self.undecided | self.careful, True, self.style.decimal)

    def __call__(self, cells: Cells) -> Converted:
        converted = Converted(self.style.recode_numbers(cells.numbers))
        to_parse = []
        for i, column in enumerate(cells.textual):
            if column in self.words or column in self.undecided:
                self._keep_text(column, cells.text_of([i]), converted)
            else:
                to_parse.append(i)
        if to_parse:
            self._parse(cells, to_parse, converted)
        return converted

    def _keep_text(self, column: int, text: pl.Series, converted: Converted) -> None:
        parsed = None if column in self.words else self.style.numbers(text)
        converted.text[column], converted.profiles[column] = text, TextProfile.of(text, parsed)
        if parsed is None:
            strays = (~text.head(1000).str.to_lowercase().is_in(MISSING)).arg_true().to_numpy()
        else:
            strays = np.flatnonzero(parsed.is_text | np.isinf(parsed.values))
        if len(strays):
            converted.strays[column] = int(strays[0]), text[int(strays[0])]

    def _parse(self, cells: Cells, indices: list[int], converted: Converted) -> None:
        columns, text = np.array(cells.textual)[indices], cells.text_of(indices)
        parsed = self.style.numbers(text)
        values, is_text = _by_column(parsed.values, cells), _by_column(parsed.is_text, cells)
        for i in np.flatnonzero(is_text.any(axis=0)).tolist():
            row = int(is_text[:, i].argmax())
            converted.strays[int(columns[i])] = row, text[i * cells.rows + row]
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
