"""Whether a component really follows a label, or is only the rows' size."""

from dataclasses import dataclass, replace

import numpy as np

from eigenflow.analysis.results import LabelAssociation
from eigenflow.analysis.sample import Sample
from eigenflow.maths import serial
from eigenflow.maths.anova import chance_of_share
from eigenflow.maths.blocks import Array
from eigenflow.maths.normalization import has_ceiling
from eigenflow.maths.projection import Projection
from eigenflow.maths.sampling import sample_size
from eigenflow.maths.transforms import TRANSFORMS
from eigenflow.tables.table import Table
from eigenflow.tables.timeline import Timeline

NOTABLE = 0.1  # the adjusted share of a component's variance that makes a label worth a mention
CHANCE = 0.01  # that any of a table's unrelated labels is said to be tracked
HANDFUL = 8
LARGEST_PART = 0.2
COUNT_SPREAD = 0.25  # whole numbers that vary by less of their mean are seldom counts


def codes_of(label: Array) -> Array:
    """Categories as numbers from 0, with NaN for a gap."""
    numbers: dict[object, int] = {}
    return np.array(
        [np.nan if v is None else numbers.setdefault(v, len(numbers)) for v in label.tolist()]
    )


def _share(label: Array, scores: Array, is_number: bool) -> tuple[float, int]:
    """The share of the scores' variance that the label explains, and the terms that this takes."""
    scores = scores - scores.mean()
    if is_number:
        label = label - label.mean()
        explained, terms = (label @ scores) ** 2 / max(label @ label, 1e-300), 1
    else:
        counts, sums = np.bincount(label.astype(int)), np.bincount(label.astype(int), scores)
        explained = np.sum(sums**2 / np.maximum(counts, 1))
        terms = int(np.count_nonzero(counts)) - 1
    return min(explained / max(scores @ scores, 1e-300), 1), int(terms)


def _holds(label: Array, scores: Array, is_number: bool, units: float, chance: float) -> bool:
    """Whether the label explains a significant share of the scores' variance.

    It must do so with all rows, and without the handful that are most extreme. `units` is per row.
    """
    extremity = np.abs(scores - np.median(scores))
    if is_number:
        extremity = extremity * np.abs(label - np.median(label))
    usual = np.argsort(extremity, kind="stable")[: len(scores) - min(HANDFUL, len(scores) // 7)]
    adjusted = []
    for rows, allowed in ((slice(None), chance), (usual, max(chance, CHANCE))):
        share, terms = _share(label[rows], scores[rows], is_number)
        left = len(scores[rows]) * units - terms - 1
        if left <= 0 or not terms or chance_of_share(share, terms, left) > allowed:
            return False
        adjusted.append(1 - (1 - share) * (left + terms) / left)
    return adjusted[1] >= adjusted[0] / 2


def share_in_time(label: Array, scores: Array, is_number: bool) -> Array:
    """For each component, what a row is worth as evidence of a tie to the label."""
    series = label[:, None]
    if not is_number:  # indicators of its commonest values
        series = (series == np.argsort(-np.bincount(label.astype(int)))[:20]).astype(float)
    return np.asarray(1 / np.mean(1 / serial.effective_rows(series, scores), axis=0) / len(label))


def with_tracking(
    associations: list[LabelAssociation],
    sample: Sample,
    groups: str | None,
    effective: float,
    timeline: Timeline | None,
) -> list[LabelAssociation]:
    """Each label with the component that tracks it. `effective` is the rows' effective share."""
    measured = [label for label in associations if label.strength is not None]
    chance = CHANCE / max(len(measured) * sample.scores.shape[1], 1)

    def tracked(label: LabelAssociation) -> LabelAssociation:
        shares, is_number = label.adjusted[: sample.scores.shape[1]], label.kind == "number"
        if label.strength is None or shares.max() < NOTABLE or label.label == groups:
            return label
        values = sample.labels[label.label] if is_number else codes_of(sample.labels[label.label])
        known, units = ~np.isnan(values), effective
        if groups in sample.labels:  # a label that is one value in each group has no more cases
            pairs = np.column_stack([codes_of(sample.labels[groups]), values])[known]
            sizes = np.unique(np.nan_to_num(pairs, nan=-1), axis=0, return_counts=True)[1]
            units *= known.sum() / max(
                float(sizes @ sizes), 1
            )  # and large groups outweigh small (Kish)
        in_time = np.full(len(shares), np.inf)
        if timeline and known.sum() > 2:
            order = timeline.of_rows(sample.positions[known]).order
            in_time = share_in_time(values[known][order], sample.scores[known][order], is_number)
        real = [
            k
            for k in np.flatnonzero(shares >= NOTABLE).tolist()
            if known.any()
            and _holds(
                values[known], sample.scores[known, k], is_number, min(units, in_time[k]), chance
            )
        ]
        # An earlier component says more about the table, unless a later one is clearly closer.
        first = next((k for k in real if shares[k] >= 0.8 * shares[real].max()), None)
        return replace(label, tracked_by=first, tracking=sorted(real, key=lambda k: -shares[k]))

    return list(map(tracked, associations))


@dataclass(frozen=True)
class SizeEffect:
    """PC1's correlation with the rows' totals, and the normalisation that would remove it."""

    correlation: float  # of PC1 with the rows' totals
    is_logarithmic: bool  # or rather with their logarithms
    remedy: str  # the value of `normalize` that takes it out


def size_effect(table: Table, projection: Projection, transform: str | None) -> SizeEffect | None:
    """How closely PC1 follows the rows' totals, or None if it does not.

    For counts and spectra, where a row's total is more often the method's than the sample's.
    """
    width, first = len(table.columns), projection.eigenvectors[0]
    if width < 10 or table.rows < 5 or np.sum(first[first > 0] ** 2) < 0.9:
        return None
    rows = table.take(table.sample(sample_size(width, cost=2, most=2000)))
    raw = TRANSFORMS[transform].inverse(rows.astype(float)) if transform else rows
    totals, are_counts = raw.sum(axis=1, dtype=float), np.allclose(raw, np.rint(raw))
    if are_counts:  # but not answers on a scale, whose total is what they measure
        spread = np.median(raw.std(axis=0) / np.maximum(raw.mean(axis=0), 1e-300))
        is_scale = raw.max() <= 12 or has_ceiling(raw)
        applies = raw.min() >= 0 and totals.min() > 0 and spread > COUNT_SPREAD and not is_scale
    else:
        # One column makes much of a total where the columns have units of their own.
        is_even = raw.sum(axis=0).max() < LARGEST_PART * totals.sum()
        applies = width >= 50 and totals.min() > 0 and np.mean(raw < 0) < 0.25 and is_even
    if not applies or not np.ptp(totals) > 1e-6 * totals.mean():
        return None
    scores = projection.scores(rows)[:, 0]
    for is_logarithmic, size in ((False, totals), (True, np.log(totals))):
        if (r := float(np.corrcoef(scores, size)[0, 1])) >= 0.95:
            return SizeEffect(r, is_logarithmic, "total" if are_counts else "snv")
    return None
