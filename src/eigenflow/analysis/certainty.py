"""How sure the components are: 95% intervals, and which neighbours cannot be told apart."""

from dataclasses import dataclass

import numpy as np

from eigenflow.analysis.model import Model
from eigenflow.analysis.sample import SHOWN_COMPONENTS, Sample
from eigenflow.analysis.target import group_codes
from eigenflow.maths import correlations
from eigenflow.maths.adequacy import Adequacy, adequacy
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments
from eigenflow.maths.resampling import Resampled, Resampler, resample, unseen_bias
from eigenflow.maths.rotation import climb, nearest_orthogonal, promax_step
from eigenflow.maths.sampling import sample_positions, sample_size
from eigenflow.maths.spectrum import Spectrum
from eigenflow.tables.table import Table

FEWEST_UNITS, MOST_UNITS = 10, 2000
SPARE_COMPONENTS = 5  # beyond those that get intervals, for them to turn towards
RUN_ROWS = 4  # the independent rows that a resampled run of a series is worth
LEADING = 5
ROTATED_COLUMNS = 100
MODEST_WIDTH = 300
SETTLED = np.cos(np.radians(20))  # nine resamples in ten must turn a component by less


@dataclass(frozen=True)
class LoadingInterval:
    component: int
    column: int  # among those that vary
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Certainty:
    """Bootstrap intervals for shares and loadings, and the components that are unstable."""

    units: int  # the rows or groups that were resampled; 0 if there are too few
    shares: Array  # low and high, for the first kept components
    loadings: list[LoadingInterval]  # of the components that are shown
    too_close: list[int]  # components that chance could swap with the next
    unsettled: list[int]  # rotated components that resamples turn another way
    adequacy: Adequacy | None


def _resampler(table: Table, scored: Sample) -> tuple[Array, Resampler] | None:
    """A sample of the fitted rows that takes whole groups, as far as it has room for them.

    Otherwise it takes the most unusual rows for certain, since so much of the doubt is theirs.
    """
    weights, counted = table.weights(), table.fitted_sample(table.rows)
    size = sample_size(len(table.columns), cost=2, fewest=60, most=MOST_UNITS)
    codes = group_codes(table)
    if table.timeline and not table.groups:  # runs so long that they hardly depend on each other
        codes = table.timeline.blocks(int(table.rows * table.timeline.effective_share / RUN_ROWS))
    if codes is not None:
        _, first, units = np.unique(codes[counted], return_index=True, return_inverse=True)
        drawn = np.sort(first)[
            sample_positions(len(first), max(size * len(first) // len(units), 50))
        ]
        inside = np.flatnonzero(np.isin(units, units[drawn]))
        inside = inside[sample_positions(len(inside), 2 * size)]
        units = np.unique(first[units[inside]], return_inverse=True)[1]
        taken = np.full(units.max() + 1, len(drawn) / len(first))
    else:
        is_certain = np.isin(counted, scored.positions[scored.most_unusual(size // 10)])
        others = np.flatnonzero(~is_certain)
        drawn = others[sample_positions(len(others), size - int(is_certain.sum()))]
        inside = np.union1d(drawn, np.flatnonzero(is_certain))
        taken = np.where(is_certain[inside], 1, len(drawn) / len(others))
        units = np.arange(len(inside))
    if units.max() + 1 < FEWEST_UNITS:
        return None
    positions = counted[inside]
    own = np.ones(len(positions)) if weights is None else weights[positions]
    return positions, Resampler.of(units, own, taken)


def _rows_and_stretch(table: Table, model: Model, positions: Array) -> tuple[Array, Array | None]:
    scaling = model.projection.scaling
    rows = (scaling.centred(table.take(positions)) / scaling.divisor)[:, scaling.active]
    if not scaling.scale:
        return rows, None
    stretch = rows**2
    if table.coding:  # an indicator's squared scale is its mean
        own = table.coding.is_indicator[scaling.active]
        stretch[:, own] = (
            rows[:, own] * (scaling.divisor / scaling.mean.clip(1e-300))[scaling.active][own]
        )
    return rows, stretch


def _turned(model: Model, found: Resampled, chosen: Array) -> tuple[Array | None, list[int]]:
    """The resamples' loadings as they are shown, and the components that are `unsettled`.

    Each is rotated afresh, from the turn that brings it nearest to the table's own.
    """
    if not model.rotation or model.components > found.loadings.shape[2]:
        return None if model.rotation else found.loadings, []
    resampled = found.loadings[..., : model.components]
    target = model.projection.loadings[chosen] @ nearest_orthogonal(model.rotation.turn)
    starts = nearest_orthogonal(resampled.swapaxes(1, 2) @ target)
    turns = climb(resampled, starts, 200 if model.components < 4 else 30, 1e-3)
    cosines = np.quantile(np.sum(starts * turns, axis=1), 0.1, axis=0)
    turned = resampled @ turns
    turned = turned @ promax_step(turned) if model.rotation.method == "promax" else turned
    return turned, np.flatnonzero(cosines[:SHOWN_COMPONENTS] < SETTLED).tolist()


def _loading_intervals(
    model: Model, loadings: Array, chosen: Array, leaders: Array, reach: float
) -> list[LoadingInterval]:
    """Confidence intervals for the loadings of each component's leading columns.

    `loadings` are the resamples', standardized.
    """
    errors = reach * loadings.std(axis=0)
    intervals = []
    for k, columns in enumerate(leaders.T):
        for j in columns.tolist():
            value, error = model.shown.loadings[j, k], errors[np.searchsorted(chosen, j), k]
            ends = value + error * np.array([-1, 1])
            if abs(value) < 0.999 and not (model.rotation and model.rotation.method == "promax"):
                # A correlation's errors are even on Fisher's scale.
                ends = np.tanh(np.arctanh(value) + (ends - value) / (1 - value**2))
            elif abs(value) <= 1:
                ends = ends if model.rotation else ends.clip(-1, 1)
            intervals.append(LoadingInterval(k, j, float(value), *ends.tolist()))
    return intervals


def _adequacy(table: Table, moments: Moments, model: Model, rank: int | None) -> Adequacy | None:
    scaling = model.projection.scaling
    width, rows = len(scaling.active), scaling.effective_rows
    rows *= table.timeline.effective_share if table.timeline else 1
    if (
        table.coding
        or not moments.has_products
        or rank != width
        or not 2 <= width <= min(MODEST_WIDTH, rows)
    ):
        return None
    return adequacy(correlations.from_moments(moments)(scaling.active, scaling.active), rows)


def assess(
    table: Table, moments: Moments, spectrum: Spectrum, model: Model, scored: Sample
) -> Certainty:
    """Bootstrap the components for their intervals, and measure the sampling adequacy."""
    from scipy.special import stdtrit  # slow to import

    sampled = suited = None
    if not model.recipe.margins:  # the rows of a cross-table are no sample
        sampled, suited = _resampler(table, scored), _adequacy(table, moments, model, spectrum.rank)
    if not sampled:
        return Certainty(0, np.empty((0, 2)), [], [], [], suited)
    (positions, resampler), scaling = sampled, model.projection.scaling
    count = min(model.components, SHOWN_COMPONENTS)
    held = min(count + SPARE_COMPONENTS, len(spectrum.eigenvectors))
    values = spectrum.eigenvalues[:held]
    ranked = np.column_stack([model.shown.ranked(k) for k in range(count)])
    chosen = np.unique(ranked[: max(ROTATED_COLUMNS // count if model.rotation else 0, LEADING)])
    if model.rotation and len(ranked) <= ROTATED_COLUMNS:
        chosen = np.arange(len(ranked))
    rows, stretch = _rows_and_stretch(table, model, positions)
    vectors = spectrum.eigenvectors[:held]
    found = resample(resampler, rows, stretch, values, vectors, scaling.variances, chosen)

    units = resampler.counts.shape[1]
    weights = np.bincount(resampler.units, resampler.shares)
    reach = float(stdtrit(max(1 / (weights @ weights) - 1, 2), 0.975))
    left_over = spectrum.padded(spectrum.rank or min(scaling.rows - 1, len(scaling.active)))[held:]
    shares = spectrum.shares[:held]
    bias = found.shares.mean(axis=0) - shares
    bias += unseen_bias(values, left_over, scaling.effective_rows) / spectrum.total
    error = reach * found.shares.std(axis=0)
    # The estimate of the bias is itself unsure, so it only ever widens the interval.
    low, high = shares - error - np.maximum(bias, 0), shares + error - np.minimum(bias, 0)
    is_close = -np.diff(values) <= found.chance_gaps
    loadings, unsettled = _turned(model, found, chosen)
    intervals = []
    if loadings is not None:
        loadings = loadings / np.sqrt(found.variances)[:, :, None]
        intervals = _loading_intervals(model, loadings, chosen, ranked[:LEADING], reach)
    return Certainty(
        units,
        np.column_stack([low, high])[:count].clip(0, 1),
        intervals,
        np.flatnonzero(is_close[:count]).tolist(),
        unsettled,
        suited,
    )
