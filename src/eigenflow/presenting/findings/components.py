"""How many components there are, and what they mean."""

from collections.abc import Iterator

import numpy as np

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import counted, percent
from eigenflow.maths.components import count_for_fraction
from eigenflow.presenting.findings.wording import agreeing, in_words, p_value, subject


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
    done = analysis.cleaned.recipe.settings
    if scaling.scale or done.normalize or done.correspondence:  # then all share one unit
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


def correspondence(analysis: Analysis) -> Iterator[str]:
    """Test a cross-table's rows and columns for independence."""
    if margins := analysis.model.recipe.margins:
        from scipy.special import chdtrc  # slow to import

        inertia, rows = analysis.spectrum.total, analysis.model.projection.scaling.rows
        freedom = (rows - 1) * (np.count_nonzero(margins.masses) - 1)
        chance = p_value(float(chdtrc(freedom, inertia * margins.count)))
        yield (
            f"As a cross-table, it has the inertia {inertia:.3g}, and a test of independence gives "
            f"χ²({freedom:,}) = {inertia * margins.count:,.1f}, {chance}."
        )
