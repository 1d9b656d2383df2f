"""The data behind the report's interactive score plot."""

from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import percent
from eigenflow.base.names import short_names
from eigenflow.base.patterns import expanded
from eigenflow.maths.blocks import SEED, Array
from eigenflow.maths.sampling import sample_positions
from eigenflow.presenting.figures.colours import groups_of, is_gradient, is_known, name_of
from eigenflow.presenting.figures.extent import colour_range, usual_range

MOST_ROWS, FEWEST_ROWS = 5000, 100
MOST_BYTES = 1_300_000


def plotly_script() -> Markup:
    """Plotly's JavaScript bundle, found without the cost of importing its Python side."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Markup((Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8"))


def _rounded(values: Array, digits: int) -> list[float | None]:
    return [None if value != value else float(f"{value:.{digits}g}") for value in values.tolist()]


def _label(name: str, label: Array, rows: Array, chosen: dict[str, str]) -> dict[str, Any]:
    """A label as the explorer takes it.

    That is its numbers; or its values, the coloured ones first, and each row's position among them.
    """
    if is_gradient(label):
        return {"name": name, "numbers": _rounded(label[rows], 10), "range": colour_range(label)}
    groups = groups_of(label, chosen)
    known = zip(label[rows].tolist(), is_known(label[rows]), strict=True)
    texts = [name_of(value) if is_given else None for value, is_given in known]
    coloured = groups.names[: groups.named]
    others = [text for text, _ in Counter(texts).most_common() if text not in (*coloured, None)]
    values = [*coloured, *filter(None, others)]
    code_of = {text: code for code, text in enumerate(values)}
    return {
        "name": name,
        "values": short_names(values, 80),
        "colours": groups.colours[: groups.named],
        "codes": [code_of.get(text or "", -1) for text in texts],
    }


def _with_rows(analysis: Analysis, count: int, unusual: Array) -> dict[str, Any]:
    sample, figures, shown = (
        analysis.scoring.sample,
        analysis.settings.figures,
        analysis.model.shown,
    )
    drawn = np.flatnonzero(sample.drawn)
    fair = drawn[sample_positions(len(drawn), count)]
    fair = np.random.default_rng(SEED).permutation(fair)  # so that no class is drawn last
    rows = np.append(fair, np.setdiff1d(unusual, fair))
    ranked = [entry.label for entry in analysis.scoring.ranking]
    chosen = expanded(figures.color_by or [], list(sample.labels))
    names = list(dict.fromkeys([*chosen, *ranked, *sample.labels]))
    return {
        "ids": short_names(sample.ids[rows].tolist(), 80),
        "fair": len(fair),  # later rows are drawn only when asked for, or they would look common
        "rows": analysis.account.rows,
        "listed": [int(np.argmax(rows == row)) for row in unusual],
        "unusual": (sample.excess[rows] > 1).astype(int).tolist(),
        "names": shown.names[: sample.scores.shape[1]],
        "shares": list(map(percent, shown.shares[: sample.scores.shape[1]])),
        "scores": [_rounded(column, 5) for column in sample.scores[rows].T],
        "ranges": [usual_range(column) for column in sample.scores[fair].T],
        "labels": [
            _label(short, sample.labels[name], rows, figures.colors)
            for name, short in zip(names, short_names(names, 60), strict=True)
        ],
        "coloured": bool(ranked or figures.color_by),
    }


def explorer_data(analysis: Analysis, unusual: Array) -> dict[str, Any]:
    """The explorer's data: as many rows as there is room for, and the sample's `unusual` ones."""
    count = min(
        MOST_ROWS, analysis.account.rows, MOST_BYTES // (4 * len(analysis.table.labels) + 1)
    )
    while True:
        data = _with_rows(analysis, count, unusual)
        size = len(htmlsafe_json_dumps(data, separators=(",", ":")))
        if size <= MOST_BYTES or count <= FEWEST_ROWS:
            return data
        count = max(int(0.9 * count * MOST_BYTES / size), FEWEST_ROWS)
