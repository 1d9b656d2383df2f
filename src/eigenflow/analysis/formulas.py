"""The columns that are computed from others, and those that give the target away."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial

import numpy as np

from eigenflow.analysis.dimension import dependencies_among
from eigenflow.analysis.results import Dimension
from eigenflow.analysis.target import target_values
from eigenflow.cleaning.results import Cleaned
from eigenflow.maths.blocks import Array, single_thread
from eigenflow.maths.dependencies import Dependency
from eigenflow.maths.formulas.checking import Columns, Formula
from eigenflow.maths.formulas.search import MOST_COLUMNS, find_formulas, formulas_for, suspects
from eigenflow.maths.formulas.steps import MOST_KEYS
from eigenflow.maths.transforms import TRANSFORMS
from eigenflow.tables.table import Table

SAMPLED_ROWS = 2000
WIDEST = 3000


@dataclass(frozen=True)
class Leaks:
    """What gives the target. In a formula, the position past the last column stands for it."""

    formulas: list[Formula] = field(default_factory=list)  # each ties one column to the target
    columns: list[int] = field(default_factory=list)  # those columns
    joint: Formula | Dependency | None = None  # of several columns


def _recorded(cleaned: Cleaned) -> Callable[[Array, Array | None], Array]:
    """A function that gives these columns as the input had them, in some rows or in all."""
    table, transform = cleaned.table.unfilled(), cleaned.recipe.settings.transform
    bases = table.base_values

    def read(columns: Array, rows: Array | None) -> Array:
        values = table[:, columns] if rows is None else table.take(rows, columns)
        values = values.astype(float, copy=False) + bases[columns]
        return TRANSFORMS[transform].inverse(values) if transform else values

    return read


def _numeric(cleaned: Cleaned) -> Array:
    """The columns that can be searched. Changes, shares and residuals are not the input's."""
    table = cleaned.table
    if table.is_sparse or not cleaned.recipe.keeps_values:
        return np.empty(0, int)
    return (
        np.flatnonzero(~table.coding.is_indicator)
        if table.coding
        else np.arange(len(table.columns))
    )


def _in_table(formula: Formula, columns: Array) -> Formula:
    return replace(
        formula, column=int(columns[formula.column]), sources=columns[formula.sources].tolist()
    )


def _is_not_by_time(table: Table, columns: Columns, formula: Formula, positions: Array) -> bool:
    """Whether a formula is no accident of time: a change of era is a cut in any rising series."""
    if not table.timeline or len(columns.values[formula.column]) > MOST_KEYS:
        return True
    steps = np.diff(columns.values[formula.sources[0]])
    changes = np.diff(columns.sample[table.timeline.of_rows(positions).order, formula.column])
    return not np.ptp(steps) or np.sum(np.abs(changes) > 0) > 2 * len(
        columns.values[formula.column]
    )


def _is_plain(dependency: Dependency) -> bool:
    """Whether a linear equation is as simple as any formula: a change of unit, or a short sum."""
    sizes = np.abs(dependency.equation.coefficients)
    return len(sizes) == 1 or (not np.ptp(sizes) and dependency.equation.r2 > 0.9999)


def formula_columns(cleaned: Cleaned, dimension: Dimension) -> list[Formula]:
    """The formulas that give analysed columns from others, on every recorded row."""
    table, numeric, read = cleaned.table, _numeric(cleaned), _recorded(cleaned)
    if not 1 < len(numeric) <= WIDEST:
        return []
    positions = table.sample(SAMPLED_ROWS)
    sample = read(numeric, positions)
    searched = numeric[chosen := suspects(sample)]
    columns = Columns(sample[:, chosen], lru_cache(8)(lambda j: read(searched[[j]], None)[:, 0]))
    place = {int(column): j for j, column in enumerate(searched)}
    linear = [d for d in dimension.dependencies if d.kind != "near" and d.column in place]
    terms = {place[d.column]: [place[t] for t in d.equation.terms if t in place] for d in linear}
    settled = {place[d.column] for d in linear if _is_plain(d)}
    is_sound = partial(_is_not_by_time, table, columns, positions=positions)
    with single_thread():  # its many small products would wait for threads
        found = find_formulas(columns, terms, settled, is_sound)
    return [_in_table(formula, searched) for formula in found]


def _closest_to(target: Array, sample: Array) -> Array:
    """The columns to search: all, or in a wide table those that follow the target most closely."""
    if sample.shape[1] <= MOST_COLUMNS:
        return np.arange(sample.shape[1])
    ranks = np.argsort(np.argsort(target)) - (len(target) - 1) / 2
    centred = np.nan_to_num(sample - np.nanmean(sample, axis=0))
    closeness = np.abs(ranks @ centred) / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    return np.sort(np.argsort(-closeness, kind="stable")[: MOST_COLUMNS // 3])


def _is_one_to_one(target: Array, codes: Array) -> bool:
    """Whether each value goes with one class, and each class with one value."""
    known = ~np.isnan(target + codes)
    pairs = np.unique(target[known] + 1j * codes[known])
    return len(pairs) == len(np.unique(pairs.real)) == len(np.unique(pairs.imag))


def _same_classes(target: Array, codes: Array) -> bool:
    """Whether values and classes are one to one, in too many rows for chance."""
    counts = np.unique(codes[~np.isnan(target + codes)], return_counts=True)[1]
    is_evident = -counts @ np.log2(counts / counts.sum()) > 15 + 5 * len(counts)
    return bool(is_evident) and _is_one_to_one(target, codes)


def _recoded_classes(table: Table, target: Array, positions: Array) -> list[int]:
    """The columns, and categories' indicators, that are the target's classes by other names."""
    recorded, found = table.unfilled(), []
    sample, classes = recorded.take(positions[:200]), target[positions[:200]]
    for own in np.split(np.arange(len(table.columns)), np.flatnonzero(np.diff(table.owners)) + 1):
        codes = np.arange(1, len(own) + 1)
        if _is_one_to_one(classes, sample[:, own] @ codes):  # which few columns are
            found += own.tolist() if _same_classes(target, recorded[:, own] @ codes) else []
    return found


def find_leaks(cleaned: Cleaned) -> Leaks:
    """The columns that are the target in another form, and any formula of several that gives it."""
    table, numeric, read = cleaned.table, _numeric(cleaned), _recorded(cleaned)
    target = np.concatenate([target_values(table, block) for block in table.blocks])
    positions, width = table.sample(SAMPLED_ROWS, ~np.isnan(target)), len(table.columns)
    if table.is_sparse or width > WIDEST:
        return Leaks()
    leaking = _recoded_classes(table, target, positions) if table.classes else []
    if not len(numeric):
        return Leaks([], leaking)
    sample = read(numeric, positions)
    chosen = _closest_to(target[positions], sample)
    searched, last = np.append(numeric[chosen], width), len(chosen)
    columns = Columns(
        np.column_stack([sample[:, chosen], target[positions]]),
        lru_cache(8)(lambda j: target if j == last else read(searched[[j]], None)[:, 0]),
    )

    def ties(column: int, usable: Array) -> list[Formula]:
        found = formulas_for(columns, column, usable, with_lines=not table.classes)
        return [own for own in found if _is_not_by_time(table, columns, own, positions)]

    # A trait that only some classes have is a good predictor, so classes must be the result.
    single = {f.sources[0]: f for f in reversed(ties(last, np.arange(last))) if len(f.sources) == 1}
    for j in range(0 if table.classes else last):
        if found := ties(j, np.array([last])):
            single[j] = found[0]
    others = np.array(
        [j for j in range(last) if j not in single and searched[j] not in leaking], int
    )
    formulas = [_in_table(single[j], searched) for j in sorted(single)]
    leaking = sorted({*leaking, *searched[list(single)].tolist()})
    if table.classes:
        return Leaks(formulas, leaking)
    if several := ties(last, others):
        return Leaks(formulas, leaking, _in_table(several[0], searched))
    involved = np.append(others, last)
    linear = dependencies_among(columns.sample[:, involved], searched[involved])
    return Leaks(formulas, leaking, next((d for d in linear if d.column == width), None))
