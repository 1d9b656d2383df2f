"""What every file format's reader hands on."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import Array
from eigenflow.maths.sparse import Matrix

BLOCK_CELLS = 2_000_000


@dataclass(frozen=True)
class Request:
    """How to read a block. Until the columns' types are `known`, a text file is read as text."""

    as_text: frozenset[int]
    known: bool = False
    decimal: str | None = None


@dataclass
class Cells:
    """Some rows of a file. A reader may give as text any column that it could not parse."""

    numeric: list[int]  # positions in the header of the columns of `numbers`
    numbers: Matrix
    textual: list[int]
    text: pl.Series  # the textual columns end to end, trimmed, with null for an empty cell
    lines: Array | None = None  # each row's line within the block, from 1
    line_count: int = 0
    empty_lines: int = 0
    is_typed: Array | None = None  # which cells of `text` the file holds as numbers
    marks: str = ".,"  # the decimal marks that `text` may have: ruling one out saves a search

    @property
    def rows(self) -> int:
        return self.numbers.shape[0]

    def with_decimal(self, decimal: str | None) -> Cells:
        """These cells, with the typed numbers in the decimal mark of the others.

        Readers write typed numbers with a point.
        """
        if decimal != "," or self.is_typed is None:
            return self
        with_commas = self.text.str.replace(".", ",", literal=True)
        return replace(self, text=with_commas.zip_with(pl.Series(self.is_typed), self.text))

    def text_of(self, indices: Sequence[int] | Array) -> pl.Series:
        """Some of the textual columns, end to end. `indices` must rise."""
        if len(indices) and indices[-1] - indices[0] == len(indices) - 1:
            return self.text.slice(int(indices[0]) * self.rows, len(indices) * self.rows)
        starts = np.asarray(indices, int)[:, None] * self.rows
        return self.text.gather((starts + np.arange(self.rows)).ravel())


RawBlock = Callable[[Request], Cells]


@dataclass
class RawTable:
    header: list[str]
    blocks: Iterator[RawBlock]
    lines_before: int = 0
    rows: int | None = None  # where it is known before reading
    comma_usual: bool = False
    is_text: bool = False  # its numbers were all written out, with whatever marks
    index: list[str] = field(default_factory=list)  # columns that it marks as naming the rows
    id: str | None = None  # a column that names the rows, unless the settings choose another
    labels: list[str] = field(default_factory=list)  # columns that the format makes labels
    codes: frozenset[int] = frozenset()  # columns whose type says that they are not numbers
    is_turned: bool = False  # the reader has seen to any `transpose` itself
    are_names_data: bool = False  # as genes' are, so that ID1 is no id
    precisions: dict[int, float] = field(default_factory=dict)  # where it is less than double
    answers: dict[int, dict[str, float]] = field(default_factory=dict)  # what words stand for
    value_labels: dict[int, dict[str, str]] = field(default_factory=dict)  # by column and code
    ordinal: frozenset[int] = frozenset()  # labelled columns that the file says have an order
    sample_label: str | None = None  # a label that names the file
    logged: str | None = None  # if the numbers are logarithms: where to find the counts
    descriptions: dict[int, str] = field(default_factory=dict)  # units or question texts
    notes: list[str] = field(default_factory=list)  # a reader may add to them as it goes
    place: Callable[[int, int], str] | None = None  # a turned row and column, in the file's terms


class LineError(Exception):
    """A fault at a line of a block. Whoever counts the blocks' lines completes the message."""

    def __init__(self, line: int, problem: str) -> None:
        self.line, self.problem = line, problem

    def after(self, lines: int) -> EigenflowError:
        return EigenflowError(f"At line {lines + self.line}, {self.problem}")


def damaged(error: BaseException) -> EigenflowError:
    cause = str(error).partition("\n")[0]
    return EigenflowError(
        f"The file is damaged, cut short, or not the format that its name says ({cause}). "
        "Get or save it again."
    )


def end_to_end(columns: Sequence[pl.Series]) -> pl.Series:
    if not columns:
        return pl.Series(dtype=pl.String)
    return trimmed(pl.concat(columns))


def trimmed(text: pl.Series) -> pl.Series:
    text = text.str.strip_chars()
    is_empty = text == ""
    return text.set(is_empty, None) if is_empty.any() else text


def block_rows(width: int) -> int:
    return int(np.clip(BLOCK_CELLS // max(width, 1), 16, 200_000))
