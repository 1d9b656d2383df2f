"""Has it changed? A batch of new rows as a whole, against the fitted ones."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from eigenflow.analysis.target import group_codes
from eigenflow.maths import drift
from eigenflow.maths.blocks import Array
from eigenflow.maths.drift import Baseline
from eigenflow.maths.moments import Moments
from eigenflow.maths.outliers import new_row_variances, new_row_variances_of_leading
from eigenflow.maths.sampling import sample_size
from eigenflow.maths.spectrum import Spectrum
from eigenflow.tables.table import Table

if TYPE_CHECKING:
    from eigenflow.analysis.model import Model

LEVEL = 0.01  # for the components together
COLUMN_LEVEL = 0.003
FEWEST_ROWS = 5
MOST_NAMED = 10


@dataclass(frozen=True)
class Drift:
    """Per shown component: the batch's mean in fitted deviations, and its ratio of deviations."""

    shift: Array
    spread: Array
    p_level: Array
    p_spread: Array
    columns: dict[str, float]  # those that moved most, with their shifts
    moved_columns: int

    @property
    def p(self) -> Array:
        return np.asarray(np.minimum(2 * np.minimum(self.p_level, self.p_spread), 1))

    @property
    def changed(self) -> Array:
        return self.p < LEVEL / len(self.p)

    @property
    def has_changed(self) -> bool:
        """In any component or column."""
        return bool(self.changed.any() or self.columns)


def _normal_baseline(model: Model) -> Baseline:
    """That of independent, normal rows: the components, and then the columns."""
    scaling, variances = model.projection.scaling, model.shown.score_variances
    mean = np.append(np.zeros(len(variances)), scaling.mean)
    variance = np.append(variances, scaling.deviation**2)
    return Baseline(
        scaling.effective_rows, mean, variance, np.full(len(mean), 3.0), np.ones(len(mean))
    )


def fit_baseline(table: Table, model: Model) -> Baseline:
    """The fitted rows' tails and dependence, from a sample. New rows have no weights."""
    baseline, size = _normal_baseline(model), sample_size(len(table.columns), cost=8, most=5000)
    positions = table.timeline.thinned(size) if table.timeline else table.fitted_sample(size)
    rows = table.take(positions)
    values = np.hstack([model.shown_scores(model.projection.scores(rows)), rows])
    squares = (centred := values - values.mean(axis=0)) ** 2
    if table.blocks[0].weights is not None:
        baseline = replace(
            baseline, rows=len(rows), mean=values.mean(axis=0), variance=values.var(axis=0, ddof=1)
        )
    inflation, per_row = baseline.inflation, table.rows / len(rows)
    if table.timeline:
        inflation = drift.inflation_in_time(centred)
        inflation = np.maximum(
            np.where(inflation > 2, inflation * per_row, inflation),
            1 / table.timeline.effective_share,
        )
    if table.groups and (groups := group_codes(table)) is not None:
        by_groups = drift.inflation_by_units(centred, groups[positions])
        inflation = np.maximum(inflation, 1 + (by_groups - 1) * per_row)
    tails = np.mean((squares / np.maximum(squares.mean(axis=0), 1e-300)) ** 2, axis=0)
    return replace(baseline, kurtosis=tails, inflation=inflation)


def _expected_variances(model: Model) -> Array:
    """For each shown component, the variance of new rows over that of the fitted ones."""
    scaling, count = model.projection.scaling, model.components
    rows, width = max(round(scaling.effective_rows), 3), len(scaling.active)
    spectrum = Spectrum(model.eigenvalues, np.empty(0), float(scaling.variances.sum()), None)
    values = model.eigenvalues[: rows - 1]
    if spectrum.left_after(len(values)) > 1e-9 * spectrum.total and len(values) < width:
        expected = new_row_variances_of_leading(spectrum, rows, width)[: len(values)]
    else:
        expected = new_row_variances(values, rows, width)[: len(values)]
    ratios = np.append(expected / values, np.ones(count))[:count]
    if not model.rotation:
        return ratios
    mixtures = np.linalg.inv(model.rotation.turn) ** 2
    return np.asarray(mixtures @ ratios / mixtures.sum(axis=1))


def power_sums(scores: Array) -> Array:
    """The sums of each component's scores, and of their second to fourth powers."""
    squares = scores * scores
    return np.array([own.sum(axis=0) for own in (scores, squares, squares * scores, squares**2)])


def judge_drift(model: Model, sums: Array, moments: Moments) -> Drift:
    """Test a batch, given the `power_sums` of its shown scores and its columns' moments."""
    baseline = model.baseline or _normal_baseline(model)
    count = model.components
    rows = moments.rows
    own, columns = baseline[:count], baseline[count:]
    mean, second, third, fourth = sums / rows
    squares = np.maximum(second - mean**2, 1e-300)
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / squares / squares
    variance = squares * rows / max(rows - 1, 1)
    deviation = np.sqrt(model.shown.score_variances)
    shift, spread = (mean - own.mean) / deviation, np.sqrt(variance / own.variance)
    if rows < FEWEST_ROWS:
        return Drift(
            shift, spread if rows > 1 else spread * np.nan, shift * np.nan, shift * np.nan, {}, 0
        )
    expected = own.variance * _expected_variances(model)
    active = model.projection.scaling.active
    chances = drift.chance_of_level(columns, rows, moments.mean, moments.variance)[active]
    shifts = (moments.mean - columns.mean)[active] / model.projection.scaling.deviation[active]
    moved = np.flatnonzero(chances < COLUMN_LEVEL / len(active))
    largest = moved[np.argsort(-np.abs(shifts[moved]), kind="stable")][:MOST_NAMED]
    return Drift(
        shift,
        spread,
        drift.chance_of_level(own, rows, mean, variance),
        drift.chance_of_spread(own, rows, variance, np.minimum(kurtosis, rows), expected),
        {model.varying_columns[j]: float(shifts[j]) for j in largest},
        len(moved),
    )
