"""A further table, read and cleaned as a model's own rows were."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl

from eigenflow.analysis.drift import judge_drift, power_sums
from eigenflow.analysis.inputs import Input
from eigenflow.analysis.model import Model
from eigenflow.analysis.results import Course, NewRow, NewRows
from eigenflow.analysis.sample import most_unusual
from eigenflow.analysis.scoring import ScoredBlock, new_blocks
from eigenflow.cleaning.new_rows import clean_new_rows, instructions_for
from eigenflow.cleaning.results import Cleaned, Recipe
from eigenflow.cleaning.time import time_axis
from eigenflow.maths.blocks import Array
from eigenflow.reading.memory import parse_in_memory
from eigenflow.settings.keys import Read
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Table

MOST_NAMED = 5
COURSE_ROWS, WORST_ROWS = 2000, 10


def clean_new_input(new: Input, model: Model, store: Store) -> Cleaned:
    recipe = model.recipe_for_new_rows
    parsed = new.parse(instructions_for(recipe, new.read), store.within("parsed"))
    return clean_new_rows(parsed, recipe, store)


def clean_new_table(table: Any, recipe: Recipe, only: list[str] | None = None) -> Cleaned:
    """Clean new rows that are in memory by a model's recipe.

    An array has the columns that the model needs, in order, or is like the fitted array.
    """
    is_array = not hasattr(type(table), "columns")
    is_alike = is_array and np.shape(table)[1:] == (recipe.width,) != (len(recipe.inputs),)
    how = instructions_for(recipe, Read(column_names=None if is_alike else recipe.inputs))
    return clean_new_rows(parse_in_memory(table, how, only), recipe, Store())


class Alarms:
    """Counts the flagged rows of the blocks that pass through `watch`."""

    def __init__(self, table: Table, model: Model) -> None:
        self._table, self._limits = table, model.outlier_model.new_limits
        self._model, self._sums = model, np.zeros((4, model.components))
        self._columns, self._blamed, self._moved = table.columns, Counter[str](), Counter[str]()
        self._worst, self._charted = list[NewRow](), list[tuple[Array, Array]]()
        time, self._times = model.recipe.settings.time, list[pl.Series]()
        self._time = time if time in (table.id, *table.labels) else None

    def _chart(self, scored: ScoredBlock) -> None:
        numbers = scored.block.first_row + np.arange(scored.block.rows)
        is_spaced = numbers % -(-self._table.rows // COURSE_ROWS) == 0
        rows = np.flatnonzero(is_spaced | (scored.excess > 1))
        self._charted.append((numbers[rows] + 1, self._limits.parts(scored.judged[rows])))
        if self._time:
            self._times.append(scored.labels[self._time].gather(rows))

    def _course(self) -> Course:
        numbers, parts = map(np.concatenate, zip(*self._charted, strict=True))
        axis = time_axis(pl.concat(self._times), self._time) if self._time else None
        if self._time and axis:
            return Course(self._time, *axis, parts)
        return Course("row", numbers, False, parts)

    def _rank(self, scored: ScoredBlock) -> None:
        rows = most_unusual(scored.excess, WORST_ROWS)
        ids, reasons = scored.labels[self._table.id].gather(rows), scored.reasons.gather(rows)
        self._worst += map(NewRow, ids, scored.excess[rows].tolist(), reasons, strict=True)
        self._worst = sorted(self._worst, key=lambda row: -row.excess)[:WORST_ROWS]

    def watch(self, blocks: Iterable[ScoredBlock]) -> Iterator[ScoredBlock]:
        for scored in blocks:
            self._sums += power_sums(scored.shown)
            first, was_constant = scored.blame.columns[:, 0], scored.blame.was_constant
            self._moved.update(self._columns[j] for j in first[was_constant].tolist())
            self._blamed.update(self._columns[j] for j in first[~was_constant].tolist())
            self._chart(scored)
            self._rank(scored)
            yield scored

    def record(self, cleaned: Cleaned) -> NewRows:
        """The summary of the rows that were watched."""
        account = cleaned.account
        return NewRows(
            rows=account.rows,
            dropped_rows=account.dropped_rows,
            filled_cells=account.filled_cells,
            decisions=account.decisions,
            sha256=account.checksums[0][1] if account.checksums else None,
            outliers=self._blamed.total() + self._moved.total(),
            blamed=dict(self._blamed.most_common(MOST_NAMED)),
            moved=dict(self._moved.most_common(MOST_NAMED)),
            unseen=dict(list(account.unseen.items())[:100]),
            course=self._course(),
            worst=self._worst,
            drift=judge_drift(self._model, self._sums, cleaned.moments),
        )


def judge_new_rows(cleaned: Cleaned, model: Model) -> NewRows:
    """Score new rows, and summarise those that are flagged as unusual."""
    alarms = Alarms(cleaned.table, model)
    deque(alarms.watch(new_blocks(cleaned.table, model)), maxlen=0)
    return alarms.record(cleaned)
