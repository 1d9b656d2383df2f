"""Long to wide."""

import numpy as np
import polars as pl

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, counted, listing, require_columns
from eigenflow.base.names import respelled
from eigenflow.cleaning.parsed import ParsedTable
from eigenflow.maths.blocks import Array, slices
from eigenflow.maths.moments import column_moments
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.reading.profiles import TextProfile
from eigenflow.reading.raw import block_rows
from eigenflow.settings.keys import Settings
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Block


def _codes(parsed: ParsedTable, name: str) -> tuple[pl.Series, Array]:
    """A key column's values in order of first appearance, and each row's position among them."""
    kind = pl.Categorical(pl.Categories.random())
    keys = pl.concat([column.cast(kind) for column in parsed.text_column(name)])
    if keys.has_nulls():
        place = _place(parsed, int(keys.is_null().arg_true()[0]))
        raise EigenflowError(f"{place}: '{name}' is empty, so the value has no cell in the pivot.")
    distinct = keys.unique(maintain_order=True)
    position = np.zeros(len(distinct), np.int32)
    position[distinct.to_physical().to_numpy()] = np.arange(len(distinct))
    return distinct.cast(pl.String), position[keys.to_physical().to_numpy()]


def _place(parsed: ParsedTable, row: int) -> str:
    block = next(block for block in parsed.blocks if row < block.first_row + block.rows)
    return block.place(row - block.first_row)


def _per_row_labels(parsed: ParsedTable, names: list[str], rows: Array) -> dict[str, pl.Series]:
    """The columns that have one value for each row of the wide table."""
    labels = {}
    for name in names:
        column = pl.concat(parsed.text_column(name))
        known = np.flatnonzero(column.is_not_null().to_numpy())
        example = np.full(rows.max() + 1, -1)
        example[rows[known]] = known
        label = column.gather(pl.Series(example).replace(-1, None))
        if (label.gather(rows) == column).all():
            labels[name] = label
    return labels


def pivot(parsed: ParsedTable, settings: Settings, store: Store, expected: list[str]) -> ParsedFile:
    """The wide table, stored like a parsed file. It has the `expected` columns in any case."""
    spec = settings.pivot
    assert spec
    index, key, value = spec.index, spec.columns, spec.values
    require_columns([index, key, value], parsed.columns, "pivot")
    parsed.require_numbers([value])
    ids, rows = _codes(parsed, index)
    keys, columns = _codes(parsed, key)
    names = list(dict.fromkeys([*respelled(keys.to_list(), expected), *expected]))
    limits.check_cells(len(ids), len(names), "A pivoted table")
    limits.check_shape(len(ids), len(names))

    cells = rows.astype(np.int64) * len(names) + columns
    present = np.zeros(len(ids) * len(names), bool)
    present[cells] = True
    if present.sum() < len(cells):
        second = int(pl.Series(cells).is_first_distinct().arg_min() or 0)
        first = int(np.argmax(cells == cells[second]))
        raise EigenflowError(
            f"The pivot has two values for {index} '{ids[int(rows[first])]}' and {key} "
            f"'{names[columns[first]]}': {_place(parsed, first)} and {_place(parsed, second)}. "
            "Remove or combine the repeats; they are never averaged silently."
        )
    wide = np.full((len(ids), len(names)), np.nan if spec.fill is None else spec.fill, float)
    first_base = parsed.files[0].bases.get(value)
    base = {value: first_base} if first_base and spec.fill is None else {}
    for block in parsed.blocks:
        values = block.matrix([value], block.text(), base)[:, 0]
        wide.reshape(-1)[cells[block.first_row : block.first_row + block.rows]] = values

    others = [name for name in parsed.columns if name not in (index, key, value)]
    others = [name for name in others if name not in parsed.files[0].unnamed_index]
    labels = _per_row_labels(parsed, [name for name in others if name in parsed.profiles], rows)
    if clash := [name for name in (index, *labels) if name in names]:
        raise EigenflowError(f"'{clash[0]}' is both a column and a value of '{key}'. Rename one.")
    notes = [
        f"Pivoted {counted(parsed.rows, 'row')} into {len(ids):,} {index} by {len(keys):,} {key}."
    ]
    if absent := names[len(keys) :]:
        notes.append(f"No row has the {key} {listing(absent)}, so the model fills it in.")
    if spec.fill is not None and len(cells) < wide.size:
        notes.append(f"Set {counted(wide.size - len(cells), 'absent cell')} to {spec.fill}.")
    if unused := [name for name in others if name not in labels]:
        if lost := [name for name in [*settings.named_labels, settings.target] if name in unused]:
            raise EigenflowError(f"'{lost[0]}' has several values for one {index}, so is no label.")
        notes.append(
            f"The pivot does not use {listing(unused)}; `labels` can keep one value per {index}."
        )

    text, first_file = {index: ids, **labels}, parsed.files[0]
    precision = first_file.precisions.get(value)
    blocks = [
        Block(
            rows.stop - rows.start,
            rows.start,
            store.keep_numbers(str(rows.start), wide[rows]),
            store.keep_columns(str(rows.start), (column[rows] for column in text.values())),
        )
        for rows in slices(len(ids), block_rows(len(names)))
    ]
    return ParsedFile(
        f"the pivot of {parsed.name}",
        columns=[*text, *names],
        numeric=names,
        textual=list(text),
        moments=column_moments(wide),
        blocks=blocks,
        declared_labels=list(labels),
        precisions=dict.fromkeys(names, precision) if precision else {},
        bases=dict.fromkeys(names, base[value]) if base else {},
        style=first_file.style,
        shows_commas=first_file.shows_commas,
        profiles={index: TextProfile(words=len(ids))} | {n: parsed.profiles[n] for n in labels},
        strays={n: file.strays[n] for file in parsed.files for n in labels if n in file.strays},
        notes=notes,
    )
