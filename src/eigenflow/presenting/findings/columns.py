"""Which columns are needed, and which are not."""

from collections.abc import Iterator

import numpy as np

from eigenflow.analysis.dimension import SHORTLIST_SHARE
from eigenflow.analysis.steps import Analysis
from eigenflow.analysis.validation import fewest_as_good
from eigenflow.base.errors import counted, percent
from eigenflow.maths.formulas.checking import Formula
from eigenflow.outputs.equations import equation_text, formula_text, relations
from eigenflow.presenting.findings.wording import agreeing, in_words, subject


def _scores(analysis: Analysis) -> str:
    trials = {trial.representation: trial for trial in analysis.validation}
    if not trials:
        return "There are too few rows to cross-validate such a list."
    short, every = trials["shortlist"], trials["all columns"]
    return (
        f"In cross-validated {short.model}, such a list scores {short.score:.3f} "
        f"({short.metric}), and all columns {every.score:.3f}."
    )


def shortlist(analysis: Analysis) -> Iterator[str]:
    """Say which few columns reproduce the variance, or predict the target."""
    table, found = analysis.table, analysis.shortlisted
    names, width = list(found), len(table.variables)
    if not names or width == 1:
        return
    some = f"{len(names):,} of the {width:,} columns"
    if table.target:
        yield (
            f"The shortlist for predicting {in_words([table.target])} has {some}: "
            f"{in_words(names, 5)}."
        )
        yield _scores(analysis)
    elif len(names) == width:
        yield f"It takes all {width:,} columns to reproduce {SHORTLIST_SHARE:.0%} of the variance."
    elif not analysis.dimension.rank_bounded_by_rows:  # or any columns would do, given enough
        share = percent(found[names[-1]])
        yield f"A shortlist of {some} reproduces {share} of the variance: {in_words(names, 5)}."


def redundancy(analysis: Analysis) -> Iterator[str]:
    """Say which columns are constant or follow from others."""
    columns, found = analysis.table.columns, analysis.dimension
    if names := analysis.constant_columns:
        yield f"{subject(len(names), 'column', 'is', 'are')} constant: {in_words(names)}."
    if names := [columns[j] for j in found.sparse]:
        yield (
            f"{subject(len(names), 'column', 'varies', 'vary')} in too few rows to add a "
            f"dimension: {in_words(names)}."
        )
    related = [own for own in relations(analysis) if own.kind != "formula"]
    if analysis.rows_are_closed and (closing := [r for r in related if r.kind == "exact"]):
        related.remove(closing[-1])  # the first finding gives its cause
    for is_near, one, many in (
        (False, "is redundant", "are redundant"),
        (True, "nearly follows from others", "nearly follow from others"),
    ):
        if own := [d for d in related if (d.kind == "near") == is_near]:
            equation, r2 = own[0].equation, own[0].r2
            fit = f", R² {np.floor(r2 * 1e4) / 1e4:.4g}" if is_near else ""
            shown = f" ({equation}{fit})" if len(equation) < 120 else ""
            names = [relation.column for relation in own]
            noun = "column" if set(names) <= set(analysis.table.variables) else "value"
            yield f"{subject(len(own), noun, one, many)}: {in_words(names)}{shown}."


def target(analysis: Analysis) -> Iterator[str]:
    """Say how many columns are related to the target and not redundant."""
    table = analysis.table
    if not (table.target and analysis.screening):
        return
    count = len(np.unique(table.owners[analysis.screening.keep]))
    name, width = in_words([table.target]), len(table.variables)
    if not count:
        yield f"No column has a significant relation to the target, {name}."
        return
    text = f"{count:,} of the {counted(width, 'column')} {agreeing(count, 'has', 'have')}"
    text = f"All {width:,} columns have" if count == width > 1 else text
    text += f" a significant relation to {name}"
    if any(reason.startswith("redundant") for reason in analysis.screening.reasons):
        text += ", not counting redundant ones"
    expected = width * analysis.settings.selection.significance
    yield f"{text}; chance alone would pass about {expected:,.0f}." if expected >= 1 else f"{text}."


def formulas(analysis: Analysis) -> Iterator[str]:
    """Say which columns are computed from others, and how."""
    if found := analysis.formulas:
        texts = [formula_text(formula, analysis.table.columns) for formula in found]
        shown = [text for text in texts if len(text) < 80][:3]
        shown = shown[: 1 + np.sum(np.cumsum([len(text) for text in shown])[1:] < 120)]
        more = f"; and {len(texts) - len(shown):,} more" if len(texts) > len(shown) else ""
        names = in_words([analysis.table.columns[formula.column] for formula in found])
        yield (
            f"{subject(len(found), 'column', 'is', 'are')} computed from others: "
            f"{'; '.join(shown) + more if shown else names}."
        )


def leaking_columns(analysis: Analysis) -> list[str]:
    table = analysis.table
    return [table.variables[j] for j in np.unique(table.owners[analysis.leaks.columns])]


def leaks(analysis: Analysis) -> Iterator[str]:
    """Warn of columns that give the target away."""
    found, target = analysis.leaks, str(analysis.table.target)
    columns = [*analysis.table.columns, target]
    if names := leaking_columns(analysis):
        how, them = "", agreeing(len(names), "It is", "They are")
        if found.formulas and len(text := formula_text(found.formulas[0], columns)) < 100:
            how = "" if analysis.table.classes else f" ({text})"  # which has classes as numbers
        fate = "left out of the shortlist, the selected columns and the evaluation"
        fate = f"{fate}; `accept: leaks` undoes that" if analysis.barred else "kept, as accepted"
        yield (
            f"{in_words(names)} {agreeing(len(names), 'leaks', 'leak')} the target, being "
            f"{in_words([target])} in another form{how}. {them} {fate}."
        )
    if joint := found.joint:
        text = (
            formula_text(joint, columns)
            if isinstance(joint, Formula)
            else equation_text(joint, columns)
        )
        yield f"Several columns give the target, a possible leak: {text}. None was dropped."


def fewest_components(analysis: Analysis) -> Iterator[str]:
    """Say how few components predict the target as well as all columns."""
    best = fewest_as_good(analysis.validation, analysis.by_components)
    if not best or best.columns >= len(analysis.table.columns):
        return
    every = analysis.validation[0]
    chance = 1 / len(analysis.table.classes) if analysis.table.classes else 0
    if every.score > chance + 2 * every.score_sd:
        yield (
            f"{subject(best.columns, 'component', 'predicts', 'predict')} as well as all columns: "
            f"{best.score:.3f} against {every.score:.3f}."
        )
