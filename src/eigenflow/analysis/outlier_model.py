"""What counts as an unusual row: distances from the ordinary rows, with limits taken from them."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from eigenflow.analysis.decomposition import follows_components, measure, reduce_table
from eigenflow.maths.blocks import SEED, Array, ordered_map, slices
from eigenflow.maths.gross import gross_outliers
from eigenflow.maths.outliers import (
    Limits,
    moved_limit,
    normal_limits,
    singleton_counts,
    tail_limit,
    without_strays,
)
from eigenflow.maths.projection import Projection
from eigenflow.maths.sampling import SAMPLE_CELLS, sample_positions, sample_size
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import TIE, Spectrum
from eigenflow.tables.table import Table

SEARCHED_ROWS = 3000
SEARCHED_COLUMNS = 500
FOLDS = 5
FOLD_WORK = 2e9  # rows times columns times the smaller of the two; past it, one fold must do


@dataclass(frozen=True)
class OutlierModel:
    """The limits that flag fitted and new rows, and any projection fitted without outliers."""

    # The components of the rows that are no gross outliers. None if that is all of them.
    projection: Projection | None
    fitted_limits: Limits
    new_limits: Limits
    gross_excess: float = inf  # a row this far past the limits is a gross outlier


def _fit(table: Table, scale: bool, count: int | str) -> tuple[Scaling, Spectrum] | None:
    moments = measure(table, count)
    scaling = table.scaling(moments, scale)
    if not scaling.varies.any():
        return None
    return scaling, reduce_table(table, moments, scaling, count)[0]


def _in_proportion(values: Array, weights: Array | None) -> Array:
    """Evenly spaced quantiles of weighted values, as many as the values are worth."""
    if weights is None or not np.ptp(weights):
        return values
    order, count = np.argsort(values), round(weights.sum() ** 2 / (weights @ weights))
    steps = (np.arange(count) + 0.5) / count * weights.sum()
    return values[order[np.searchsorted(np.cumsum(weights[order]), steps)]]


def _projection(scaling: Scaling, spectrum: Spectrum, count: int) -> Projection:
    return Projection.of(scaling, spectrum, min(count, len(spectrum.eigenvectors)), False)


def _held_out(sample: Table, projection: Projection) -> tuple[Array, Array] | None:
    """Rows' positions, and their T squared and Q from a fit without them."""
    count, scale = len(projection.eigenvalues), projection.scaling.scale
    if sample.rows < 2 * FOLDS:
        return None
    # Few rows get more folds, as a fit to four fifths of them is clearly worse than one to all.
    folds = 2 * FOLDS if sample.rows < 200 and np.prod(sample.shape) < 100_000 else FOLDS
    fold_of = np.empty(sample.rows, int)
    fold_of[sample.sample(sample.rows)] = (
        np.random.default_rng(SEED).permutation(sample.rows) % folds
    )
    is_costly = np.prod(sample.shape) * min(sample.shape) > FOLD_WORK

    def judge(fold: int) -> tuple[Array, Array]:
        held = np.flatnonzero(fold_of == fold)
        fit = _fit(sample.only(np.flatnonzero(fold_of != fold)), scale, count)
        if not fit:
            return held, np.zeros((len(held), 2))
        return held, _distances(sample.only(held), _projection(*fit, count))[:, :2]

    positions, distances = zip(*ordered_map(judge, range(1 if is_costly else folds)), strict=True)
    return np.concatenate(positions), np.vstack(distances)


def _distances(sample: Table, projection: Projection) -> Array:
    return np.vstack(list(ordered_map(lambda b: projection.distances(b.matrix()), sample.blocks)))


def _singleton_counts(sample: Table) -> Array:
    strips = slices(len(sample.columns), max(SAMPLE_CELLS // sample.rows, 1))
    return np.asarray(sum(singleton_counts(sample[:, strip]) for strip in strips))


def _limits(
    sample: Table, projection: Projection, spectrum: Spectrum, level: float
) -> tuple[Limits, Limits]:
    """The outlier limits for fitted rows and for new rows.

    Normal theory is the floor. Real rows have longer tails, and these raise the limits.
    """
    scaling, weights = projection.scaling, sample.weights()
    is_most = sample.rows > max(scaling.rows / 2, 2)
    normal_fitted, normal_new = normal_limits(scaling, spectrum, len(projection.eigenvalues), level)
    chance = level / 2 if np.isfinite(normal_fitted.q) else level
    own = [_in_proportion(d, weights) for d in _distances(sample, projection)[:, :2].T]
    floors = np.array([[limits.t2, limits.q] for limits in (normal_fitted, normal_new)])
    fitted = np.maximum(floors[0], [tail_limit(without_strays(d), chance, True) for d in own])
    held = _held_out(sample, projection) if is_most else None
    if held is None:  # carry the fitted rows' tail over, by what theory says of overfitting
        tails = np.maximum(floors[0], [tail_limit(tail, chance) for tail in own])
        with np.errstate(invalid="ignore"):
            new = floors[1] * np.nan_to_num(tails / floors[0], nan=1)
    else:
        weights = None if weights is None else weights[held[0]]
        tails = np.array([tail_limit(_in_proportion(d, weights), chance) for d in held[1].T])
        new = np.maximum(floors[1], tails)
    moved = moved_limit(_singleton_counts(sample), level) if is_most else 0
    if not is_most and sample.is_sparse:  # new rows of counts often have a column that none had
        moved = inf
    # A limit may be some row's own distance, and rounding must not put its equals past it.
    fitted, new = fitted * (1 + TIE), new * (1 + TIE)
    return Limits(*fitted.tolist()), Limits(float(new[0]), float(new[1]), moved)


def _sample_of(table: Table) -> Table:
    """A sample of the rows that have any weight."""
    size = sample_size(len(table.columns), fewest=2000)  # a limit needs rows beyond it
    return table.only(table.fitted_sample(size))


def _gross_rows(sample: Table, scaling: Scaling) -> tuple[Table, Array]:
    """The rows that were searched, and which are gross outliers. A rare value makes none."""
    searched = sample.only(sample.sample(SEARCHED_ROWS)) if sample.rows > SEARCHED_ROWS else sample
    columns = scaling.active
    columns = columns[~sample.coding.is_indicator[columns]] if sample.coding else columns
    columns = columns[sample_positions(len(columns), SEARCHED_COLUMNS)]
    is_gross = np.zeros(searched.rows, bool)
    is_gross[gross_outliers(searched[:, columns], scaling.scale)] = True
    return searched, is_gross


def fit_outlier_model(
    table: Table, projection: Projection, spectrum: Spectrum, level: float
) -> OutlierModel:
    sample, scaling = _sample_of(table), projection.scaling
    searched, is_gross = _gross_rows(sample, scaling)
    others = searched.only(np.flatnonzero(~is_gross)) if is_gross.any() else searched
    count = len(projection.eigenvalues) if follows_components(table) else "all"
    fit = _fit(others, scaling.scale, count) if is_gross.any() else None
    if fit is None:
        fitted, new = _limits(sample, projection, spectrum, level)
        if table.rows > scaling.rows:  # rows of no weight were not fitted, and may lie anywhere
            fitted = replace(
                fitted, q=fitted.q if np.isfinite(fitted.q) else new.q, moved=new.moved
            )
        return OutlierModel(None, fitted, new)
    ordinary = _projection(*fit, len(projection.eigenvalues))
    fitted, new = _limits(others, ordinary, fit[1], level)
    # The outliers were not fitted, so one of them may break what holds in all the other rows.
    fitted = replace(fitted, q=fitted.q if np.isfinite(fitted.q) else new.q, moved=new.moved)
    excess = fitted.excess(_distances(searched, ordinary))
    nearest, farthest = excess[is_gross].min(), max(excess[~is_gross].max(), 1)
    return OutlierModel(ordinary, fitted, new, float(np.sqrt(max(nearest, farthest) * farthest)))
