"""What happens to each block of rows: ids, joins, computed columns and filters.

Fitted and new rows both come through here, which is why they are treated alike.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError
from eigenflow.cleaning.expressions import Expression
from eigenflow.cleaning.parsed import ParsedBlock
from eigenflow.cleaning.preparation import Preparation
from eigenflow.maths.blocks import Array
from eigenflow.maths.sparse import Matrix
from eigenflow.tables.stores import Columns


@dataclass
class Rows:
    """One block's rows once prepared: numbers, labels, categories and weights."""

    labels: Columns  # the id, then the labels
    numbers: Matrix | None  # None if the parsed block serves as it is
    others: Matrix  # numeric columns that are excluded
    numeric_labels: Array
    positions: Array  # of these rows in the parsed block
    unmatched: Array  # whether each lacks metadata
    weights: Array | None
    categories: Columns

    def only(self, kept: Array) -> Rows:
        assert self.numbers is not None
        return Rows(
            {name: column.filter(kept) for name, column in self.labels.items()},
            self.numbers[kept],
            self.others[kept],
            self.numeric_labels[kept],
            self.positions[kept],
            self.unmatched[kept],
            None if self.weights is None else self.weights[kept],
            {name: column.filter(kept) for name, column in self.categories.items()},
        )


def _label(plan: Preparation, block: ParsedBlock, name: str, text: Columns) -> pl.Series:
    if name not in plan.label_types:
        return text[name]
    if plan.metadata and name in plan.metadata.profiles:
        return plan.label_types[name].convert(text[name], plan.metadata.style)
    return plan.label_types[name].convert(text[name], block.file.style.of(name))


def _evaluate(
    plan: Preparation, block: ParsedBlock, text: Columns, expression: Expression
) -> pl.Series:
    def operand(name: str) -> pl.Series:
        if plan.reads_as_measurement(name):
            values = block.matrix([name], text, {})[:, 0].astype(float)
            return pl.Series(values, nan_to_null=True)
        return text[name] if name == plan.id else _label(plan, block, name, text)

    return expression.evaluate([operand(name) for name in expression.columns], block.rows)


def _completed(plan: Preparation, block: ParsedBlock) -> tuple[Columns, Array]:
    """The block's text with its id, metadata and derived columns; and its rows without metadata."""
    text, unmatched = block.text(), np.zeros(block.rows, bool)
    if plan.numbered:
        text[plan.id] = pl.Series(np.arange(block.rows) + block.first_row + 1)
    elif text[plan.id].has_nulls():
        place = block.place(int(text[plan.id].is_null().arg_true()[0]))
        raise EigenflowError(f"{place}: The id '{plan.id}' is empty. Fill it in or remove the row.")
    if plan.metadata:
        joined, unmatched = plan.metadata.look_up(text[plan.id].cast(pl.String))
        text |= joined
    for name, expression in plan.derive.items():
        column = _evaluate(plan, block, text, expression)
        text[name] = column.cast(pl.Float64) if plan.derived_numbers[name] else column
    return text, unmatched


def _check_derived(block: ParsedBlock, name: str, column: pl.Series, positions: Array) -> None:
    faulty = column.gather(positions).is_finite().not_().arg_true()
    if len(faulty):
        row = int(positions[faulty[0]])
        raise EigenflowError(
            f"{block.place(row)}: the derived column '{name}' is {column[row]}. Change it, "
            "or leave the row out with `where`."
        )


def _weights(plan: Preparation, block: ParsedBlock, text: Columns) -> Array:
    name = str(plan.settings.weights)
    if plan.metadata and name in plan.metadata.profiles:
        return plan.metadata.style.numbers(text[name]).values
    return block.matrix([name], text, {})[:, 0].astype(float)


def _category(block: ParsedBlock, name: str, text: Columns) -> pl.Series:
    if name in text:
        return text[name]
    return pl.Series(block.matrix([name], text, {})[:, 0], nan_to_null=True)


def prepare_rows(plan: Preparation, block: ParsedBlock) -> Rows:
    """A block's rows with their ids, metadata and derived columns, filtered by `where`."""
    text, unmatched = _completed(plan, block)
    positions = np.arange(block.rows)
    if plan.where:
        positions = positions[_evaluate(plan, block, text, plan.where).fill_null(False).to_numpy()]
    kept: Any = positions if plan.where else slice(None)  # a slice copies nothing
    for name in filter(plan.derived_numbers.get, plan.derive):
        _check_derived(block, name, text[name], positions)

    numbers = None
    is_as_parsed = plan.columns == block.file.numeric and plan.bases == block.file.bases
    if plan.where or not is_as_parsed:
        numbers = block.as_stored(plan.columns, text, plan.bases)
        numbers = numbers[kept] if plan.where else numbers
    labels = {plan.id: text[plan.id]} | {n: _label(plan, block, n, text) for n in plan.labels}
    labels = {name: column[kept] for name, column in labels.items()}
    stacked = np.empty((len(positions), 0))
    if plan.others:
        stacked = block.as_stored(plan.others, text, {})[kept]
    numeric = [labels[name].cast(pl.Float64).to_numpy() for name in plan.numeric_labels]
    weights = _weights(plan, block, text)[kept] if plan.settings.weights else None
    categories = {name: _category(block, name, text)[kept] for name in plan.categories}
    return Rows(
        labels,
        numbers,
        stacked,
        np.array(numeric).T.reshape(len(positions), len(numeric)),
        positions,
        unmatched[kept],
        weights,
        categories,
    )
