"""Long to wide."""

import numpy as np
import polars as pl

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, counted, listing, require_columns
from eigenflow.base.names import respelled
from eigenflow.cleaning.parsed import ParsedTable
from eigenflow.maths.blocks import Array, slices
from eigenflow.maths.moments import column_moments
from eigenflow.maths.sparse import canonical, entry_slices, row_range
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.reading.profiles import TextProfile
from eigenflow.reading.raw import BLOCK_CELLS, block_rows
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


def _distinct_cells(cells: pl.Series, size: int | None) -> int:
    """The number of distinct cells.

    Marking them in a table of known `size` is several times quicker than hashing.
    """
    if size is None:
        return cells.n_unique()
    present = np.zeros(size, bool)
    present[cells.to_numpy()] = True
    return int(np.count_nonzero(present))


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
    shape = len(ids), len(names)
    limits.check_width(len(names))
    is_mostly_empty = shape[0] * shape[1] > max(limits.DENSE_CELLS, 4 * parsed.rows)
    if not (is_mostly_empty and spec.fill == 0):
        limits.check_cells(*shape, "A pivoted table without `fill: 0`")

    cells = pl.Series(rows.astype(np.int64) * len(names) + columns)
    if _distinct_cells(cells, None if is_mostly_empty else shape[0] * shape[1]) < len(cells):
        second = int(cells.is_first_distinct().arg_min() or 0)
        first = int((cells == cells[second]).arg_max() or 0)
        raise EigenflowError(
            f"The pivot has two values for {index} '{ids[int(rows[first])]}' and {key} "
            f"'{names[columns[first]]}': {_place(parsed, first)} and {_place(parsed, second)}. "
            "Remove or combine the repeats; they are never averaged silently."
        )
    first_base = parsed.files[0].bases.get(value)
    base = {value: first_base} if first_base and spec.fill is None else {}
    values = np.concatenate([b.matrix([value], b.text(), base)[:, 0] for b in parsed.blocks])
    if is_mostly_empty and spec.fill == 0 and not np.isnan(values).any():
        from scipy.sparse import coo_array  # slow to import

        wide = canonical(coo_array((values, (rows, columns)), shape))
        runs = entry_slices(wide, BLOCK_CELLS)
    else:
        limits.check_cells(*shape, "A pivoted table with gaps")
        wide = np.full(shape, np.nan if spec.fill is None else spec.fill, float)
        wide[rows, columns], runs = values, slices(len(ids), block_rows(len(names)))

    others = [name for name in parsed.columns if name not in (index, key, value)]
    others = [name for name in others if name not in parsed.files[0].unnamed_index]
    labels = _per_row_labels(parsed, [name for name in others if name in parsed.profiles], rows)
    if clash := [name for name in (index, *labels) if name in names]:
        raise EigenflowError(f"'{clash[0]}' is both a column and a value of '{key}'. Rename one.")
    notes = [
        f"Pivoted {counted(parsed.rows, 'row')} into {len(ids):,} {index} by {len(keys):,} {key}."
    ]
    if absent := names[len(keys) :]:
        notes.append(f"No row has the {key} {listing(absent)}, so all its cells are absent.")
    if spec.fill is not None and (absent_cells := shape[0] * shape[1] - len(cells)):
        notes.append(f"Set {counted(absent_cells, 'absent cell')} to {spec.fill}.")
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
            store.keep_numbers(str(rows.start), row_range(wide, rows)),
            store.keep_columns(str(rows.start), (column[rows] for column in text.values())),
        )
        for rows in runs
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
