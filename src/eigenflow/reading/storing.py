"""One pass that converts and stores a table's blocks."""

from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from eigenflow.base import progress
from eigenflow.base.errors import listing
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments, column_moments
from eigenflow.maths.sparse import dense
from eigenflow.reading.conversion import Conversion, Converted
from eigenflow.reading.header import Header
from eigenflow.reading.numbers import Style
from eigenflow.reading.parsed_file import ParsedFile, Stray
from eigenflow.reading.profiles import EXAMPLES, TextProfile
from eigenflow.reading.raw import Cells, RawTable
from eigenflow.reading.walking import first_cells, walk
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Block


def _empty_file(raw: RawTable, name: str, header: Header, conversion: Conversion) -> ParsedFile:
    names, textual = header.names, sorted(conversion.textual)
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
        value_labels={names[j]: own for j, own in raw.value_labels.items()},
        ordinal=[names[j] for j in sorted(raw.ordinal)],
        repeats=header.repeats,
        sample_label=raw.sample_label,
        logged=raw.logged,
    )


def _store_block(
    conversion: Conversion, store: Store, cells: Cells, number: int
) -> tuple[Converted, Moments, Block]:
    converted, key = conversion(cells), f"{number:05}"
    moments = column_moments(converted.numbers)
    for j in np.flatnonzero(~np.isfinite(moments.mean)):
        for row in np.flatnonzero(np.isinf(dense(converted.numbers[:, [j]])))[:1].tolist():
            converted.strays[conversion.numeric[j]] = row, str(converted.numbers[row, j])
    numbers = store.keep_numbers(key, converted.numbers)
    text = store.keep_columns(key, (converted.text[j] for j in sorted(converted.text)))
    return converted, moments, Block(cells.rows, 0, numbers, text)


def _add_columns(file: ParsedFile, raw: RawTable, block: Converted, lines: Array | None) -> None:
    """Adds what the file's next block shows of each column."""
    for column, profile in block.profiles.items():
        name = file.columns[column]
        file.profiles[name] = file.profiles[name].merge(profile)
    for column, (row, cell) in block.strays.items():
        name, number = file.columns[column], file.rows + row + 1
        line = "" if lines is None else f" (line {lines[row]})"
        place = raw.place(row, column) if raw.place else f"row {number}{line}, column '{name}'"
        follows_header = lines is not None and number == 1
        first = file.strays.get(name) or Stray(f"{file.name}, {place}", cell[:80], follows_header)
        spellings = {word[:80] for word in [*first.others, cell, *block.spellings.get(column, [])]}
        file.strays[name] = replace(first, others=sorted(spellings - {first.cell})[:EXAMPLES])


def store_table(
    raw: RawTable, name: str, header: Header, style: Style, as_text: set[int], store: Store
) -> tuple[ParsedFile, set[int]]:
    """Convert and store every block.

    Returns the parsed file, and the columns that were stored as numbers but may be labels.
    """
    names, textual = header.names, header.as_text | as_text
    style = style.with_own(header.recodes, {names[j]: own for j, own in raw.answers.items()})
    conversion = Conversion.plan(first_cells(raw, textual), style, names, header.keys, textual)
    file = _empty_file(raw, name, header, conversion)
    words, zero_padded, with_symbols = Counter[int](), set[int](), set[int]()
    results = walk(raw, conversion.request, partial(_store_block, conversion, store))
    for (converted, moments, block), lines in progress.track(results, None, name):
        _add_columns(file, raw, converted, lines)
        file.moments = file.moments.merge(moments)
        file.blocks.append(replace(block, first_row=file.rows))
        words += converted.words
        zero_padded |= converted.zero_padded
        with_symbols |= converted.with_symbols
    file.notes = list(raw.notes)
    if with_symbols:
        shown = listing([names[j] for j in sorted(with_symbols)])
        file.notes.append(f"Read {shown} without currency signs, and percentages as fractions.")
    numbers = dict(zip(conversion.numeric, file.moments.counts.tolist(), strict=True))
    return file, zero_padded | {j for j, count in words.items() if count > numbers[j]}
