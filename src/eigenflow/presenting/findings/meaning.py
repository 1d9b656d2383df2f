"""Which columns make each component, and how far that can be relied on."""

from collections.abc import Iterator

import numpy as np

from eigenflow.analysis.model import SALIENT
from eigenflow.analysis.sample import SHOWN_COMPONENTS
from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import percent
from eigenflow.maths.blocks import Array
from eigenflow.presenting.findings.wording import agreeing, in_words, subject

RARE_SHARE, RARE_ROWS = 0.02, 3
RARE_CONTRIBUTION = 1 / 3


def _sides(analysis: Analysis, k: int, columns: Array, most: int) -> str:
    names, loadings = analysis.model.varying_columns, analysis.model.shown.loadings[:, k]
    return ", and ".join(
        f"{verb} with {in_words(own, most)}"
        for verb, sign in (("rises", 1), ("falls", -1))
        if (own := [names[j] for j in columns if sign * loadings[j] > 0])
    )


def description(analysis: Analysis, k: int) -> str:
    """A sentence that names the columns which make up component `k`."""
    shown = analysis.model.shown
    name, sizes, shares = shown.names[k], np.abs(shown.loadings[:, k]), shown.contributions[:, k]
    order = shown.ranked(k)
    if analysis.model.rotation:
        is_own = (sizes >= SALIENT) & (np.abs(shown.loadings).argmax(axis=1) == k)
        if is_own.any():
            sides = _sides(analysis, k, order[is_own[order]], 8)
            return f"{name} ({percent(shown.shares[k])} of the variance) {sides}."
    # Unscaled, a column in small units contributes little, however fully it moves along.
    moves_along = (sizes >= 0.98 * sizes[order[0]]) & (sizes >= 0.9)
    strong = order[(moves_along | (shares >= shares[order[0]] / 4))[order]][:4]
    sides, share = _sides(analysis, k, strong, 4), shares[strong].sum()
    if share < 0.25:
        return f"{name} is spread over many columns; most of all it {sides}."
    return f"{name} {sides} ({share:.0%} of its make-up)."


def close_runs(analysis: Analysis) -> list[list[int]]:
    """Each run of neighbours that cannot be told apart, if it starts with a real pattern."""
    runs: list[list[int]] = []
    for k in analysis.certainty.too_close:
        if runs and runs[-1][-1] == k and k < analysis.above_noise:
            runs[-1].append(k + 1)
        elif k < analysis.above_noise:
            runs.append([k, k + 1])
    return runs


def drivers(analysis: Analysis) -> Iterator[str]:
    """Describe the leading components by the columns that make them up.

    A component that noise could have given has no meaning to describe.
    """
    model, real = analysis.model, 1 if analysis.spectrum.rank == 1 else analysis.above_noise
    count = min(model.components, SHOWN_COMPONENTS) if model.rotation and real else min(real, 2)
    if len(model.varying_columns) > 1:
        yield from (description(analysis, k) for k in range(min(count, model.components)))


def unsettled(analysis: Analysis) -> Iterator[str]:
    """Warn of an unstable rotation."""
    if names := [analysis.model.shown.names[k] for k in analysis.certainty.unsettled]:
        yield (
            f"The rotation is not settled: resampling the rows turns {in_words(names, 6)} another "
            f"way, so do not rely on which columns belong to {agreeing(len(names), 'it', 'each')}."
        )


def too_close(analysis: Analysis) -> Iterator[str]:
    """Say which components cannot be told apart."""
    model, runs = analysis.model, close_runs(analysis)
    if model.rotation:  # which mixes the kept ones anyway
        if runs and runs[-1][-1] == (last := model.components):
            yield (
                f"PC{last} and PC{last + 1} are too close to be told apart, and only the first is "
                "rotated, so another sample could give other rotated components."
            )
    elif runs:
        names = [in_words([f"PC{k + 1}" for k in run], 6) for run in runs]
        names = [
            f"neighbours among {own}" if len(run) > 2 else own
            for own, run in zip(names, runs, strict=True)
        ]
        names[0] = names[0][0].upper() + names[0][1:]
        others = "".join(f", and so are {more}" for more in names[1:3])
        yield (
            f"{names[0]} are too close to be told apart{others}. Another sample could swap or mix "
            "them, so read them together."
        )


def _span(low: float, high: float) -> str:
    if percent(low) == percent(high):
        return f"{low:.3%} to {high:.3%}"
    return f"{percent(low)} to {percent(high)}"


def share_intervals(analysis: Analysis) -> Iterator[str]:
    """State the 95% intervals for the leading components' shares of the variance."""
    ends = analysis.certainty.shares[: min(analysis.above_noise, 2)]
    if len(ends) and analysis.spectrum.rank != 1:
        parts = [f"PC{k + 1} {_span(low, high)}" for k, (low, high) in enumerate(ends)]
        units = f"values of {name}" if (name := analysis.table.groups) else "rows"
        units = "rows, in runs," if analysis.table.timeline and not name else units
        yield f"Resampling the {units} gives 95% intervals for the shares: {', '.join(parts)}."


def rotation(analysis: Analysis) -> Iterator[str]:
    """Say what the rotation achieved, with KMO and Bartlett's test."""
    model = analysis.model
    if not model.rotation or model.components == 1:
        return
    before, after = (
        int(np.sum(np.sum(np.abs(loadings) >= SALIENT, axis=1) > 1))
        for loadings in (model.projection.correlations(), model.shown.loadings)
    )
    text = (
        f"After {model.rotation.method} rotation, {subject(after, 'column', 'loads', 'load')} "
        f"{SALIENT} or more on several components; before it, {before:,} did."
    )
    if model.rotation.method == "promax":
        between = np.triu(model.rotation.correlations, 1)
        k, other = np.unravel_index(np.abs(between).argmax(), between.shape)
        text += f" RC{k + 1} and RC{other + 1} correlate most (r = {between[k, other]:.2f})."
    yield text
    if suited := analysis.certainty.adequacy:
        chance = "< 0.001" if suited.chance < 0.001 else f"= {suited.chance:.3f}"
        yield (
            f"The Kaiser-Meyer-Olkin measure (KMO) is {suited.kmo:.2f}, and Bartlett's test of "
            f"no correlation has χ²({suited.freedom:,}) = {suited.chi2:,.1f}, p {chance}."
        )


def rare_values(analysis: Analysis) -> Iterator[str]:
    """Warn of components that rest on rare values of categories."""
    model, coding = analysis.model, analysis.table.coding
    if not coding:
        return
    scaling = model.projection.scaling
    is_few = (scaling.mean < RARE_SHARE) | ((coding.rows <= RARE_ROWS) & (scaling.mean < 0.1))
    rare = np.flatnonzero((coding.is_indicator & is_few)[scaling.active])
    shares = model.shown.contributions[rare, :3]
    # Where most values are rare, they must make more than their number accounts for.
    least = max(RARE_CONTRIBUTION, min(1.5 * len(rare) / len(scaling.active), 0.8))
    if len(taken := np.flatnonzero(shares.sum(axis=0) > least)):
        own = shares[:, taken[0]]
        order = np.argsort(-own, kind="stable")[: np.sum(own > own.max() / 10)]
        values = [f"{coding.columns[j]} ({coding.rows[j]:,})" for j in scaling.active[rare[order]]]
        names = [model.shown.names[k] for k in taken]
        yield (
            f"{in_words(names)} {agreeing(len(names), 'rests', 'rest')} on rare values, which make "
            f"{own.sum():.0%} of {names[0]}: with their rows, {in_words(values)}. Merge them with "
            "others (`recode`), or leave their rows out (`where`)."
        )
