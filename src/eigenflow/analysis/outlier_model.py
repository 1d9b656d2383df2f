"""What counts as an unusual row: distances from the ordinary rows, with limits taken from them."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from eigenflow.analysis.decomposition import follows_components, measure, reduce_table
from eigenflow.maths.blocks import SEED, Array, ordered_map, slices
from eigenflow.maths.gross import gross_outliers
from eigenflow.maths.imputation import Filler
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
from eigenflow.maths.sparse import Matrix
from eigenflow.maths.spectrum import TIE, Spectrum
from eigenflow.tables.stores import numbers_of
from eigenflow.tables.table import Block, Table

SEARCHED_ROWS = 3000
SEARCHED_COLUMNS = 500
PREDICTING_COMPONENTS = 30  # more would cost much, and predict a gap hardly better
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
    splits = [(np.flatnonzero(fold_of != k), np.flatnonzero(fold_of == k)) for k in range(folds)]
    if sample.timeline:  # new rows come later, and are as far from all fitted ones as a whole run
        splits = sample.timeline.splits(FOLDS)
    is_costly = np.prod(sample.shape) * min(sample.shape) > FOLD_WORK

    def judge(split: tuple[Array, Array]) -> tuple[Array, Array]:
        fitted, held = split
        fit = _fit(sample.only(fitted), scale, count)
        if not fit:
            return held, np.zeros((len(held), 2))
        return held, _distances(sample.only(held), _projection(*fit, count))[:, :2]

    positions, distances = zip(*ordered_map(judge, splits[: 1 if is_costly else None]), strict=True)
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
    held = _held_out(sample, projection) if is_most or sample.timeline else None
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


def as_judged(unfilled: Array, projection: Projection) -> Array:
    """The rows with each gap at what the components predict, where it makes no row unusual."""
    return Filler.of_components(projection, PREDICTING_COMPONENTS).fill(unfilled)


def judged_block(block: Block, projection: Projection) -> tuple[Matrix, Array | None]:
    """A block's rows `as_judged`, and its gaps if it has any."""
    if block.unfilled is None:
        return block.matrix(), None
    unfilled = numbers_of(block.unfilled)
    return as_judged(unfilled, projection), np.isnan(unfilled)


def _judged_rows(table: Table, positions: Array, projection: Projection) -> Table:
    if not table.is_filled:
        return table.only(positions)
    rows, weights = as_judged(table.unfilled().take(positions), projection), table.weights()
    return table.with_rows(rows, None if weights is None else weights[positions], positions)


def _farthest_rows(table: Table, projection: Projection) -> Array:
    """The fitted rows with the largest T squared and Q: those past the reach of a sample."""
    count = int(np.clip(3 * table.rows // SEARCHED_ROWS, 10, SEARCHED_ROWS // 10))
    fitted = table.fitted_sample(table.rows)
    distances = _distances(table, projection)[fitted, :2]
    return fitted[np.unique(np.argsort(-distances, axis=0, kind="stable")[:count])]


def _gross_rows(table: Table, projection: Projection, every_row: bool) -> tuple[Table, Array]:
    """The rows that were searched, and which are gross outliers. A rare value makes none."""
    scaling = projection.scaling
    positions = table.fitted_sample(min(_sample_size(table), SEARCHED_ROWS))
    if every_row and len(positions) < scaling.rows:
        farthest = _farthest_rows(table, projection)
        positions = np.append(positions, farthest[~np.isin(farthest, positions)])
    searched = _judged_rows(table, positions, projection)
    columns = scaling.active
    columns = columns[~table.coding.is_indicator[columns]] if table.coding else columns
    columns = columns[sample_positions(len(columns), SEARCHED_COLUMNS)]
    order = searched.sample(searched.rows)
    values = searched[:, columns][order]
    recorded = table.unfilled().take(positions, columns) if table.is_filled else values
    is_gross = np.zeros(searched.rows, bool)
    is_gross[order[gross_outliers(values, scaling.scale, recorded)]] = True
    return searched, is_gross


def _sample_size(table: Table) -> int:
    return sample_size(len(table.columns), fewest=2000)  # a limit needs rows beyond it


def fit_outlier_model(
    table: Table, projection: Projection, spectrum: Spectrum, level: float, every_row: bool = False
) -> OutlierModel:
    """Fit the limits. With `every_row`, a pass makes sure that no gross outlier is overlooked."""
    scaling = projection.scaling
    searched, is_gross = _gross_rows(table, projection, every_row)
    others = searched.only(np.flatnonzero(~is_gross)) if is_gross.any() else searched
    count = len(projection.eigenvalues) if follows_components(table) else "all"
    fit = _fit(others, scaling.scale, count) if is_gross.any() else None
    if fit is None:
        sample = _judged_rows(table, table.fitted_sample(_sample_size(table)), projection)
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
