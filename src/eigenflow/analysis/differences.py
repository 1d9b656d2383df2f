"""Do a label's groups differ on the kept components?"""

from dataclasses import dataclass, field, replace

import numpy as np

from eigenflow.analysis.labelled import LabelledRows
from eigenflow.analysis.model import Model
from eigenflow.analysis.profiles import Profile, Profiler
from eigenflow.analysis.results import GroupMoments, LabelAssociation
from eigenflow.analysis.scoring import Scoring
from eigenflow.analysis.ties import Tie, confounded, predictive
from eigenflow.cleaning.results import Cleaned
from eigenflow.maths import anova
from eigenflow.maths.blocks import Array

LEVEL = 0.01  # that any of a table's unrelated labels is said to differ
THIN_LEVEL, FEW_ROWS = 0.05, 30  # so few rows can hardly reach the first level
PERMUTED_ROWS = 2000
LARGE_GROUP = 100  # rows, whose mean is normal enough however skewed they are
MOST_GROUPS = 50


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
class Differences:
    tests: list[LabelTest] = field(default_factory=list)
    confounded: list[Tie] = field(default_factory=list)  # a batch, and another label
    predictive: list[Tie] = field(default_factory=list)  # a text column, and the target


def _checked(
    p: float, rows: LabelledRows, own: Array, model: Model, label: LabelAssociation, left: float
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


def _test(
    rows: LabelledRows, model: Model, label: LabelAssociation, plain: LabelAssociation
) -> LabelTest:
    """Test one label: `label` is on the shown components, `plain` on those before any rotation."""
    own, groups = rows.having(label.label), label.groups
    weights = rows.weights[own]
    count = weights.sum() ** 2 / (weights @ weights) / len(own) * rows.count(label.label)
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


def find_differences(cleaned: Cleaned, model: Model, scoring: Scoring) -> Differences:
    """Test each label, describe those that differ, and find the ties between labels."""
    table, adjusted = cleaned.table, cleaned.recipe.settings.adjust_for
    pairs = zip(scoring.associations, scoring.unrotated, strict=True)
    measured = [(label, plain) for label, plain in pairs if label.strength is not None]
    if not measured:
        return Differences()
    rows = LabelledRows(table, model, scoring.sample.fair())
    cluster = model.cluster_label if model.clusters else None
    usable = [
        (label, plain)
        for label, plain in measured
        if label.label not in adjusted and len(rows.having(label.label)) > 2
    ]
    asked = sum(label.label not in (cluster, table.groups, table.time) for label, _ in usable)
    tests, profiler = [], Profiler(rows)
    for label, plain in usable:
        test = _with_verdict(_test(rows, model, label, plain), max(asked, 1))
        if label.label == cluster:
            untested = test.by_component * np.nan
            test = replace(test, p=np.nan, by_component=untested, verdict="differs")
        if test.verdict != "unshown" and label.groups and len(label.groups.names) <= MOST_GROUPS:
            profiles = profiler.profiles(label.label, label.groups.names, test.worth.min())
            test = replace(test, profiles=profiles)
        tests.append(test)
    names = [label.label for label, _ in measured if label.label != cluster]
    texts = cleaned.account.text_labels
    return Differences(tests, confounded(rows, names, adjusted), predictive(rows, names, texts))


def mean_errors(groups: GroupMoments, worth: Array) -> Array:
    """Half the width of each group's 95% interval on each component. NaN for a single row."""
    from scipy.special import stdtrit  # slow to import

    freedom = groups.effective_rows[:, None] * worth - 1
    with np.errstate(all="ignore"):
        variances = groups.squares / groups.weights[:, None] / freedom
        return np.where(freedom > 0.5, stdtrit(freedom, 0.975) * np.sqrt(variances), np.nan)
