"""Long to wide."""

from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenflow import limits, storage
from eigenflow.cleaning.parsed import Parsed
from eigenflow.errors import EigenflowError, counted, listing, require_columns
from eigenflow.maths.blocks import Array, slices
from eigenflow.maths.moments import column_moments
from eigenflow.names import respelled
from eigenflow.reading.parts import Part
from eigenflow.reading.profiles import TextProfile
from eigenflow.reading.source import block_rows


def _codes(parsed: Parsed, name: str) -> tuple[pl.Series, Array]:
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


def _place(parsed: Parsed, row: int) -> str:
    piece = next(piece for piece in parsed.pieces if row < piece.first_row + piece.rows)
    return piece.place(row - piece.first_row)


def _per_row_labels(parsed: Parsed, names: list[str], rows: Array) -> dict[str, pl.Series]:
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


def pivot(parsed: Parsed, settings: dict[str, Any], folder: Path, expected: list[str]) -> Part:
    """The wide table, stored like a parsed file. It has the `expected` columns in any case."""
    spec = settings["pivot"]
    index, key, value = spec["index"], spec["columns"], spec["values"]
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
    wide = np.full((len(ids), len(names)), spec.get("fill", np.nan), float)
    first_base = parsed.parts[0].bases.get(value)
    base = {value: first_base} if first_base and "fill" not in spec else {}
    for piece in parsed.pieces:
        values = piece.matrix([value], piece.text(), base)[:, 0]
        wide.reshape(-1)[cells[piece.first_row : piece.first_row + piece.rows]] = values

    others = [name for name in parsed.columns if name not in (index, key, value)]
    others = [name for name in others if name not in parsed.parts[0].unnamed_index]
    labels = _per_row_labels(parsed, [name for name in others if name in parsed.profiles], rows)
    if clash := [name for name in (index, *labels) if name in names]:
        raise EigenflowError(f"'{clash[0]}' is both a column and a value of '{key}'. Rename one.")
    notes = [
        f"Pivoted {counted(parsed.rows, 'row')} into {len(ids):,} {index} by {len(keys):,} {key}."
    ]
    if absent := names[len(keys) :]:
        notes.append(f"No row has the {key} {listing(absent)}, so the model fills it in.")
    if "fill" in spec and len(cells) < wide.size:
        notes.append(f"Set {counted(wide.size - len(cells), 'absent cell')} to {spec['fill']}.")
    if unused := [name for name in others if name not in labels]:
        for name in (name for name in [*settings["labels"], settings["target"]] if name in unused):
            raise EigenflowError(f"'{name}' has several values for one {index}, so it is no label.")
        notes.append(
            f"The pivot does not use {listing(unused)}; `labels` can keep one value per {index}."
        )

    folder.mkdir()
    text, style = pl.DataFrame({index: ids, **labels}), parsed.parts[0].style
    part = Part(f"the pivot of {parsed.name}", folder, [*text.columns, *names], [], notes)
    part.numeric, part.style = names, style
    part.bases = dict.fromkeys(names, base[value]) if base else {}
    part.single_precision = names if value in parsed.parts[0].single_precision else []
    part.declared_labels = list(labels)
    part.profiles = {index: TextProfile.of(ids, None)} | {
        name: parsed.profiles[name] for name in labels
    }
    part.strays = {n: p.strays[n] for p in parsed.parts for n in labels if n in p.strays}
    for number, block in enumerate(slices(len(ids), block_rows(len(names)))):
        part.block_rows[str(number)] = block.stop - block.start
        storage.save_numbers(folder / f"{number}.npy", wide[block])
        text[block].write_ipc(folder / f"{number}.arrow")
    storage.save_arrays(folder / "moments.npz", column_moments(wide))
    return part
