"""How many components there are, and what they mean."""

from collections.abc import Iterator

import numpy as np

from eigenflow.analysis.steps import Analysis
from eigenflow.analysis.tracking import NOTABLE
from eigenflow.base.errors import counted, percent
from eigenflow.maths.components import count_for_fraction
from eigenflow.presenting.findings.wording import agreeing, in_words, subject
from eigenflow.presenting.leaders import Leader, leading_columns


def size_effect(analysis: Analysis) -> Iterator[str]:
    if size := analysis.scoring.size:
        kind = "library size or sampling effort" if size.remedy == "total" else "overall level"
        yield (
            f"PC1 is little more than the rows' size: it has r = {size.correlation:.2f} with their "
            f"totals. Unless their {kind} is what you study, take it out with "
            f"`normalize: {size.remedy}`."
        )


def kept(analysis: Analysis) -> Iterator[str]:
    count, above = analysis.model.components, analysis.above_noise
    setting, shares = analysis.settings.components, analysis.spectrum.shares
    text = agreeing(
        count, "The one kept component explains", f"The {count:,} kept components explain"
    )
    analysed = len(analysis.table.columns)
    whose = (
        f"the variance of the {analysed} analysed"
        if len(analysis.table.labels) > analysed
        else "the variance"
    )
    text += f" {percent(analysis.explained)} of {whose}"
    if whose != "the variance":
        text += agreeing(analysed, " column", " columns")
    if count > 1:
        text += f" (PC1 {percent(shares[0])}, PC2 {percent(shares[1])})"
    if isinstance(setting, int) and setting > count:
        yield f"{text}. The rank does not allow the {setting:,} asked for."
    elif analysis.spectrum.rank == 1:
        yield f"{text}."
    elif not above:
        reason = ", so all are kept" if setting == "auto" else ""
        yield f"No component stands out from noise{reason}. {text}."
    else:
        needed = count_for_fraction(analysis.spectrum, 0.95)
        standing = f"{subject(above, 'pattern', 'stands', 'stand')} out from noise. {text}"
        yield f"{standing}; reaching 95% takes {needed:,}." if needed else f"{standing}."


def units(analysis: Analysis) -> Iterator[str]:
    scaling = analysis.model.projection.scaling
    order = np.argsort(-scaling.variances, kind="stable")
    shares = np.cumsum(scaling.variances[order]) / scaling.variances.sum()
    count = int(np.argmax(shares >= 2 / 3)) + 1
    is_uneven = scaling.variances.max() > 9 * np.quantile(scaling.variances, 0.5, method="lower")
    if is_uneven and count <= min(max(len(order) // 4, 1), 10) and analysis.spectrum.rank != 1:
        names = [analysis.model.varying_columns[j] for j in order[:count]]
        yield (
            f"The columns are not scaled, so their units decide the result: {in_words(names)} "
            f"{agreeing(count, 'holds', 'hold')} {percent(shares[count - 1])} of the variance. "
            "Unless all share one unit, set `scale: true`."
        )


def _driver(component: str, leading: list[Leader]) -> str:
    # Unscaled, a column in small units contributes little, however fully it moves along.
    first = leading[0]
    strong = [
        c
        for c in leading[:4]
        if c.contribution >= first.contribution / 4
        or abs(c.correlation) >= 0.98 * abs(first.correlation) >= 0.9
    ]
    sides = [
        f"{verb} with {in_words(names)}"
        for verb, sign in (("rises", 1), ("falls", -1))
        if (names := [c.column for c in strong if sign * c.correlation > 0])
    ]
    share = sum(c.contribution for c in strong) / 100
    if share < 0.25:
        return f"{component} is spread over many columns; most of all it {', and '.join(sides)}."
    return f"{component} {', and '.join(sides)} ({share:.0%} of its make-up)."


def drivers(analysis: Analysis) -> Iterator[str]:
    """A component that noise could have given has no meaning to describe."""
    described = 1 if analysis.spectrum.rank == 1 else min(analysis.above_noise, 2)
    if len(analysis.model.varying_columns) > 1:
        for component, leading in list(leading_columns(analysis.model).items())[:described]:
            yield _driver(component, leading)


def few_rows(analysis: Analysis) -> Iterator[str]:
    for found in analysis.scoring.few_rows[:2]:
        ids = in_words(found.ids + [""] * (found.rows - len(found.ids)))
        remedy = (
            " `robust: true` fits without the gross outliers."
            if analysis.scoring.gross_outliers
            else ""
        )
        yield (
            f"PC{found.component + 1} rests on {counted(found.rows, 'row')} ({analysis.table.id} "
            f"{ids}), which {agreeing(found.rows, 'makes', 'make')} {found.share:.0%} of its "
            f"variance.{remedy if found is analysis.scoring.few_rows[0] else ''}"
        )


def labels(analysis: Analysis) -> Iterator[str]:
    ranking = analysis.scoring.ranking
    tracked = [(label, label.tracked_by) for label in ranking if label.tracked_by is not None]
    for label, k in tracked[:3]:
        name, share = in_words([label.label]), f"{label.adjusted[k]:.0%}"
        if k == 0 and analysis.scoring.size:
            yield f"The rows' size differs with {name}, which accounts for {share} of PC1."
        else:
            yield f"PC{k + 1} tracks {name}, which accounts for {share} of its variance."
    if not tracked and any(label.label != analysis.table.groups for label in ranking):
        yield f"No label is shown to account for as much as {NOTABLE:.0%} of a leading component."
