"""Turning a table whose samples are columns."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from eigenflow.base import limits
from eigenflow.base.errors import listing
from eigenflow.base.names import unused_name
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.scaling import LARGE_INTEGER
from eigenflow.reading.numbers import Style
from eigenflow.reading.raw import Cells, RawBlock, RawTable, Request, end_to_end


def _holds_names(column: pl.Series, style: Style, header: list[str]) -> bool:
    """Words do. So do distinct whole numbers (gene ids) and a steady series (wavelengths)."""
    parsed = style.numbers(column)
    if not header[0] or parsed.is_text.mean() > 0.5:
        return True
    if len({re.sub(r"\d+", "0", name) for name in header[:2]}) == 1:
        return False  # named like the sample beside it
    steps = np.diff(parsed.values)
    counts = np.all(parsed.values % 1 == 0) and column.is_unique().all()
    return bool(counts or np.all(steps > 0) or np.all(steps < 0))


def _annotations(head: Cells, style: Style) -> list[int]:
    """Columns of words, such as a gene's description, among the first few of a numeric table."""
    wordy = [
        j
        for i, j in enumerate(head.textual[:20])
        if j and style.numbers(head.text_of([i])).is_text.all()
    ]
    return wordy if len(wordy) < min(len(head.numeric) + len(head.textual), 20) - 1 else []


def transposed(raw: RawTable, style: Style, id_name: str | None, kept: Collection[str]) -> RawTable:
    """The turned table, as one block. Rows named in `kept`, or with any text, stay text."""
    width, request = len(raw.header), Request(frozenset({0}), decimal=style.decimal)
    limits.check_cells(raw.rows or 0, width, "A table to transpose")
    head = next(raw.blocks)(request)
    style = style.learn(head.text.slice(head.rows))
    named = _holds_names(head.text_of([0]), style, raw.header)
    skipped = _annotations(head, style)
    samples = np.setdiff1d(np.arange(named, width), skipped)
    notes = [f"The first column, '{raw.header[0]}', names the measurements."] * named
    if skipped:
        notes.append(f"Left out the annotations {listing([raw.header[j] for j in skipped])}.")
    wanted = {name.casefold() for name in kept}

    def turn(block: RawBlock) -> tuple[list[str], Array, dict[int, pl.Series]]:
        cells = block(request)
        names = cells.text_of([0]).fill_null("").to_list() if named else [""] * cells.rows
        parsed = style.numbers(cells.text.slice(cells.rows * named))
        values = np.empty((width, cells.rows))
        values[cells.numeric] = style.recode_numbers(cells.numbers).T
        shape = (len(cells.textual) - named, cells.rows)
        values[cells.textual[named:]] = parsed.values.reshape(shape)
        stays = parsed.is_text.reshape(shape)[np.isin(cells.textual[named:], samples)].any(axis=0)
        stays |= np.any(np.abs(values[samples]) > LARGE_INTEGER, axis=0)
        stays |= np.array([name.casefold() in wanted for name in names], bool)
        text = {}
        for row in np.flatnonzero(stays).tolist():
            line = (
                pl.Series(values[:, row], nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
            )
            own = cells.text.gather(np.arange(len(cells.textual)) * cells.rows + row)
            text[row] = line.scatter(cells.textual, own).gather(samples)
        return names, values[np.ix_(samples, ~stays)], text

    header, strips, columns = [""], [], {0: pl.Series(raw.header).gather(samples)}
    for names, numbers, text in ordered_map(turn, chain([lambda _: head], raw.blocks)):
        columns |= {len(header) + row: cells for row, cells in text.items()}
        header += names
        strips.append(numbers)
        limits.check_cells(len(header), width, "A table to transpose")
    if not named:
        header[1:] = [f"V{number}" for number in range(1, len(header))]
    corner = raw.header[0] if raw.header[0].lower() == "id" else "sample"
    header[0] = id_name if id_name and id_name not in header else unused_name(corner, header)
    numeric = [j for j in range(len(header)) if j not in columns]
    cells = Cells(numeric, np.hstack(strips), list(columns), end_to_end(list(columns.values())))
    single = frozenset(numeric if raw.single_precision else ())
    return replace(
        raw,
        header=header,
        blocks=iter([lambda _: cells]),
        rows=cells.rows,
        single_precision=single,
        index=[],
        codes=frozenset(),
        notes=raw.notes + notes,
    )
