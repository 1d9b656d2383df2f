"""What happens to each block of rows: ids, joins, computed columns, filters and transforms.

Fitted and new rows both come through here, which is why they are treated alike.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from eigenflow.cleaning.expressions import Expression
from eigenflow.cleaning.parsed import Piece
from eigenflow.cleaning.preparation import Preparation
from eigenflow.errors import EigenflowError
from eigenflow.maths.blocks import Array
from eigenflow.maths.transforms import TRANSFORMS


@dataclass
class Rows:
    labels: pl.DataFrame  # the id, then the labels
    numbers: Array | None  # None if the parsed block serves as it is
    others: Array  # numeric columns that are not analysed
    filtered: int
    unmatched: int


def _label(plan: Preparation, piece: Piece, column: pl.Series) -> pl.Series:
    if column.name not in plan.label_types:
        return column
    if plan.metadata and column.name in plan.metadata.profiles:
        return plan.label_types[column.name].convert(column, plan.metadata.style)
    return plan.label_types[column.name].convert(column, piece.part.style)


def _evaluate(
    plan: Preparation, piece: Piece, text: pl.DataFrame, expression: Expression
) -> pl.Series:
    def operand(name: str) -> pl.Series:
        if plan.reads_as_measurement(name):
            values = piece.matrix([name], text, {})[:, 0].astype(float)
            return pl.Series(name, values, nan_to_null=True)
        return text[name] if name == plan.id else _label(plan, piece, text[name])

    return expression.evaluate(
        pl.DataFrame([operand(name) for name in expression.columns], height=piece.rows)
    )


def _completed(plan: Preparation, piece: Piece) -> tuple[pl.DataFrame, int]:
    """The block's text with its id, metadata and derived columns; and its rows without metadata."""
    text, unmatched = piece.text(), 0
    if plan.numbered:
        text = text.with_columns(pl.Series(plan.id, np.arange(piece.rows) + piece.first_row + 1))
    elif text[plan.id].has_nulls():
        place = piece.place(int(text[plan.id].is_null().arg_true()[0]))
        raise EigenflowError(f"{place}: The id '{plan.id}' is empty. Fill it in or remove the row.")
    if plan.metadata:
        joined, unmatched = plan.metadata.look_up(text[plan.id].cast(pl.String))
        text = text.with_columns(column.alias(name) for name, column in joined.items())
    for name, expression in plan.derive.items():
        column = _evaluate(plan, piece, text, expression).alias(name)
        text = text.with_columns(column.cast(pl.Float64) if plan.derived_numbers[name] else column)
    return text, unmatched


def _check_derived(piece: Piece, column: pl.Series, positions: Array) -> None:
    faulty = column.gather(positions).is_finite().not_().arg_true()
    if len(faulty):
        row = int(positions[faulty[0]])
        raise EigenflowError(
            f"{piece.place(row)}: the derived column '{column.name}' is {column[row]}. Change it, "
            "or leave the row out with `where`."
        )


def _transformed(plan: Preparation, piece: Piece, numbers: Array, positions: Array) -> Array:
    transform = TRANSFORMS[plan.transform]
    if len(faulty := np.argwhere(numbers <= transform.floor)):
        row, column = faulty[0]
        raise EigenflowError(
            f"{piece.place(positions[row])}, column '{plan.columns[column]}': "
            f"{numbers[row, column]:g} has no {plan.transform}, which needs values above "
            f"{transform.floor}. Use log1p for counts, or exclude the column."
        )
    return transform.apply(numbers.astype(float))


def prepare_rows(plan: Preparation, piece: Piece) -> Rows:
    text, unmatched = _completed(plan, piece)
    positions = np.arange(piece.rows)
    if plan.where:
        positions = positions[_evaluate(plan, piece, text, plan.where).fill_null(False).to_numpy()]
    kept: Any = positions if plan.where else slice(None)  # a slice copies nothing
    for name in filter(plan.derived_numbers.get, plan.derive):
        _check_derived(piece, text[name], positions)

    numbers = None
    is_as_parsed = plan.columns == piece.part.numeric and plan.bases == piece.part.bases
    if plan.where or plan.transform or not is_as_parsed:
        numbers = piece.matrix(plan.columns, text, plan.bases)[kept]
        numbers = _transformed(plan, piece, numbers, positions) if plan.transform else numbers
    labels = pl.DataFrame([text[plan.id], *(_label(plan, piece, text[n]) for n in plan.labels)])[
        kept
    ]
    others = [piece.matrix(plan.others, text, {})[kept]] if plan.others else []
    others += [labels[name].cast(pl.Float64).to_numpy() for name in plan.numeric_labels]
    stacked = np.column_stack(others) if others else np.empty((len(labels), 0))
    return Rows(labels, numbers, stacked, piece.rows - len(labels), unmatched)
