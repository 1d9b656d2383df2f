"""Keep or drop each column, judged against a target, with the reason in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenflow.analysis.correlations import correlations_of
from eigenflow.analysis.decomposition import measure_for_columns
from eigenflow.analysis.dimension import find_dimension
from eigenflow.analysis.results import Screening, Shortlist
from eigenflow.analysis.target import (
    TargetSample,
    as_columns,
    design_effect,
    independent_rows,
    joint_table,
    target_sample,
)
from eigenflow.base.errors import listing
from eigenflow.base.names import is_id_name
from eigenflow.maths import correlations, relevance, serial, shortlist
from eigenflow.maths.blocks import Array
from eigenflow.maths.correlations import Correlate
from eigenflow.maths.sampling import sample_positions, sample_size
from eigenflow.maths.scaling import Scaling
from eigenflow.settings.keys import Selection
from eigenflow.tables.table import Table, check_range

TESTS = 4  # they share the significance level
SHORTEST_COUNTER = 20
SHORTLIST_SLACK = 0.01  # the R squared that a shorter list may cost
MOST_GIVEN = 100  # columns to allow for, where each takes work on the table itself


def identifiers(names: Sequence[str], sample: Array, positions: Array) -> Array:
    """Which columns are identifiers: row counters, or distinct whole numbers named like an id."""
    start = sample[0] - positions[0]
    found = ((start == 0) | (start == 1)) & (len(sample) >= SHORTEST_COUNTER)
    found[found] = (sample[:, found] == positions[:, None] + start[found]).all(axis=0)
    for column in (j for j, name in enumerate(names) if is_id_name(name)):
        values = sample[:, column]
        found[column] |= len(np.unique(values)) == len(values) and bool(np.all(values % 1 == 0))
    return found


def _passed(evidence: relevance.Evidence, thresholds: Selection) -> Array:
    is_significant = evidence.chance < thresholds.significance / TESTS
    return is_significant & (evidence.share >= thresholds.min_share)


def _shortlist(
    correlate: Correlate, kept: Array, correlation: Array, target: Array, rows: int, table: Table
) -> Shortlist:
    if not len(kept):
        return Shortlist([], [])
    most = shortlist.CANDIDATES if table.has_matrix else 3 * MOST_GIVEN
    kept = np.sort(kept[np.argsort(-np.abs(correlation[kept]), kind="stable")[:most]])
    # Classes' indicators are correlated; made uncorrelated, no class counts for more than another.
    root = np.linalg.cholesky(correlate(target, target) + 1e-12 * np.eye(len(target)))
    shared = np.linalg.solve(root, correlate(target, kept)).T
    chosen, cumulative = shortlist.for_target(
        correlate(kept, kept), shared, rows, SHORTLIST_SLACK, table.owners[kept]
    )
    return Shortlist(kept[chosen].tolist(), cumulative)


@dataclass(frozen=True)
class _Rows:
    """A sample of the table, for the tests that need the rows themselves."""

    filled: Array
    recorded: Array  # with NaN in the gaps
    target: TargetSample
    classes: int
    effective_rows: float  # the independent rows that the whole table counts for
    changing: relevance.Evidence | None  # in time order: of each column's changes

    def curved(self, columns: Array) -> relevance.Evidence:
        # This test counts rows, so it gets no more of them than are independent.
        counted = independent_rows(self.target, self.effective_rows)
        values = self.target.values[counted]
        return relevance.curved(self.recorded[counted], columns, values, bool(self.classes))

    def chance_where_recorded(self, column: int, given: Array) -> float:
        """The p-value of a column's partial correlation, in the rows that have its value."""
        known, weights = ~np.isnan(self.recorded[:, column]), self.target.weights
        target = as_columns(self.target.values[known], self.classes)
        others = given[given != column]
        if known.sum() < 3 or not target.shape[1]:
            return 1.0
        rows = np.column_stack([self.filled[np.ix_(known, [column, *others])], target])
        correlate = correlations.from_rows(rows, None if weights is None else weights[known])
        own, rest, targets = np.split(np.arange(rows.shape[1]), [1, 1 + len(others)])
        count = round(min(self.effective_rows, len(known)) * known.mean())
        return float(relevance.linear(correlate, own, targets, rest, count).chance[0])


def _judge(
    table: Table,
    correlate: Correlate,
    scaling: Scaling,
    sample: _Rows,
    barred: dict[int, str],
    redundant: dict[int, list[int]],
    thresholds: Selection,
) -> Screening:
    """Decide whether to keep each column, with the reason, and choose a shortlist.

    `correlate` and `scaling` cover the columns of `joint_table`.

    `redundant` maps each exactly or rounding-dependent column to the columns it follows from.
    `barred` has the reason for each column that is dropped whatever it says of the target.
    """
    names, width, classes = table.columns, len(table.columns), len(table.classes)
    target = scaling.active[scaling.active >= width]
    varying = scaling.active[scaling.active < width]
    covariance = np.where(scaling.varies[:width] | (len(target) > 1), np.nan, 0.0)
    correlation = np.full(width, np.nan)
    keep = np.zeros(width, bool)
    reasons = np.full(width, "constant", object)
    least_chance = np.ones(width)
    tries = np.bincount(table.owners)[table.owners]  # a category has a try for each of its values

    rows, has_gaps = max(round(sample.effective_rows), 2), np.isnan(sample.recorded).any(axis=0)

    def accept(
        columns: Array, evidence: relevance.Evidence, reason: str, given: Array | None = None
    ) -> None:
        """Keep what passes. A linear test `given` some columns must pass without filled cells."""
        chance = evidence.chance.copy()
        if given is not None:
            for j in np.flatnonzero(_passed(evidence, thresholds) & (has_gaps & ~keep)[columns]):
                chance[j] = max(chance[j], sample.chance_where_recorded(columns[j], given))
        evidence = replace(evidence, chance=chance * tries[columns])
        chosen = columns[_passed(evidence, thresholds) & ~keep[columns]]
        keep[chosen], reasons[chosen] = True, reason
        least_chance[columns] = np.minimum(least_chance[columns], evidence.chance)

    alone = relevance.linear(correlate, varying, target, varying[:0], rows)
    correlation[varying] = np.sqrt(alone.share)
    if len(target) == 1:
        signed = correlate(varying, target)[:, 0].clip(-1, 1)
        covariance[varying] = signed * scaling.deviation[varying] * scaling.deviation[target[0]]
        correlation[varying] = np.abs(signed) if classes else signed
    reason = "differs between the classes" if classes else "correlated with the target"
    accept(varying, alone, reason, varying[:0])
    for owner in np.unique(table.owners[varying[tries[varying] > 2]]):
        values = varying[table.owners[varying] == owner]
        if len(values) < 3 or keep[values].any():
            continue
        if _passed(relevance.together(correlate, values[1:], target, rows), thresholds):
            keep[values], reasons[values] = True, "its category is related to the target"
    if changing := sample.changing:
        evidence = relevance.Evidence(changing.share[varying], changing.chance[varying])
        accept(varying, evidence, "its changes over time go with the target's")
    rest = varying[~keep[varying]]
    shape = sample.curved(rest)
    accept(rest, shape, "related to the target, but not along a straight line")

    # A barred column is no reason to drop another that follows from it.
    is_barred = np.isin(np.arange(width), list(barred))
    redundant = {j: terms for j, terms in redundant.items() if not is_barred[terms].any()}
    related = keep & ~is_barred
    excluded = is_barred | np.isin(np.arange(width), list(redundant))
    keep &= ~excluded
    candidates = varying[~excluded[varying]]
    in_context = "says little alone, but matters given the other columns"
    if table.has_matrix and 1 < len(candidates) < rows - len(target) - 5:
        adds = relevance.given_all_others(correlate, candidates, target, rows)
        accept(candidates, adds, in_context, candidates)
    # Near-copies hide each other from the test above, and wide tables cannot take it.
    kept, rest = np.flatnonzero(keep), candidates[~keep[candidates]]
    strongest = kept[np.argsort(-np.abs(correlation[kept]), kind="stable")][: rows // 4]
    strongest = strongest if table.has_matrix else strongest[:MOST_GIVEN]
    if len(strongest) and len(rest):
        accept(
            rest, relevance.linear(correlate, rest, target, strongest, rows), in_context, strongest
        )

    for column in varying[~keep[varying] & ~related[varying]].tolist():
        chance, tests = min(TESTS * least_chance[column], 1), TESTS * tries[column]
        reasons[column] = f"not significant: p = {chance:.2g}, allowing for {tests} tests"
        if chance < thresholds.significance:
            reasons[column] = "too weak: its share of the variance is under `min_share`"
    spared: list[int] = []

    def still_needed(column: int, terms: list[int]) -> bool:
        """Dropping a redundant column must not lose what only it showed of the target."""
        if not related[column] or keep[terms].all():
            return False
        own, given = np.array([column]), np.array([*(t for t in terms if keep[t]), *spared], int)
        if len(given) and relevance.linear(correlate, own, given, own[:0], rows).share[0] > 0.99:
            return False
        adds = relevance.linear(correlate, own, target, given, rows)
        return not keep[terms].any() or bool(_passed(adds, thresholds)[0])

    for column, terms in redundant.items():
        if still_needed(column, terms):
            keep[column] = True
            spared.append(column)
        else:
            reasons[column] = f"redundant: follows from {listing([names[t] for t in terms], 5)}"
    reasons[list(barred)] = list(barred.values())
    shortlisted = _shortlist(correlate, np.flatnonzero(keep), correlation, target, rows, table)
    return Screening(covariance, correlation, keep, reasons.tolist(), shortlisted)


def _rows_in_time(columns: Array, target: Array) -> float:
    """The independent rows that series count for, if tested against the target.

    One number serves all columns, so it is that of the more persistent ones.
    """
    judged = columns[:, sample_positions(columns.shape[1], 300)].astype(float)
    rows = serial.effective_rows(judged, target)
    return float(np.quantile(rows.min(axis=1, initial=len(columns)), 0.1))


def _changes_go_together(
    recorded: Array, sample: TargetSample, classes: int
) -> relevance.Evidence | None:
    """Test each column's changes against the target's. They hold what slow series' levels lack."""
    assert sample.timeline
    later, earlier = sample.timeline.steps(len(recorded))
    target = as_columns(sample.values, classes)
    if len(later) < 4 or not target.shape[1]:
        return None
    own = np.nan_to_num(recorded[later].astype(float) - recorded[earlier])  # a gap shows no change
    steps, width = target[later] - target[earlier], recorded.shape[1]
    correlate = correlations.from_rows(np.hstack([own, steps]))
    every = np.arange(width + steps.shape[1])
    rows = round(_rows_in_time(own, steps))
    return relevance.linear(correlate, every[:width], every[width:], every[:0], rows)


def screen(
    table: Table,
    thresholds: Selection,
    redundant: dict[int, list[int]] | None = None,
    row_numbers: Array | None = None,
    leaks: Sequence[int] = (),
) -> Screening:
    """Test each column against the target, and keep those that are relevant and not redundant.

    Without `redundant`, the dependent columns are found here; every row then needs a target.

    `row_numbers` are the rows' places, from 0, in a larger table that they were taken from.
    """
    joint = joint_table(table)
    moments, width = measure_for_columns(joint), len(table.columns)
    scaling = Scaling.of(moments, joint.precision, True)
    check_range(joint.columns, scaling.mean, scaling.deviation)
    if redundant is None:
        redundant = find_dimension(table, moments.take(np.arange(width)), None, None).redundant
    sample = target_sample(table, sample_size(width, cost=0.8, fewest=500))
    numbers = table.take(sample.positions)
    places = sample.positions if row_numbers is None else row_numbers[sample.positions]
    recorded = table.unfilled().take(sample.positions) if table.is_filled else numbers
    rows = scaling.effective_rows / design_effect(sample, len(table.classes))
    changing = None
    if sample.timeline and len(sample.values) > 3:
        order = sample.timeline.order
        count = _rows_in_time(numbers[order], as_columns(sample.values[order], len(table.classes)))
        is_whole = count > len(order) / 2  # then the rows between those sampled count too
        rows = min(rows, count * table.rows / len(order) if is_whole else count)
        changing = _changes_go_together(recorded, sample, len(table.classes))
    counters = np.flatnonzero(identifiers(table.columns, numbers, places)).tolist()
    barred = dict.fromkeys(counters, "an identifier, not a measurement")
    return _judge(
        table,
        correlations_of(joint, moments),
        scaling,
        _Rows(numbers, recorded, sample, len(table.classes), rows, changing),
        barred | dict.fromkeys(leaks, "leaks: it is the target in another form"),
        redundant,
        thresholds,
    )
