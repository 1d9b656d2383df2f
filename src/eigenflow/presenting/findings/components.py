"""How many components there are, and what they mean."""

from collections.abc import Iterator

import numpy as np

from eigenflow.analysis.steps import Analysis
from eigenflow.analysis.tracking import NOTABLE
from eigenflow.base.errors import counted, percent
from eigenflow.maths.components import count_for_fraction
from eigenflow.presenting.findings.wording import agreeing, in_words, subject


def size_effect(analysis: Analysis) -> Iterator[str]:
    """Warn if PC1 is little more than the rows' totals."""
    if size := analysis.scoring.size:
        kind = "library size or sampling effort" if size.remedy == "total" else "overall level"
        totals = "the logarithms of their totals" if size.is_logarithmic else "their totals"
        yield (
            f"PC1 is little more than the rows' size: it has r = {size.correlation:.2f} with "
            f"{totals}. Unless their {kind} is what you study, take it out with "
            f"`normalize: {size.remedy}`."
        )


def kept(analysis: Analysis) -> Iterator[str]:
    """Say how many components stand out from noise, and what the kept ones explain."""
    count, above = analysis.model.components, analysis.above_noise
    setting, shares = analysis.settings.components, analysis.spectrum.shares
    text = agreeing(
        count, "The one kept component explains", f"The {count:,} kept components explain"
    )
    analysed = len(analysis.table.variables)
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
        reason = (
            ", so all are kept" if setting == "auto" and count == analysis.spectrum.rank else ""
        )
        yield f"No component stands out from noise{reason}. {text}."
    else:
        needed = count_for_fraction(analysis.spectrum, 0.95)
        standing = f"{subject(above, 'pattern', 'stands', 'stand')} out from noise. {text}"
        if above == len(shares) and not analysis.spectrum.is_complete:
            standing = f"At least {standing}"
        yield f"{standing}; reaching 95% takes {needed:,}." if needed else f"{standing}."


def units(analysis: Analysis) -> Iterator[str]:
    """Warn if a few unscaled columns hold most of the variance."""
    scaling = analysis.model.projection.scaling
    if scaling.scale or analysis.cleaned.recipe.settings.normalize:  # then all share one unit
        return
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


def few_rows(analysis: Analysis) -> Iterator[str]:
    """Warn of components that rest on a few rows."""
    for found in analysis.scoring.few_rows[:2]:
        ids = in_words(found.ids + [""] * (found.rows - len(found.ids)))
        remedy = (
            " `robust: true` fits without the gross outliers."
            if analysis.scoring.gross_outliers
            else ""
        )
        yield (
            f"{analysis.model.shown.names[found.component]} rests on {counted(found.rows, 'row')} "
            f"({analysis.table.id} {ids}), which {agreeing(found.rows, 'makes', 'make')} "
            f"{found.share:.0%} of its "
            f"variance.{remedy if found is analysis.scoring.few_rows[0] else ''}"
        )


def labels(analysis: Analysis) -> Iterator[str]:
    """Say which labels the components track."""
    ranking = analysis.scoring.ranking
    tracked = [(label, label.tracked_by) for label in ranking if label.tracked_by is not None]
    for label, k in tracked[:3]:
        name, share = in_words([label.label]), f"{label.adjusted[k]:.0%}"
        if k == 0 and analysis.scoring.size and not analysis.model.rotation:
            yield f"The rows' size differs with {name}, which accounts for {share} of PC1."
        else:
            yield (
                f"{analysis.model.shown.names[k]} tracks {name}, which accounts for {share} of "
                "its variance."
            )
    if not tracked and any(
        label.label not in (analysis.table.groups, analysis.table.time) for label in ranking
    ):
        yield f"No label is shown to account for as much as {NOTABLE:.0%} of a leading component."
