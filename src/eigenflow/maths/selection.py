"""Keep or drop each column, judged against a target, with the reason in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenflow.maths import correlations, relevance, rounding
from eigenflow.maths.blocks import Array, sample_positions
from eigenflow.maths.correlations import Correlate
from eigenflow.maths.dependencies import find_dependencies
from eigenflow.maths.scaling import DOUBLE_PRECISION, Scaling, check_range
from eigenflow.maths.targets import with_target
from eigenflow.names import is_id_name

TESTS = 4  # they share the significance level
SHORTEST_COUNTER = 20
SAMPLE_CELLS = 10_000_000


def rows_to_sample(columns: int) -> int:
    return int(np.clip(SAMPLE_CELLS // columns, 2000, 20_000))


def identifiers(names: Sequence[str], sample: Array, positions: Array) -> Array:
    """Row counters, and distinct whole numbers under a name that says "id"."""
    start = sample[0] - positions[0]
    found = ((start == 0) | (start == 1)) & (len(sample) >= SHORTEST_COUNTER)
    found[found] = (sample[:, found] == positions[:, None] + start[found]).all(axis=0)
    for column in (j for j, name in enumerate(names) if is_id_name(name)):
        values = sample[:, column]
        found[column] |= len(np.unique(values)) == len(values) and bool(np.all(values % 1 == 0))
    return found


@dataclass(frozen=True)
class Selection:
    covariance: Array
    correlation: Array
    keep: Array
    reasons: list[str]


@dataclass(frozen=True)
class Thresholds:
    significance: float
    min_share: float

    def passed(self, evidence: relevance.Evidence) -> Array:
        return (evidence.chance < self.significance / TESTS) & (evidence.share >= self.min_share)


def select_columns(
    names: Sequence[str],
    correlate: Correlate,
    scaling: Scaling,
    sample: Array,
    sample_target: Array,
    classes: int,
    is_identifier: Array,
    redundant: dict[int, list[int]],
    thresholds: Thresholds,
) -> Selection:
    """`correlate` and `scaling` cover the columns of `with_target`; `classes` is 0 for a number.

    `redundant` maps each exactly or rounding-dependent column to the columns it follows from.
    """
    width, rows = len(names), scaling.rows
    target, varying = np.arange(width, len(scaling.origin)), np.flatnonzero(scaling.varies[:width])
    covariance = np.where(scaling.varies[:width] | (len(target) > 1), np.nan, 0.0)
    correlation = np.full(width, np.nan)
    keep = np.zeros(width, bool)
    reasons = np.full(width, "constant", object)
    reasons[varying] = "no relation to the target found, alone or given the other columns"

    def accept(columns: Array, evidence: relevance.Evidence, reason: str) -> None:
        chosen = columns[thresholds.passed(evidence) & ~keep[columns]]
        keep[chosen], reasons[chosen] = True, reason

    alone = relevance.linear(correlate, varying, target, varying[:0], rows)
    correlation[varying] = np.sqrt(alone.share)
    if len(target) == 1:
        signed = correlate(varying, target)[:, 0].clip(-1, 1)
        covariance[varying] = signed * scaling.deviation[varying] * scaling.deviation[-1]
        correlation[varying] = np.abs(signed) if classes else signed
    accept(
        varying, alone, "differs between the classes" if classes else "correlated with the target"
    )
    rest = varying[~keep[varying]]
    shape = relevance.curved(sample, rest, sample_target, bool(classes))
    accept(rest, shape, "related to the target, but not along a straight line")

    # An identifier is no reason to drop a real column that follows from it.
    redundant = {j: terms for j, terms in redundant.items() if not is_identifier[terms].any()}
    related = keep & ~is_identifier
    excluded = is_identifier | np.isin(np.arange(width), list(redundant))
    keep &= ~excluded
    candidates = varying[~excluded[varying]]
    in_context = "says little alone, but matters given the other columns"
    if 1 < len(candidates) < rows - len(target) - 5:
        accept(
            candidates, relevance.given_all_others(correlate, candidates, target, rows), in_context
        )
    # Near-copies hide each other from the test above, and wide tables cannot take it.
    kept, rest = np.flatnonzero(keep), candidates[~keep[candidates]]
    strongest = kept[np.argsort(-np.abs(correlation[kept]), kind="stable")][: rows // 4]
    if len(strongest) and len(rest):
        accept(rest, relevance.linear(correlate, rest, target, strongest, rows), in_context)

    spared: list[int] = []

    def still_needed(column: int, terms: list[int]) -> bool:
        """Dropping a redundant column must not lose what only it showed of the target."""
        if not related[column] or keep[terms].all():
            return False
        own, given = np.array([column]), np.array([*(t for t in terms if keep[t]), *spared], int)
        if len(given) and relevance.linear(correlate, own, given, own[:0], rows).share[0] > 0.99:
            return False
        adds = relevance.linear(correlate, own, target, given, rows)
        return not keep[terms].any() or bool(thresholds.passed(adds)[0])

    for column, terms in redundant.items():
        if still_needed(column, terms):
            keep[column] = True
            spared.append(column)
        else:
            shown = ", ".join(names[term] for term in terms[:5]) + ", ..." * (len(terms) > 5)
            reasons[column] = f"redundant: follows from {shown}"
    reasons[is_identifier] = "an identifier, not a measurement"
    return Selection(covariance, correlation, keep, reasons.tolist())


def select_in_memory(
    names: Sequence[str],
    table: Array,
    precision: Array,
    target: Array,
    classes: int,
    row_numbers: Array,
    thresholds: Thresholds,
) -> Selection:
    """From the table alone. `row_numbers` are its rows' places in the whole table, from 0."""
    (rows, width), joint = table.shape, with_target(table, target, classes)
    extra = np.full(joint.shape[1] - width, DOUBLE_PRECISION)
    correlate, scaling = correlations.of_table(joint, np.append(precision, extra))
    check_range(scaling.mean, scaling.deviation, lambda j: [*names, "the target"][min(j, width)])

    def rounding_variance(columns: Array) -> Array:
        sample = table[np.ix_(sample_positions(rows, rounding.SAMPLE_ROWS), columns)]
        return rounding.rounding_variance(sample, precision[columns])

    findings = find_dependencies(correlate, scaling.first(width), scaling.mean, rounding_variance)
    redundant = {found.column: found.equation.terms for found in findings.dependencies}
    chosen = sample_positions(rows, rows_to_sample(width))
    sample = table[chosen]
    is_identifier = identifiers(names, sample, row_numbers[chosen])
    return select_columns(
        names,
        correlate,
        scaling,
        sample,
        target[chosen],
        classes,
        is_identifier,
        redundant,
        thresholds,
    )
