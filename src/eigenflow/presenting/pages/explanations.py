"""What the report says of each component, each unusual row, and each table of new rows."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from eigenflow.analysis.reasons import in_own_units
from eigenflow.analysis.sample import SHOWN_COMPONENTS
from eigenflow.analysis.steps import Analysis
from eigenflow.base.names import short_names, shortened
from eigenflow.maths.blocks import Array
from eigenflow.presenting.captions import MOST_NEW_TABLES
from eigenflow.presenting.figures.colours import is_known, name_of
from eigenflow.presenting.findings.meaning import description
from eigenflow.presenting.findings.rows import drift_sentence, new_rows_sentence

LISTED_ROWS, LISTED_LABELS = 50, 8


def components(analysis: Analysis) -> Iterator[dict[str, Any]]:
    model, close = analysis.model, analysis.certainty.too_close
    columns = short_names(model.varying_columns, 80)
    for k in range(min(model.components, SHOWN_COMPONENTS)):
        doubts = []
        if not model.rotation and analysis.spectrum.rank != 1:
            if k >= analysis.above_noise:
                doubts.append("It does not stand out from noise, so this may be chance.")
            elif others := [f"PC{n + 1}" for n in (k - 1, k + 1) if min(n, k) in close]:
                doubts.append(f"It is too close to {' and '.join(others)} to be read alone.")
        if k in analysis.certainty.unsettled:
            doubts.append("Resampling the rows turns it another way, so this is unsure.")
        for label in analysis.scoring.ranking[:12]:
            if k in label.tracking:
                doubts.append(f"It tracks {shortened(label.label, 80)} ({label.adjusted[k]:.0%}).")
        intervals = (own for own in analysis.certainty.loadings if own.component == k)
        yield {
            "sentence": " ".join([description(analysis, k), *doubts]),
            "intervals": [(columns[own.column], own) for own in intervals],
        }


def _numbers(*values: float) -> list[str]:
    """The values as text, with enough digits to tell the first two apart."""
    closeness = abs(values[0]) / max(abs(values[0] - values[1]), 1e-12 * abs(values[0]), 1e-300)
    digits = 4 + int(np.log10(max(closeness, 1)))
    return [f"{float(f'{value:.{digits}g}'):.15g}" for value in values]


def _blamed(analysis: Analysis, row: int, names: list[str]) -> Iterator[tuple[str, str]]:
    """For each column blamed for an unusual row, its value and how that compares."""
    sample = analysis.scoring.sample
    recipe = analysis.model.recipe
    scaling = analysis.model.judge.scaling
    columns = sample.blamed[row][sample.blamed[row] >= 0]
    if not len(columns) or (recipe.coding and recipe.coding.is_indicator[columns].any()):
        yield from ((part, "") for part in re.split(r"(?<=\)); ", sample.reasons[row]))
        return
    blamed = zip(columns, sample.blamed_values[row], sample.expected[row], strict=False)
    for j, value, expected in blamed:
        both = in_own_units(np.array([value, scaling.mean[j], expected]), np.full(3, j), recipe)
        own, typical, predicted = _numbers(*both)
        if not scaling.varies[j]:
            yield f"{names[j]} = {own}", f"every ordinary row has {typical}"
            continue
        away = (value - scaling.mean[j]) / scaling.deviation[j]
        count = f"{abs(away):,.0f}" if abs(away) >= 10 else f"{abs(away):.1f}"
        text = f"{count} deviations {'high' if away > 0 else 'low'}; typical is {typical}"
        yield (
            f"{names[j]} = {own}",
            text
            + (f", and the rest of its row suggests {predicted}" if predicted != typical else ""),
        )


def unusual_rows(analysis: Analysis, rows: Array) -> Iterator[dict[str, Any]]:
    sample, names = analysis.scoring.sample, short_names(analysis.table.columns, 80)
    labels = list(sample.labels.items())[:LISTED_LABELS]
    for row, own_id in zip(rows.tolist(), short_names(sample.ids[rows].tolist(), 80), strict=True):
        yield {
            "id": own_id,
            "labels": [
                f"{shortened(name, 40)}: {shortened(name_of(label[row], 10), 60)}"
                for name, label in labels
                if is_known(label[row : row + 1])[0]
            ],
            "t2": sample.t2[row],
            "q": sample.q[row],
            "blamed": list(_blamed(analysis, row, names)),
        }


def new_tables(analysis: Analysis) -> Iterator[dict[str, Any]]:
    names = analysis.model.shown.names
    for stem, new in list(analysis.new_rows.items())[:MOST_NEW_TABLES]:
        sentences = [drift_sentence(stem, new, names), new_rows_sentence(stem, new)]
        yield {"stem": stem, "sentence": " ".join(sentences), "new": new}
