"""Turning a table whose samples are columns."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from eigenflow import limits
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.scaling import LARGE_INTEGER
from eigenflow.names import is_id_name, unused_name
from eigenflow.reading.numbers import Style
from eigenflow.reading.source import Cells, Chunk, Request, Source, end_to_end


def _holds_names(column: pl.Series, style: Style) -> bool:
    """Words, distinct whole numbers (gene ids) and a rising or falling series (wavelengths) do."""
    parsed = style.numbers(column)
    steps = np.diff(parsed.values)
    counts = np.all(parsed.values % 1 == 0) and column.is_unique().all()
    return bool(parsed.is_text.any() or counts or np.all(steps > 0) or np.all(steps < 0))


def transposed(source: Source, style: Style, id_name: str | None, kept: Collection[str]) -> Source:
    """The turned table, as one chunk. Rows named in `kept`, or with any text, stay text."""
    width, request = len(source.header), Request(frozenset({0}))
    limits.check_cells(source.rows or 0, width, "A table to transpose")
    head = next(source.chunks)(request)
    style = style.learn(head.text.slice(head.rows))
    named = not source.header[0] or _holds_names(head.text_of([0]), style)
    wanted = {name.casefold() for name in kept}

    def turn(chunk: Chunk) -> tuple[list[str], Array, dict[int, pl.Series]]:
        cells = chunk(request)
        names = cells.text_of([0]).fill_null("").to_list() if named else [""] * cells.rows
        parsed = style.numbers(cells.text.slice(cells.rows * named))
        values = np.empty((width, cells.rows))
        values[cells.numeric] = style.recode_numbers(cells.numbers).T
        shape = (len(cells.textual) - named, cells.rows)
        values[cells.textual[named:]] = parsed.values.reshape(shape)
        stays = parsed.is_text.reshape(shape).any(axis=0)
        stays |= np.any(np.abs(values[int(named) :]) > LARGE_INTEGER, axis=0)
        stays |= np.array([name.casefold() in wanted or is_id_name(name) for name in names], bool)
        text = {}
        for row in np.flatnonzero(stays).tolist():
            line = (
                pl.Series(values[:, row], nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
            )
            own = cells.text.gather(np.arange(len(cells.textual)) * cells.rows + row)
            text[row] = line.scatter(cells.textual, own).slice(int(named))
        return names, values[int(named) :, ~stays], text

    header, strips, columns = [""], [], {0: pl.Series(source.header[named:])}
    for names, numbers, text in ordered_map(turn, chain([lambda _: head], source.chunks)):
        columns |= {len(header) + row: cells for row, cells in text.items()}
        header += names
        strips.append(numbers)
        limits.check_cells(len(header), width, "A table to transpose")
    if not named:
        header[1:] = [f"V{number}" for number in range(1, len(header))]
    corner = source.header[0] if source.header[0].lower() == "id" else "sample"
    header[0] = id_name if id_name and id_name not in header else unused_name(corner, header)
    numeric = [j for j in range(len(header)) if j not in columns]
    cells = Cells(numeric, np.hstack(strips), list(columns), end_to_end(list(columns.values())))
    single = frozenset(numeric if source.single_precision else ())
    return replace(
        source,
        header=header,
        chunks=iter([lambda _: cells]),
        rows=cells.rows,
        single_precision=single,
    )
