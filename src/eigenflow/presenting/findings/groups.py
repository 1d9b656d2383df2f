"""What the labels show: groups that differ, batches, clusters, and groups compared."""

from collections.abc import Iterator

import numpy as np

from eigenflow.analysis.comparison import SAME, SIMILAR
from eigenflow.analysis.differences import FEW_ROWS, LEVEL, LabelTest
from eigenflow.analysis.results import LabelAssociation
from eigenflow.analysis.sample import SHOWN_COMPONENTS
from eigenflow.analysis.steps import Analysis
from eigenflow.analysis.ties import is_batch
from eigenflow.base.errors import counted
from eigenflow.presenting.findings.wording import agreeing, in_words, p_value

MOST_LABELS, MOST_CLUSTERS = 3, 8
STABLE, UNSTABLE = 0.75, 0.6  # mean Jaccard overlaps (Hennig)
LEADS = 0.2  # of one of the first two components


def _is_cluster(analysis: Analysis, label: str) -> bool:
    return bool(analysis.model.clusters) and label == analysis.model.cluster_label


def _tested(analysis: Analysis) -> list[tuple[LabelAssociation, LabelTest]]:
    """The labels, from that which accounts for most of a component."""
    tests = {test.label: test for test in analysis.label_tests.tests}
    labels = [own for own in analysis.scoring.ranking if own.label in tests]
    labels = [own for own in labels if not _is_cluster(analysis, own.label)]
    return [(own, tests[own.label]) for own in sorted(labels, key=lambda own: -own.adjusted.max())]


def tracking(analysis: Analysis) -> Iterator[str]:
    """Say which labels the components track."""
    tracked = [own for own in analysis.scoring.ranking if own.tracked_by is not None]
    for label in [own for own in tracked if not _is_cluster(analysis, own.label)][:MOST_LABELS]:
        name, closest = in_words([label.label]), label.tracking[:3]
        if label.tracked_by == 0 and analysis.scoring.size and not analysis.model.rotation:
            yield (
                f"The rows' size differs with {name}, which accounts for {label.adjusted[0]:.0%} "
                "of PC1."
            )
            continue
        components = in_words([analysis.model.shown.names[k] for k in closest])
        shares = in_words([f"{label.adjusted[k]:.0%}" for k in closest])
        yield (
            f"{components} {agreeing(len(closest), 'tracks', 'track')} {name}, which accounts for "
            f"{shares} of {agreeing(len(closest), 'its', 'their')} variance."
        )


def traits(test: LabelTest, group: str) -> str:
    """The columns that set a group apart beyond doubt, in words. Empty if none does."""
    own = [profile for profile in test.profiles if profile.group == group and profile.is_sure][:3]
    return ", and ".join(
        f"{word} in {in_words(names)}"
        for word, sign in (("high", 1), ("low", -1))
        if (names := [profile.column for profile in own if sign * profile.effect > 0])
    )


def _direction(analysis: Analysis, label: LabelAssociation, test: LabelTest, k: int) -> str:
    name, component = in_words([label.label]), analysis.model.shown.names[k]
    if not (groups := label.groups):
        verb = "rises" if label.values[k] > 0 else "falls"
        return f"{component} {verb} with {name} (r = {label.values[k]:.2f})"
    # A group of a row or two may have any mean.
    large = np.flatnonzero(groups.rows >= min(5, np.sort(groups.rows)[-2]))
    low, *_, high = large[np.argsort(groups.means[large, k], kind="stable")]
    deviation = analysis.model.shown.score_variances[k] ** 0.5
    gap = (groups.means[high, k] - groups.means[low, k]) / deviation
    upper, lower = (in_words([groups.names[g]]) for g in (high, low))
    text = f"{name} = {upper} scores {gap:.2f} deviations higher on {component} than {lower}"
    return f"{text}; it is {own}" if (own := traits(test, groups.names[high])) else text


def differences(analysis: Analysis) -> Iterator[str]:
    """Say which labels' groups differ, and in which direction."""
    table = analysis.table
    tested = [own for own in _tested(analysis) if own[0].label not in (table.groups, table.time)]
    shown = [own for own in tested if own[1].verdict != "unshown"]
    for label, test in shown[:MOST_LABELS]:
        k = int(np.argmax(label.adjusted[:SHOWN_COMPONENTS]))
        name, direction = in_words([label.label]), _direction(analysis, label, test, k)
        if test.verdict == "differs":
            yield f"The rows differ by {name} ({p_value(test.p)}): {direction}."
        else:
            share = label.shares[k]
            yield (
                f"With so few independent rows the evidence is thin, but {name} accounts "
                f"for {share:.0%} of {analysis.model.shown.names[k]} ({p_value(test.p)} over all "
                f"components): {direction}."
            )
    if more := [label.label for label, test in shown[MOST_LABELS:] if test.verdict == "differs"]:
        yield f"The rows also differ by {in_words(more)}."
    if tested and not shown and all(label.tracked_by is None for label, _ in tested):
        if max(test.rows for _, test in tested) < FEW_ROWS:
            names = in_words([label.label for label, _ in tested])
            yield f"With so few independent rows, the evidence is too thin to judge {names}."
        else:
            yield f"No label is shown to go with the kept components, at the {LEVEL:.0%} level."


def adjustment(analysis: Analysis) -> Iterator[str]:
    """Say what was taken out."""
    if adjusted := analysis.cleaned.recipe.settings.adjust_for:
        yield (
            f"What {in_words(adjusted)} {agreeing(len(adjusted), 'accounts', 'account')} for was "
            "taken out of every column."
        )


def batches(analysis: Analysis) -> Iterator[str]:
    """Advise adjusting for a batch that leads a component, and warn if it is confounded."""
    adjusted, leading = analysis.cleaned.recipe.settings.adjust_for, []
    for label, test in _tested(analysis):
        is_shown = test.verdict != "unshown" or label.tracked_by is not None
        if is_batch(label.label) and is_shown and label.adjusted[:2].max() >= LEADS:
            leading.append(label.label)
    if leading:
        verb = agreeing(
            len(leading), "looks like a batch, and leads", "look like batches, and lead"
        )
        yield (
            f"{in_words(leading)} {verb} a component. "
            f"Unless that is what you study, take it out with `adjust_for: [{', '.join(leading)}]`."
        )
    for tie in analysis.label_tests.confounded:
        if tie.label in (*adjusted, *leading):
            batch, other = in_words([tie.label]), in_words([tie.other])
            yield (
                f"{batch} is confounded with {other}: it accounts for {tie.share:.0%} of it, so "
                f"adjusting for {batch} takes out that much of the effect of {other} too."
            )


def predictive_text(analysis: Analysis) -> Iterator[str]:
    """Name the text columns that predict the target, though they are not analysed."""
    if ties := sorted(analysis.label_tests.predictive, key=lambda tie: -tie.share):
        names = in_words([f"{tie.label} ({tie.share:.0%})" for tie in ties])
        yield (
            f"Text that is not analysed accounts for a share of {in_words([ties[0].other])}: "
            f"{names}. To use it, list it under `categories`."
        )


def clusters(analysis: Analysis) -> Iterator[str]:
    """Say how many clusters there are, how stable, and what sets each apart."""
    if not (found := analysis.model.clusters):
        return
    sizes, least = analysis.scoring.cluster_sizes, float(found.stability.min())
    if len(found.centres) == 1:
        yield (
            "No gap between clusters is shown beyond chance, so the rows count as one cloud. "
            "A number for `clusters` would cut it all the same."
        )
        return
    verb = "lie apart in" if analysis.settings.clusters == "auto" else "are cut into"
    word = (
        "stable" if least >= STABLE else "not all stable" if least < UNSTABLE else "fairly stable"
    )
    yield (
        f"The rows {verb} {len(sizes)} clusters, of {in_words([f'{n:,}' for n in sizes], 10)} "
        "rows. "
        f"They are {word}: in resamples, the weakest overlaps its match by {least:.0%}."
    )
    for test in analysis.label_tests.tests:
        if not _is_cluster(analysis, test.label):
            continue
        for number in range(1, min(len(sizes), MOST_CLUSTERS) + 1):
            if own := traits(test, str(number)):
                yield f"Cluster {number} is {own}."


def comparison(analysis: Analysis) -> Iterator[str]:
    """Say whether the compared groups have the whole table's components."""
    fits = [fit for fit in analysis.group_fits if not np.isnan(fit.congruence).any()]
    name = in_words([str(analysis.settings.compare)])
    if fits:
        suspects = [fit for fit in fits if fit.differs] or fits
        worst = min(suspects, key=lambda fit: fit.congruence.min())
        least = worst.congruence.min()
        component = analysis.model.shown.names[worst.congruence.argmin()]
        measure = f"Tucker's congruence is {np.floor(100 * least) / 100:.2f}"
        where = f"{measure} for {component} in {in_words([worst.group])}"
        if least >= SAME:
            yield f"The structure is the same in each {name}: {measure} at least."
        elif worst.differs:
            groups = in_words([fit.group for fit in fits if fit.differs])
            verdict = "is only similar" if least >= SIMILAR else "differs"
            yield f"The structure {verdict} where {name} is {groups}: {where}."
        else:
            yield (
                f"The structure is not shown to differ by {name}: {where}, but as few random rows "
                "do no better."
            )
    if small := len(analysis.group_fits) - len(fits):
        yield f"{counted(small, 'group')} of {name} had too few rows to compare."
