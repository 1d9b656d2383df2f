"""Several parsed files seen as one table, with columns matched by name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np
import polars as pl

from eigenflow import storage
from eigenflow.errors import EigenflowError, listing, suggestion
from eigenflow.maths.blocks import Array
from eigenflow.names import respelled
from eigenflow.reading.parts import Part
from eigenflow.reading.profiles import TextProfile

HASHES_AT_ONCE = 12_000_000


@dataclass(frozen=True)
class Piece:
    """One stored block of one file."""

    part: Part
    part_number: int
    key: str
    rows: int
    first_row: int  # in the whole table
    first_in_file: int
    spelling: dict[str, str]  # the file's own names, where they differ from the table's

    @property
    def numbers_path(self) -> Path:
        return self.part.folder / f"{self.key}.npy"

    def text(self, only: str | None = None) -> pl.DataFrame:
        if not self.part.profiles:
            return pl.DataFrame(height=self.rows)
        with (self.part.folder / f"{self.key}.arrow").open("rb") as file:
            columns = [list(self.part.profiles).index(only)] if only else None
            return pl.read_ipc(file, columns=columns).rename(self.spelling, strict=False)

    def matrix(self, names: list[str], text: pl.DataFrame, bases: dict[str, int]) -> Array:
        """These columns as numbers, less `bases`. They may be stored, or be columns of `text`."""
        if names == self.part.numeric and bases == self.part.bases:
            return storage.load_numbers(self.numbers_path)
        position = {name: j for j, name in enumerate(self.part.numeric)}
        held = [j for j, name in enumerate(names) if name in position]
        stored = storage.load_numbers(self.numbers_path, columns=[position[names[j]] for j in held])
        if len(held) == len(names) and not bases and not self.part.bases:
            return stored
        matrix = np.empty((self.rows, len(names)), order="F")
        matrix[:, held] = stored
        for j, name in enumerate(names):
            if name not in position:
                column = text[name]
                is_text = column.dtype == pl.String
                matrix[:, j] = (
                    self.part.style.numbers(column).values if is_text else column.to_numpy()
                )
            if shift := self.part.bases.get(name, 0) - bases.get(name, 0):
                matrix[:, j] += float(shift)
        return matrix

    def place(self, row: int) -> str:
        return f"{self.part.file}, row {self.first_in_file + row + 1}"


def _renamed(part: Part, spelling: dict[str, str]) -> Part:
    if not spelling:
        return part
    lists = ("columns", "numeric", "single_precision")
    changes: dict = {key: [spelling.get(n, n) for n in getattr(part, key)] for key in lists}
    for key in ("bases", "profiles", "strays"):
        changes[key] = {spelling.get(n, n): value for n, value in getattr(part, key).items()}
    return replace(part, **changes)


def _check_same_columns(first: Part, other: Part) -> None:
    for has, lacks in ((first, other), (other, first)):
        spare = {*lacks.columns, *has.unnamed_index}
        spare.update(name for name, profile in has.profiles.items() if profile.is_empty)
        if absent := [name for name in has.columns if name not in spare]:
            extra = set(lacks.columns) - set(has.columns)
            hint = suggestion(absent[0], sorted(extra)) if extra else ""
            raise EigenflowError(
                f"{lacks.file} lacks columns that {has.file} has: {listing(absent)}. The files "
                f"of one table need the same columns, in any order. {hint}".strip()
            )


class Parsed:
    def __init__(self, parts: list[Part], known_names: list[str]) -> None:
        self.parts: list[Part] = []
        self.pieces: list[Piece] = []
        self.rows = 0
        for number, part in enumerate(parts):
            names = respelled(part.columns, self.parts[0].columns if self.parts else known_names)
            spelling = {
                old: new for old, new in zip(part.columns, names, strict=True) if old != new
            }
            self.parts.append(part := _renamed(part, spelling))
            _check_same_columns(self.parts[0], part)
            start = self.rows
            for key, rows in part.block_rows.items():
                self.pieces.append(
                    Piece(part, number, key, rows, self.rows, self.rows - start, spelling)
                )
                self.rows += rows
        shared = set.intersection(*(set(part.columns) for part in self.parts))
        self.columns = [name for name in self.parts[0].columns if name in shared]
        self.stored_as_numbers = {name for part in self.parts for name in part.numeric}
        self.profiles = {
            name: reduce(TextProfile.merge, (part.profiles[name] for part in self.parts))
            for name in self.columns
            if name not in self.stored_as_numbers
        }
        self.name = listing([part.file for part in parts], 3)

    def is_numeric(self, name: str) -> bool:
        return name in self.stored_as_numbers or self.profiles[name].is_numeric

    def require_numbers(self, names: list[str]) -> None:
        strays = [(name, p.strays[name]) for name in names for p in self.parts if name in p.strays]
        if strays:
            name, place = strays[0]
            others = list(dict.fromkeys(other for other, _ in strays if other != name))
            raise EigenflowError(
                f"{place} is not a finite number. Correct the cell, give it a value with `recode` "
                f"(null makes it missing), or, if the column is not a measurement, list '{name}' "
                "under `labels` or `exclude`."
                + (f" Other columns with such cells: {listing(others)}." if others else "")
            )

    def check_codes(self, names: list[str]) -> None:
        """One file's 02139 and another's 90210 are both codes, though only the first shows it."""
        for part in self.parts:
            for name, profile in part.profiles.items():
                is_code = profile.zero_padded and profile.whole
                if is_code and name in self.stored_as_numbers and name in names:
                    raise EigenflowError(
                        f"{part.file} has zero-padded codes in '{name}', where other files have "
                        "numbers. List the column under `labels`, or under `columns`."
                    )

    def text_column(self, name: str) -> Iterator[pl.Series]:
        return (piece.text(name)[name] for piece in self.pieces)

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
