"""One input file as stored blocks, with a profile of every column that is kept as text."""

from dataclasses import dataclass, field

from eigenflow.maths.moments import Moments
from eigenflow.reading.numbers import Style
from eigenflow.reading.profiles import TextProfile
from eigenflow.tables.table import Block


@dataclass(frozen=True)
class Stray:
    """A column's first cell that is no finite number."""

    place: str
    cell: str
    follows_header: bool
    others: list[str] = field(default_factory=list)  # further such cells, each spelling once

    def __str__(self) -> str:
        return f"{self.place}: '{self.cell}'"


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
    precisions: dict[str, float] = field(default_factory=dict)  # where it is less than double
    bases: dict[str, int] = field(default_factory=dict)
    style: Style = Style()
    shows_commas: bool = False  # as decimal marks
    profiles: dict[str, TextProfile] = field(default_factory=dict)  # of the textual ones
    strays: dict[str, Stray] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)  # units or question texts
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # by column and code
    ordinal: list[str] = field(default_factory=list)  # labelled columns that are said to be so
    repeats: list[str] = field(default_factory=list)  # later columns of a name that is excluded
    sample_label: str | None = None  # it names the file, which matters only among several
    logged: str | None = None  # if the numbers are logarithms: where to find the counts
    notes: list[str] = field(default_factory=list)
    checksums: dict[str, str] = field(default_factory=dict)  # SHA-256, by file name

    @property
    def rows(self) -> int:
        return self.blocks[-1].first_row + self.blocks[-1].rows if self.blocks else 0
