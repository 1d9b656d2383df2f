"""Do a label's groups differ on the kept components, and in which columns?"""

from dataclasses import dataclass, field, replace
from itertools import product

import numpy as np

from eigenflow.analysis.model import Model
from eigenflow.analysis.results import GroupMoments, LabelAssociation
from eigenflow.analysis.sample import Sample
from eigenflow.analysis.scoring import Scoring, label_kinds
from eigenflow.analysis.target import group_codes
from eigenflow.analysis.tracking import codes_of, share_in_time
from eigenflow.base.names import words_of
from eigenflow.cleaning.results import Cleaned
from eigenflow.maths import anova
from eigenflow.maths.blocks import Array
from eigenflow.maths.sampling import sample_positions, sample_size
from eigenflow.tables.table import Table

LEVEL = 0.01  # that any of a table's unrelated labels is said to differ
THIN_LEVEL, FEW_ROWS = 0.05, 30  # so few rows can hardly reach the first level
PERMUTED_ROWS, JUDGED_ROWS = 2000, 5000
LARGE_GROUP = 100  # rows, whose mean is normal enough however skewed they are
MOST_GROUPS, PROFILED_COLUMNS = 50, 10
CONFOUNDED, PREDICTIVE = 0.5, 0.05  # shares of variance
BATCH_WORDS = {"batch", "plate", "run", "lane", "flowcell", "chip", "lot", "site", "centre", "lab"}
BATCH_WORDS |= {"center", "instrument", "machine", "scanner", "operator", "session", "interviewer"}


@dataclass(frozen=True)
class Profile:
    """A column in one group, against all rows that have the label."""

    group: str
    column: str
    mean: float
    overall: float
    effect: float  # in the column's deviations
    is_sure: bool  # allowing for the number of columns


@dataclass(frozen=True)
class LabelTest:
    label: str
    p: float  # over the kept components together. NaN for clusters, which were made to differ
    by_component: Array
    worth: Array  # of a row as evidence, for each component
    rows: float  # the independent ones
    verdict: str = "unshown"  # or "differs", or "thin" if it may, among few rows
    profiles: list[Profile] = field(default_factory=list)


@dataclass(frozen=True)
class Tie:
    """A label that accounts for a share of another."""

    label: str
    other: str
    share: float


@dataclass(frozen=True)
class Differences:
    tests: list[LabelTest] = field(default_factory=list)
    confounded: list[Tie] = field(default_factory=list)  # a batch, and another label
    predictive: list[Tie] = field(default_factory=list)  # a text column, and the target


def is_batch(label: str) -> bool:
    return bool(BATCH_WORDS & set(words_of(label)))


class _Rows:
    """A fair sample of the fitted rows, with their labels as numbers or codes."""

    def __init__(self, table: Table, model: Model, sample: Sample) -> None:
        weights, units = table.weights(), group_codes(table)
        is_sampled = np.zeros(table.rows, bool)
        is_sampled[sample.positions] = True
        # By content, so that the file's order has no say.
        order = np.searchsorted(sample.positions, table.sample(len(sample), is_sampled))
        self.sample = sample[
            order if weights is None else order[weights[sample.positions[order]] > 0]
        ]
        positions, self.table, self.kinds = self.sample.positions, table, label_kinds(table, model)
        self.weights = np.ones(len(positions)) if weights is None else weights[positions]
        self.units = None if units is None else units[positions]
        self.per_row = model.projection.scaling.rows / len(positions)

    def values(self, label: str) -> Array:
        own = self.sample.labels[label]
        return own if self.kinds[label] == "number" else codes_of(own)

    def design(self, label: str, rows: Array) -> Array:
        return anova.design_of(
            self.values(label)[rows], self.kinds[label] == "number", self.weights[rows]
        )

    def having(self, *labels: str) -> Array:
        """The positions, in the sample, of enough rows that have these labels."""
        known = np.flatnonzero(~np.isnan(sum(map(self.values, labels))))
        return known[sample_positions(len(known), JUDGED_ROWS)]

    def worth(self, label: str, rows: Array, responses: Array) -> Array:
        """For each response, what a row is worth as evidence of a tie to the label."""
        worth, positions = np.ones(responses.shape[1]), self.sample.positions[rows]
        thinning = self.per_row * np.sum(~np.isnan(self.values(label))) / len(rows)
        if self.units is not None and label != self.table.groups:
            centred = anova.weighted_about_mean(responses, self.weights[rows])
            effect = anova.design_effect(self.design(label, rows), centred, self.units[rows])
            worth = 1 / (1 + (effect - 1) * thinning)
        if timeline := self.table.timeline:
            order, is_number = timeline.of_rows(positions).order, self.kinds[label] == "number"
            share = share_in_time(self.values(label)[rows][order], responses[order], is_number)
            worth = np.minimum(worth, np.where(share < 0.5, share / thinning, share))
        return worth


def _checked(
    p: float, rows: _Rows, own: Array, model: Model, label: LabelAssociation, left: float
) -> float:
    """A small p-value again, without trust in normal scores: by shuffling, or else by ranks."""
    design, weights = rows.design(label.label, own), rows.weights[own]
    scores, terms = rows.sample.scores[own], design.shape[1]
    if len(own) <= PERMUTED_ROWS:
        if not model.rotation:
            scores = scores * model.projection.score_units[: scores.shape[1]]
        elif model.components == scores.shape[1]:
            scores = scores @ model.rotation.turn.T * np.sqrt(model.projection.eigenvalues)
        shuffled = anova.chance_by_permuting(design, scores, weights)
        can_be_shuffled = rows.units is None and not rows.table.timeline
        return shuffled if shuffled and can_be_shuffled else max(p, shuffled)
    if label.groups and label.groups.rows.min() >= LARGE_GROUP:
        return p
    ranks = anova.weighted_about_mean(scores.argsort(axis=0).argsort(axis=0), weights)
    shares = np.sum((design.T @ ranks) ** 2, axis=0) / np.sum(ranks**2, axis=0)
    ranked = float(anova.chance_of_share(shares.max(), terms, left)) * len(shares)
    return max(p, min(ranked, 1)) if ranked > LEVEL / 10 else p


def _test(rows: _Rows, model: Model, label: LabelAssociation, plain: LabelAssociation) -> LabelTest:
    """Test one label: `label` is on the shown components, `plain` on those before any rotation."""
    own, groups = rows.having(label.label), label.groups
    weights = rows.weights[own]
    count = weights.sum() ** 2 / (weights @ weights) / len(own) * rows.per_row
    count *= np.sum(~np.isnan(rows.values(label.label)))
    if groups:
        count = groups.weights.sum() ** 2 / np.sum(groups.weights**2 / groups.effective_rows)
    first = rows.worth(label.label, own, rows.sample.scores[own])
    worth = np.append(first, np.full(model.components - len(first), first.mean()))
    terms, adjustment = len(groups.names) - 1 if groups else 1, model.recipe.adjustment
    spent = terms + 1 + (adjustment.freedom if adjustment else 0)
    by_component = anova.chance_of_share(np.nan_to_num(label.shares), terms, count * worth - spent)
    # Chance gives a component a share in inverse proportion to its rows' worth.
    by_chance = model.shown.shares / worth
    independent = float(count * model.shown.shares.sum() / by_chance.sum())
    share = np.average(np.nan_to_num(plain.shares), weights=model.projection.eigenvalues)
    p = anova.chance_of_all(share, by_chance, terms, independent - spent)
    if p < 0.2 and not adjustment and terms < anova.COMMONEST:
        p = _checked(p, rows, own, model, label, independent - spent)
    return LabelTest(label.label, p, by_component, worth, independent)


def _with_verdict(test: LabelTest, labels: int) -> LabelTest:
    if test.p * labels <= LEVEL:
        return replace(test, verdict="differs")
    least = min(test.p, test.by_component.min() * len(test.by_component))
    is_thin = test.rows < FEW_ROWS and least * labels <= THIN_LEVEL and test.p < 4 * THIN_LEVEL
    return replace(test, verdict="thin") if is_thin else test


def _profiles(
    rows: _Rows, recorded: Array, some: Array, test: LabelTest, names: list[str]
) -> list[Profile]:
    """The columns that most set each group apart, by the v-test of FactoMineR's catdes."""
    from scipy.special import ndtri  # slow to import

    table, label = rows.table, rows.sample.labels[test.label][some]
    members = np.array([None if value is None else str(value) for value in label]) == np.c_[names]
    is_known, shift = ~np.isnan(recorded), np.nanmean(recorded[:100], axis=0)
    values, weighted = (
        np.where(is_known, recorded - (shift := np.nan_to_num(shift)), 0),
        members * rows.weights[some],
    )
    totals, sums = weighted @ is_known, weighted @ values
    with np.errstate(all="ignore"):
        overall, means = sums.sum(axis=0) / totals.sum(axis=0), sums / totals
        variance = weighted.sum(axis=0) @ values**2 / totals.sum(axis=0) - overall**2
        effects = np.where(variance > 1e-20 * shift**2, (means - overall) / np.sqrt(variance), 0)
        counts = totals**2 / ((weighted * rows.weights[some]) @ is_known)
        whole = counts.sum(axis=0)
        v = np.nan_to_num(
            np.abs(effects) * np.sqrt(counts * (whole - 1) / (whole - counts) * test.worth.min())
        )
    sure, offsets, found = -ndtri(0.025 / v.size), shift + table.base_values, []
    for g, name in enumerate(names):
        for j in np.argsort(-np.abs(np.nan_to_num(effects[g])).round(10), kind="stable")[
            :PROFILED_COLUMNS
        ]:
            if v[g, j] > 1.96:
                own = means[g, j] + offsets[j], overall[j] + offsets[j], effects[g, j]
                is_sure = bool(v[g, j] > sure)
                found.append(Profile(name, table.columns[j], *own, is_sure))
    return found


def _tie(rows: _Rows, label: str, other: str, least: float, chance: float) -> Tie | None:
    """How much of one label another accounts for, if that is at least so much and no chance."""
    own = rows.having(label, other)
    if len(own) < 4:
        return None
    design, response = rows.design(label, own), rows.design(other, own)
    if not (design.size and response.size):
        return None
    share, terms = float(np.sum((design.T @ response) ** 2)) / response.shape[1], design.shape[1]
    worth = rows.worth(label, own, response / np.sqrt(rows.weights[own])[:, None]).min()
    left, responses = len(own) * worth - terms - 1, response.shape[1]
    adjusted = 1 - (1 - share) * (len(own) - 1) / max(len(own) - terms - 1, 1)
    is_real = (
        share > 0.999 or anova.chance_of_share(share, terms * responses, left * responses) < chance
    )
    return Tie(label, other, min(adjusted, 1)) if is_real and adjusted >= least else None


def find_differences(cleaned: Cleaned, model: Model, scoring: Scoring) -> Differences:
    """Test each label, describe those that differ, and find the ties between labels."""
    table, adjusted = cleaned.table, cleaned.recipe.settings.adjust_for
    pairs = zip(scoring.associations, scoring.unrotated, strict=True)
    measured = [(label, plain) for label, plain in pairs if label.strength is not None]
    if not measured:
        return Differences()
    rows, cluster = (
        _Rows(table, model, scoring.sample.fair()),
        model.clusters and model.cluster_label,
    )
    usable = [
        own
        for own in measured
        if own[0].label not in adjusted and len(rows.having(own[0].label)) > 2
    ]
    some = sample_positions(len(rows.sample), sample_size(len(table.columns), fewest=500))
    asked = sum(own[0].label not in (cluster, table.groups, table.time) for own in usable)
    tests, recorded = [], None
    for label, plain in usable:
        test = _with_verdict(_test(rows, model, label, plain), max(asked, 1))
        if label.label == cluster:
            test = replace(
                test, p=np.nan, by_component=test.by_component * np.nan, verdict="differs"
            )
        if test.verdict != "unshown" and label.groups and len(label.groups.names) <= MOST_GROUPS:
            if recorded is None:
                recorded = table.unfilled().take(rows.sample.positions[some]).astype(float)
            test = replace(test, profiles=_profiles(rows, recorded, some, test, label.groups.names))
        tests.append(test)
    names = [label.label for label, _ in measured if label.label != cluster]
    batches = [name for name in names if name in adjusted or is_batch(name)]
    others = [name for name in names if name not in batches and name != table.groups][:20]
    texts = [
        name for name in names if name in cleaned.account.text_labels and table.target in names
    ]
    confounded = (_tie(rows, a, b, CONFOUNDED, THIN_LEVEL) for a, b in product(batches[:5], others))
    predictive = (
        _tie(rows, name, str(table.target), PREDICTIVE, LEVEL / len(texts)) for name in texts
    )
    return Differences(tests, list(filter(None, confounded)), list(filter(None, predictive)))


def mean_errors(groups: GroupMoments, worth: Array) -> Array:
    """Half the width of each group's 95% interval on each component. NaN for a single row."""
    from scipy.special import stdtrit  # slow to import

    freedom = groups.effective_rows[:, None] * worth - 1
    with np.errstate(all="ignore"):
        variances = groups.squares / groups.weights[:, None] / freedom
        return np.where(freedom > 0.5, stdtrit(freedom, 0.975) * np.sqrt(variances), np.nan)
