"""What counts as an unusual row: distances from the ordinary rows, with limits taken from them."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from eigenflow.analysis.decomposition import measure, reduce_table
from eigenflow.maths.blocks import SEED, Array, ordered_map, sample_positions
from eigenflow.maths.gross import gross_outliers
from eigenflow.maths.outliers import Limits, moved_limit, normal_limits, tail_limit, without_strays
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum
from eigenflow.tables.table import Table, table_of

SAMPLE_ROWS = 20_000
SAMPLE_CELLS = 8_000_000
SEARCHED_ROWS = 3000
SEARCHED_COLUMNS = 500
FOLDS = 5
FOLD_WORK = 2e9  # rows times columns times the smaller of the two


@dataclass(frozen=True)
class Guard:
    # The components of the rows that are no gross outliers. None if that is all of them.
    projection: Projection | None
    fitted_limits: Limits
    new_limits: Limits
    gross_excess: float = inf  # a row this far past the limits is a gross outlier


def _fit(
    like: Table, rows: Array, scale: bool, count: int | str
) -> tuple[Scaling, Spectrum] | None:
    table = table_of(rows, like.columns, like.precisions)
    moments = measure(table)
    scaling = Scaling.of(moments, table.precision, scale)
    return (
        (scaling, reduce_table(table, moments, scaling, count)[0]) if scaling.varies.any() else None
    )


def _projection(scaling: Scaling, spectrum: Spectrum, count: int) -> Projection:
    return Projection.of(scaling, spectrum, min(count, len(spectrum.eigenvalues)), False)


def _held_out(like: Table, rows: Array, projection: Projection) -> Array | None:
    """Each row's T squared and Q from a fit without it, if that is affordable and possible."""
    count, scale = len(projection.eigenvalues), projection.scaling.scale
    if rows.size * min(rows.shape) > FOLD_WORK or len(rows) < 2 * FOLDS:
        return None
    # Few rows get more folds, as a fit to four fifths of them is clearly worse than one to all.
    folds = 2 * FOLDS if len(rows) < 200 and rows.size < 100_000 else FOLDS
    fold_of = np.random.default_rng(SEED).permutation(len(rows)) % folds

    def distances(fold: int) -> Array:
        if not (fit := _fit(like, rows[fold_of != fold], scale, count)):
            return np.empty((0, 2))
        return _projection(*fit, count).scores_and_distances(rows[fold_of == fold])[:, -2:]

    return np.vstack(list(ordered_map(distances, range(folds))))


def _limits(
    like: Table, rows: Array, projection: Projection, spectrum: Spectrum, level: float
) -> tuple[Limits, Limits]:
    """Normal theory is the floor. Real rows have longer tails, and these raise the limits."""
    scaling = projection.scaling
    normal_fitted, normal_new = normal_limits(scaling, spectrum, len(projection.eigenvalues), level)
    chance = level / 2 if np.isfinite(normal_fitted.q) else level
    own = projection.scores_and_distances(rows)[:, -2:]
    floors = np.array([[limits.t2, limits.q] for limits in (normal_fitted, normal_new)])
    fitted = np.maximum(floors[0], [tail_limit(without_strays(d), chance) for d in own.T])
    held = _held_out(like, rows, projection) if len(rows) > scaling.rows / 2 else None
    if held is None:  # carry the fitted rows' tail over, by what theory says of overfitting
        tails = np.maximum(floors[0], [tail_limit(tail, chance) for tail in own.T])
        with np.errstate(invalid="ignore"):
            new = floors[1] * np.nan_to_num(tails / floors[0], nan=1)
    else:
        new = np.maximum(floors[1], [tail_limit(tail, chance) for tail in held.T])
    moved = moved_limit(rows, level) if len(rows) > scaling.rows / 2 else 0
    return Limits(*fitted.tolist()), Limits(float(new[0]), float(new[1]), moved)


def _counted_rows(table: Table) -> Array:
    """A sample of the rows that have any weight."""
    size = int(np.clip(SAMPLE_CELLS // len(table.columns), 2000, SAMPLE_ROWS))
    weights = table.weights()
    counted = np.arange(table.rows) if weights is None else np.flatnonzero(weights)
    return table.take(counted[sample_positions(len(counted), size)])


def _gross_rows(rows: Array, scaling: Scaling) -> tuple[Array, Array]:
    """The rows that were searched, and which of them are gross outliers."""
    rows = rows[sample_positions(len(rows), SEARCHED_ROWS)]
    columns = scaling.active[sample_positions(len(scaling.active), SEARCHED_COLUMNS)]
    is_gross = np.zeros(len(rows), bool)
    is_gross[gross_outliers(rows[:, columns], scaling.scale)] = True
    return rows, is_gross


def fit_guard(table: Table, projection: Projection, spectrum: Spectrum, level: float) -> Guard:
    rows, scaling = _counted_rows(table), projection.scaling
    searched, is_gross = _gross_rows(rows, scaling)
    fit = _fit(table, searched[~is_gross], scaling.scale, "all") if is_gross.any() else None
    if fit is None:
        fitted, new = _limits(table, rows, projection, spectrum, level)
        if table.rows > scaling.rows:  # rows of no weight were not fitted, and may lie anywhere
            fitted = replace(
                fitted, q=fitted.q if np.isfinite(fitted.q) else new.q, moved=new.moved
            )
        return Guard(None, fitted, new)
    ordinary = _projection(*fit, len(projection.eigenvalues))
    fitted, new = _limits(table, searched[~is_gross], ordinary, fit[1], level)
    # The outliers were not fitted, so one of them may break what holds in all the other rows.
    fitted = replace(fitted, q=fitted.q if np.isfinite(fitted.q) else new.q, moved=new.moved)
    excess = fitted.excess(ordinary.distances(searched))
    nearest, farthest = excess[is_gross].min(), max(excess[~is_gross].max(), 1)
    return Guard(ordinary, fitted, new, float(np.sqrt(max(nearest, farthest) * farthest)))
