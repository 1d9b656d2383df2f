"""`compare`: whether each group or period of a label has the components of the whole table."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenflow.analysis.decomposition import measure, reduce_table
from eigenflow.analysis.model import Model
from eigenflow.analysis.target import group_codes
from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import in_natural_order
from eigenflow.maths.blocks import SEED, Array
from eigenflow.maths.projection import Projection
from eigenflow.maths.rotation import nearest_orthogonal
from eigenflow.maths.sampling import sample_size
from eigenflow.tables.table import Table

SAME, SIMILAR = 0.95, 0.85  # congruences (Lorenzo-Seva and ten Berge)
MOST_GROUPS, PERIODS = 24, 4
FEWEST_ROWS = 5
DRAWS = 39


@dataclass(frozen=True)
class GroupFit:
    """One group's components, aligned with the whole table's. They are NaN if it is too small."""

    group: str
    rows: int
    congruence: Array  # Tucker's
    proportion: Array  # of the group's own variance
    differs: bool = False  # more than as many rows that are drawn at random


def _groups(table: Table, label: str) -> Iterator[tuple[str, Array]]:
    """Each value's name and which rows have it. Many numbers or dates are cut into periods."""
    from eigenflow.cleaning.time import times_of

    column = table.label(label)
    if (count := column.drop_nulls().n_unique()) <= MOST_GROUPS:
        text = column.cast(str)
        for name in sorted(text.drop_nulls().unique(), key=in_natural_order):
            yield name, (text == name).fill_null(False).to_numpy()
        return
    if (times := times_of(column, label)) is None:
        raise EigenflowError(
            f"`compare` names '{label}', which has {count:,} values. It takes up to {MOST_GROUPS}, "
            "or numbers or dates, which it cuts into periods."
        )
    periods = np.searchsorted(np.nanquantile(times, np.arange(1, PERIODS) / PERIODS), times)
    for period in np.unique(periods[~np.isnan(times)]):
        inside = np.flatnonzero(is_inside := (periods == period) & ~np.isnan(times))
        first, last = (column[int(inside[end(times[inside])])] for end in (np.argmin, np.argmax))
        yield f"{first} to {last}", is_inside


def _aligned(table: Table, model: Model, positions: Array) -> tuple[Array, Array]:
    """These rows' congruence with the whole table on each shown component, and their shares."""
    part, whole, count = table.only(positions), model.projection, model.components
    moments = measure(part, count)
    scaling = part.scaling(moments, whole.scaling.scale)
    loadings = np.zeros((len(table.columns), count))
    if not scaling.varies.any():
        return np.zeros(count), np.zeros(count)
    spectrum, found = reduce_table(part, moments, scaling, count)
    loadings[scaling.active, :found] = Projection.of(scaling, spectrum, found, False).loadings
    own, target = loadings[whole.scaling.active], whole.loadings
    own, correlations = own @ nearest_orthogonal(own.T @ target), np.eye(count)
    if rotation := model.rotation:
        own = own @ rotation.turn
        target = target @ rotation.turn
        correlations = rotation.correlations
    lengths = np.maximum(np.linalg.norm(own, axis=0) * np.linalg.norm(target, axis=0), 1e-300)
    return np.sum(own * target, axis=0) / lengths, np.diag(
        correlations @ own.T @ own
    ) / spectrum.total


def _random_groups(table: Table, size: int) -> Iterator[Array]:
    """So many rows at random: a stretch of time, or whole groups, if the rows come in those."""
    rng = np.random.default_rng(SEED)
    fitted = table.fitted_sample(table.rows)
    codes = group_codes(table)
    order = (
        table.timeline.order[np.isin(table.timeline.order, fitted)] if table.timeline else fitted
    )
    units = (
        np.arange(len(fitted))
        if codes is None
        else np.unique(codes[fitted], return_inverse=True)[1]
    )
    for _ in range(DRAWS):
        if table.timeline:
            yield np.roll(order, rng.integers(len(order)))[:size]
        else:
            yield fitted[np.argsort(rng.permutation(units.max() + 1)[units], kind="stable")[:size]]


def compare_groups(table: Table, model: Model, label: str) -> list[GroupFit]:
    """Fit each group of a label, and turn its components as near as they go to the whole's."""
    weights, fits = table.weights(), []
    most = sample_size(len(table.columns), fewest=1000)
    for name, is_inside in _groups(table, label):
        is_inside = is_inside & (True if weights is None else weights > 0)
        positions, rows = table.sample(most, is_inside), int(is_inside.sum())
        if rows < max(FEWEST_ROWS, model.components + 2):
            fits.append(GroupFit(name, rows, nothing := np.full(model.components, np.nan), nothing))
            continue
        congruence, proportion = _aligned(table, model, positions)
        by_chance = (
            _aligned(table, model, own)[0].min()
            for own in _random_groups(table, min(len(positions), 2000))
        )
        differs = congruence.min() < SAME and all(congruence.min() < own for own in by_chance)
        fits.append(GroupFit(name, rows, congruence, proportion, bool(differs)))
    return fits
