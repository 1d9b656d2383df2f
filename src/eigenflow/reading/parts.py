"""One input file, parsed once into blocks on disk with a profile of every column."""

import re
from collections import Counter
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenflow import limits, progress, storage
from eigenflow.errors import EigenflowError, counted, listing
from eigenflow.maths.blocks import ordered_map
from eigenflow.maths.moments import Moments, column_moments
from eigenflow.names import is_id_name, respelled, unused_name
from eigenflow.reading.conversion import Conversion, Converted
from eigenflow.reading.numbers import Style
from eigenflow.reading.profiles import TextProfile
from eigenflow.reading.source import Cells, Chunk, LineError, Request, Source

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1")
COUNTER_NAMES = {"index", "level_0", "row", "#"}


@dataclass
class Part:
    file: str
    folder: Path
    columns: list[str]
    unnamed_index: list[str]
    notes: list[str]
    checksums: dict[str, str] = field(default_factory=dict)  # SHA-256, by file name
    declared_labels: list[str] = field(default_factory=list)  # by the format itself
    numeric: list[str] = field(default_factory=list)  # the columns of the stored matrices
    single_precision: list[str] = field(default_factory=list)
    bases: dict[str, int] = field(default_factory=dict)
    style: Style = Style()
    profiles: dict[str, TextProfile] = field(default_factory=dict)  # of the other columns
    strays: dict[str, str] = field(default_factory=dict)  # where each column's first non-number is
    block_rows: dict[str, int] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return sum(self.block_rows.values())

    def moments(self) -> Moments:
        return storage.load_arrays(self.folder / "moments.npz", Moments)

    def save(self) -> None:
        plain = {"style": asdict(self.style), "folder": None}
        plain["profiles"] = {name: vars(profile) for name, profile in self.profiles.items()}
        storage.write_json(self.folder / "part.json", vars(self) | plain)

    @classmethod
    def load(cls, folder: Path) -> "Part":
        saved = storage.read_json(folder / "part.json")
        saved["profiles"] = {name: TextProfile(**p) for name, p in saved["profiles"].items()}
        return cls(**saved | {"folder": folder, "style": Style(**saved["style"])})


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
            index += [names[position]] * is_index
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        places = [j + 1 for j, name in enumerate(names) if name == repeated[0]]
        raise EigenflowError(
            f"Column names are repeated: {listing(repeated)} ('{repeated[0]}' is in columns "
            f"{listing(places)}). Give each column a name of its own."
        )
    return names, index


class _Writer:
    """Converts and stores chunks on any thread, and takes their results in file order."""

    def __init__(self, part: Part, conversion: Conversion, lines_before: int) -> None:
        self.part, self.conversion, self.lines = part, conversion, lines_before
        self.moments = column_moments(np.empty((0, len(conversion.numeric))))
        self.rows = self.empty_rows = 0
        self.with_symbols: set[int] = set()

    def store(self, numbered: tuple[int, Chunk]) -> tuple[str, Cells, Converted | None, Moments]:
        key, cells = f"{numbered[0]:05}", numbered[1](self.conversion.request)
        if not cells.rows:
            return key, cells, None, self.moments
        converted = self.conversion(cells)
        moments = column_moments(converted.numbers)
        for j in np.flatnonzero(~np.isfinite(moments.mean)):
            for row in np.flatnonzero(np.isinf(converted.numbers[:, j]))[:1].tolist():
                converted.strays[self.conversion.numeric[j]] = row, str(converted.numbers[row, j])
        storage.save_numbers(self.part.folder / f"{key}.npy", converted.numbers)
        if converted.text:
            text = {self.part.columns[j]: column for j, column in converted.text.items()}
            pl.DataFrame(text).write_ipc(self.part.folder / f"{key}.arrow")
        return key, cells, converted, moments

    def take(self, key: str, cells: Cells, converted: Converted | None, moments: Moments) -> None:
        part = self.part
        if converted is not None:
            for column, (row, value) in converted.strays.items():
                line = "" if cells.lines is None else f" (line {self.lines + cells.lines[row]})"
                name = part.columns[column]
                place = f"{part.file}, row {self.rows + row + 1}{line}, column '{name}'"
                part.strays.setdefault(name, f"{place}: '{value[:80]}'")
            for column, profile in converted.profiles.items():
                name = part.columns[column]
                part.profiles[name] = part.profiles.get(name, TextProfile()).merge(profile)
            self.with_symbols |= converted.with_symbols
            self.moments = self.moments.merge(moments)
            part.block_rows[key] = cells.rows
            self.rows += cells.rows
            limits.check_shape(self.rows, len(part.numeric))
            progress.tick(f"{part.file}: {self.rows:,} rows read")
        self.lines += cells.line_count
        if cells.lines is not None and cells.rows:
            self.empty_rows += int(cells.lines[-1] - cells.lines[0]) + 1 - cells.rows


def write_part(
    source: Source, file: str, folder: Path, style: Style, names: dict[str, Any]
) -> Part:
    """`names` has the `keys` and `labels` to keep as text (None for all), and `known` ones."""
    keys, labels = names["keys"], names["labels"]
    columns, index = _name_columns(source.header, [*keys, *(labels or []), *names["known"]])
    index += [name for name in source.index if name in columns]
    part = Part(file, folder, columns, index, list(source.notes))
    limits.check_shape(source.rows or 0, len(columns))
    kept = set(columns if labels is None else [*labels, *index])
    kept.update(columns[:1] if columns and columns[0].lower() in COUNTER_NAMES else [])
    key_positions = {j for j, name in enumerate(columns) if name in keys}
    label_positions = {j for j, name in enumerate(columns) if name in kept or is_id_name(name)}

    writer, lines = None, source.lines_before
    try:
        for chunk in source.chunks:
            first = chunk(
                Request(frozenset(key_positions | label_positions), decimal=style.decimal)
            )
            if first.rows:
                break
            lines += first.line_count
        else:
            raise EigenflowError("The table is empty: it has column names but no rows.")
        conversion = Conversion.plan(first, style, key_positions, label_positions)
        part.numeric = [columns[j] for j in conversion.numeric]
        writer = _Writer(part, conversion, lines)
        for stored in ordered_map(writer.store, enumerate(chain([lambda _: first], source.chunks))):
            writer.take(*stored)
    except LineError as error:
        line = (writer.lines if writer else lines) + error.line
        raise EigenflowError(f"At line {line}, {error.problem}") from None

    part.style = replace(conversion.style, recode=dict(style.recode))
    part.bases = {columns[j]: base for j, base in conversion.bases.items()}
    part.single_precision = [columns[j] for j in sorted(source.single_precision)]
    if writer.empty_rows:
        part.notes.append(f"Skipped {counted(writer.empty_rows, 'empty line')} between the rows.")
    if part.style.decimal == ",":
        part.notes.append("Commas were read as decimal marks.")
    if writer.with_symbols:
        shown = listing([columns[j] for j in sorted(writer.with_symbols)])
        part.notes.append(f"Read {shown} without currency signs, and percentages as fractions.")
    storage.save_arrays(folder / "moments.npz", writer.moments)
    return part
