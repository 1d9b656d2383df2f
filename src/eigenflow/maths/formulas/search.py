"""The search of a table for formulas, none of which rests on itself."""

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.formulas.checking import FEWEST_ROWS, Columns, Formula, confirmed
from eigenflow.maths.formulas.shapes import lines, shapes
from eigenflow.maths.formulas.steps import steps

MOST_COLUMNS = 100
SUSPECT = 0.95  # the R squared from which a column of a wider table is searched
RANKED_ROWS = 200


def formulas_for(
    table: Columns, column: int, usable: Array, with_lines: bool = False
) -> Iterator[Formula]:
    """Each formula of the `usable` columns that gives this one, the simplest first."""
    if len(table.values[column]) < 2 or not len(usable):
        return
    with np.errstate(all="ignore"):
        straight = list(lines(table, column, usable)) if with_lines else []
        curved = list(shapes(table, column, usable))
    single = [shape for shape in curved if len(shape.sources) == 1]
    several = [shape for shape in curved if len(shape.sources) > 1]
    yield from chain(
        filter(None, (confirmed(table, column, shape) for shape in [*straight, *single])),
        steps(table, column, usable),
        filter(None, (confirmed(table, column, shape) for shape in several)),
    )


def _resting_on(column: int, sources: dict[int, list[int]]) -> set[int]:
    """The column, and all that are made from it, directly or not."""
    found = {column}
    while more := {j for j, own in sources.items() if j not in found and found.intersection(own)}:
        found |= more
    return found


def find_formulas(
    table: Columns,
    linear: dict[int, list[int]],
    settled: set[int],
    is_sound: Callable[[Formula], bool],
) -> list[Formula]:
    """The columns' formulas. Of two that could each be made from the other, the later is.

    `linear` has the terms of the columns that are linear in others. The `settled` need no formula.
    """
    sources, found = dict(linear), []
    varying = [j for j, values in enumerate(table.values) if len(values) > 1]
    waiting: dict[int, list[Formula]] = {}  # of later columns, which may yet be made from these
    for column in (j for j in reversed(varying) if j not in settled):
        barred = _resting_on(column, sources)
        usable = np.array([j for j in varying if j not in barred], int)
        for formula in filter(is_sound, formulas_for(table, column, usable)):
            if max(formula.sources) < column:
                sources[column] = formula.sources
                found.append(formula)
                waiting.pop(column, None)
                break
            waiting.setdefault(column, []).append(formula)
    for column, own in waiting.items():
        barred = _resting_on(column, sources)
        for formula in [f for f in own if barred.isdisjoint(f.sources)][:1]:
            sources[column] = formula.sources
            found.append(formula)
    return sorted(found, key=lambda formula: formula.column)


def _correlations(columns: Array) -> Array:
    units = np.nan_to_num(columns - np.nanmean(columns, axis=0))
    units /= np.maximum(np.linalg.norm(units, axis=0), 1e-30)
    return np.asarray(units.T @ units)


def suspects(sample: Array) -> Array:
    """Of a wide table's columns, those that follow others closely in rank or in logarithm."""
    rows, width = sample.shape
    if width <= MOST_COLUMNS:
        return np.arange(width)
    first = np.nan_to_num(sample[:RANKED_ROWS])
    ranks = np.column_stack([np.searchsorted(np.sort(column), column) for column in first.T])
    closeness = np.max(
        _correlations(ranks.astype(np.float32)) ** 2 - np.eye(width, dtype=np.float32), axis=0
    )
    if rows > 1.2 * width:
        logs = np.log(np.abs(sample) + 1e-12 * np.nanmax(np.abs(sample), axis=0) + 1e-300)
        inverse = np.linalg.inv(_correlations(logs) + 1e-9 * np.eye(width))
        closeness = np.maximum(closeness, 1 - rows / (rows - width) / inverse.diagonal())
    # Columns that hardly ever leave their usual value agree by chance.
    closeness[np.count_nonzero(first != np.median(first, axis=0), axis=0) < FEWEST_ROWS] = 0
    closest = np.argsort(-closeness.round(6), kind="stable")[:MOST_COLUMNS]
    return np.sort(closest[closeness[closest] > SUSPECT])
