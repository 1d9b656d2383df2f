"""Several parsed files seen as one table, with columns matched by name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError, listing, suggestion
from eigenflow.base.names import respelled
from eigenflow.maths.blocks import Array
from eigenflow.maths.sparse import Matrix, beside, dense, is_sparse
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.reading.profiles import TextProfile
from eigenflow.tables.stores import Columns, columns_of
from eigenflow.tables.table import Block

HASHES_AT_ONCE = 12_000_000
LISTED_COLUMNS = 30
HEADER_HINT = " If the row belongs to the header, as units do, set `read: {header_rows: N}`."


@dataclass(frozen=True)
class ParsedBlock:
    file: ParsedFile
    file_number: int
    stored: Block  # its `first_row` counts within the file
    first_row: int  # in the whole table

    @property
    def rows(self) -> int:
        return self.stored.rows

    def text(self, only: str | None = None) -> Columns:
        return columns_of(self.stored.labels, self.file.textual, only)

    def matrix(self, names: list[str], text: Columns, bases: dict[str, int]) -> Array:
        return dense(self.as_stored(names, text, bases))

    def as_stored(self, names: list[str], text: Columns, bases: dict[str, int]) -> Matrix:
        """These columns as numbers, less `bases`. They may be stored, or be columns of `text`."""
        file = self.file
        if names == file.numeric and bases == file.bases:
            return self.stored.matrix()
        position = {name: j for j, name in enumerate(file.numeric)}
        held = [j for j, name in enumerate(names) if name in position]
        stored = self.stored.matrix(columns=[position[names[j]] for j in held])
        if len(held) == len(names) and not bases and not file.bases:
            return stored
        if is_sparse(stored) and held and len(held) < len(names) and not bases:
            others = [j for j, name in enumerate(names) if name not in position]
            added = self.matrix([names[j] for j in others], text, {})
            return beside(stored, added)[:, np.argsort([*held, *others])]
        matrix = np.empty((self.rows, len(names)), order="F")
        matrix[:, held] = dense(stored)
        for j, name in enumerate(names):
            if name not in position:
                column = text[name]
                is_text = column.dtype == pl.String
                style = file.style.of(name)
                matrix[:, j] = style.numbers(column).values if is_text else column.to_numpy()
            if shift := file.bases.get(name, 0) - bases.get(name, 0):
                matrix[:, j] += float(shift)
        return matrix

    def place(self, row: int) -> str:
        """A row's file and number, as text for a message."""
        return f"{self.file.name}, row {self.stored.first_row + row + 1}"


def _respelled(file: ParsedFile, wanted: list[str]) -> ParsedFile:
    names = respelled(file.columns, wanted)
    spelling = {old: new for old, new in zip(file.columns, names, strict=True) if old != new}
    if not spelling:
        return file
    lists = ("columns", "numeric", "textual")
    changes: dict = {key: [spelling.get(n, n) for n in getattr(file, key)] for key in lists}
    for key in ("bases", "profiles", "strays", "precisions", "descriptions", "value_labels"):
        changes[key] = {spelling.get(n, n): value for n, value in getattr(file, key).items()}
    own = {spelling.get(name, name): recode for name, recode in file.style.own.items()}
    return replace(file, style=replace(file.style, own=own), **changes)


def with_booleans_as_numbers(file: ParsedFile, names: list[str]) -> ParsedFile:
    """The file with True and False as 1 and 0 in these of its columns."""
    chosen = {name for name in names if name in file.profiles and file.profiles[name].is_boolean}
    recodes = {name: file.style.of(name).recode | {"true": 1.0, "false": 0.0} for name in chosen}
    return replace(
        file,
        style=replace(file.style, own=file.style.own | recodes),
        strays={name: stray for name, stray in file.strays.items() if name not in chosen},
        notes=file.notes
        + [f"Read True as 1 and False as 0 in {listing(sorted(chosen))}."] * bool(chosen),
    )


def _check_same_columns(first: ParsedFile, other: ParsedFile) -> None:
    for has, lacks in ((first, other), (other, first)):
        spare = {*lacks.columns, *has.unnamed_index}
        spare.update(name for name, profile in has.profiles.items() if profile.is_empty)
        if absent := [name for name in has.columns if name not in spare]:
            extra = set(lacks.columns) - set(has.columns)
            hint = suggestion(absent[0], sorted(extra)) if extra else ""
            raise EigenflowError(
                f"{lacks.name} lacks columns that {has.name} has: {listing(absent)}. The files "
                f"of one table need the same columns, in any order. {hint}".strip()
            )


class ParsedTable:
    """Several parsed files as one table, with columns matched by name."""

    def __init__(self, files: list[ParsedFile], known_names: list[str]) -> None:
        first = _respelled(files[0], known_names)
        self.files = [first, *(_respelled(file, first.columns) for file in files[1:])]
        self.blocks: list[ParsedBlock] = []
        self.rows = 0
        for number, file in enumerate(self.files):
            _check_same_columns(first, file)
            self.blocks += [
                ParsedBlock(file, number, block, self.rows + block.first_row)
                for block in file.blocks
            ]
            self.rows += file.rows
        self.notes = [f"{file.name}: {note}" for file in files for note in file.notes]
        self.checksums = [list(entry) for file in files for entry in file.checksums.items()]
        shared = set.intersection(*(set(file.columns) for file in self.files))
        shared -= {first.sample_label} if len(files) == 1 else set()
        self.columns = [name for name in self.files[0].columns if name in shared]
        self.stored_as_numbers = {name for file in self.files for name in file.numeric}
        self.profiles = {
            name: reduce(TextProfile.merge, (file.profiles[name] for file in self.files))
            for name in self.columns
            if name not in self.stored_as_numbers
        }
        self.name = listing([file.name for file in files], 3)

    def is_numeric(self, name: str) -> bool:
        return name in self.stored_as_numbers or self.profiles[name].is_numeric

    def has_strays(self, names: list[str]) -> bool:
        return any(not file.strays.keys().isdisjoint(names) for file in self.files)

    def require_numbers(self, names: list[str]) -> None:
        """Refuse cells that are no numbers in these columns, and list them all."""
        strays = [(name, p.strays[name]) for name in names for p in self.files if name in p.strays]
        if not strays:
            return
        name, stray = strays[0]
        unless = f"if the column is not a measurement, list '{name}' under `labels` or `exclude`."
        message = (
            f"{stray} is not a finite number. Correct the cell, give it a value with `recode` "
            f"(null makes it missing), or, {unless}{HEADER_HINT * stray.follows_header}"
        )
        if re.fullmatch(r"[+-]?\d*[.,]\d+", stray.cell):
            message = (
                f"{stray} has another decimal mark than the rest of the file. Use one mark "
                f"throughout, or, {unless}"
            )
        if len(strays) > 1 or stray.others:
            lines = [
                f"\n    {listing([repr(own.cell), *map(repr, own.others)], 20)}; first at "
                f"{own.place}"
                for _, own in strays[:LISTED_COLUMNS]
            ]
            later = [name for name, _ in strays[LISTED_COLUMNS:]]
            message += f" Such cells, by column:{''.join(lines)}"
            message += f"\n    and others in {listing(later)}" if later else ""
        raise EigenflowError(message)

    def check_codes(self, names: list[str]) -> None:
        """Refuse a column that has zero-padded codes in one file and numbers in another.

        One file's 02139 and another's 90210 are both codes, though only the first shows it.
        """
        for file in self.files:
            for name, profile in file.profiles.items():
                is_code = profile.zero_padded and profile.whole
                if is_code and name in self.stored_as_numbers and name in names:
                    raise EigenflowError(
                        f"{file.name} has zero-padded codes in '{name}', where other files have "
                        "numbers. List the column under `labels`, or under `columns`."
                    )

    def text_column(self, name: str) -> Iterator[pl.Series]:
        return (block.text(name)[name] for block in self.blocks)

    def is_distinct(self, name: str) -> bool:
        """Whether a text column has a different value in every row, judged on 64-bit hashes."""
        rounds = -(-self.rows // HASHES_AT_ONCE)
        for remainder in range(rounds):
            found: list[Array] = []
            for column in self.text_column(name):
                if column.has_nulls() or not (found or column.is_unique().all()):
                    return False
                hashes = column.hash().to_numpy()
                found.append(hashes[hashes % np.uint64(rounds) == remainder])
            hashes = np.concatenate(found)
            hashes.sort()
            if np.any(hashes[1:] == hashes[:-1]):
                return False
        return True
