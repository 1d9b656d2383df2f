"""The data behind the report's interactive score plot."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from eigenflow.analysis.sample import UNUSUAL_ROWS
from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import percent
from eigenflow.base.names import shortened
from eigenflow.base.patterns import expanded
from eigenflow.maths.blocks import SEED, Array, sample_positions
from eigenflow.presenting.figures.colours import groups_of, is_gradient, is_known, name_of

MOST_ROWS = 4000
MOST_LABELS = 12


def plotly_script() -> Markup:
    """The library's own bundle, found without the cost of importing its Python side."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Markup((Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8"))


def _rounded(values: Array, digits: int) -> list[float | None]:
    return [None if value != value else float(f"{value:.{digits}g}") for value in values.tolist()]


def _colouring(name: str, label: Array, rows: Array, colours: dict[str, str]) -> dict[str, Any]:
    if is_gradient(label):
        return {"name": shortened(name, 60), "values": _rounded(label[rows], 10)}
    groups = groups_of(label, colours)
    is_rare = (groups.codes[rows] >= groups.named) & is_known(label[rows])
    values = zip(label[rows].tolist(), is_rare, strict=True)
    return {
        "name": shortened(name, 60),
        "groups": [shortened(group, 60) for group in groups.names],
        "colours": groups.colours,
        "codes": groups.codes[rows].tolist(),
        "rare": [shortened(name_of(value), 24) if rare else None for value, rare in values],
    }


def explorer_data(analysis: Analysis) -> dict[str, Any]:
    sample, figures = analysis.scoring.sample, analysis.settings.figures
    drawn = np.flatnonzero(sample.drawn)
    rows = np.union1d(
        drawn[sample_positions(len(drawn), MOST_ROWS)], sample.most_unusual(UNUSUAL_ROWS)
    )
    rows = np.random.default_rng(SEED).permutation(rows)  # so that no class is drawn last
    ranked = [entry.label for entry in analysis.scoring.ranking]
    names = list(
        dict.fromkeys(
            [*expanded(figures.color_by or [], list(sample.labels)), *ranked, *sample.labels]
        )
    )[:MOST_LABELS]
    shares = analysis.model.shown.shares[: sample.scores.shape[1]]
    return {
        "ids": [shortened(name, 60) for name in sample.ids[rows]],
        "unusual": (sample.excess[rows] > 1).astype(int).tolist(),
        "axes": [
            f"{analysis.model.shown.names[k]} ({percent(share)})" for k, share in enumerate(shares)
        ],
        "scores": [_rounded(column, 5) for column in sample.scores[rows].T],
        "labels": [_colouring(name, sample.labels[name], rows, figures.colors) for name in names],
        "coloured": bool(ranked or figures.color_by),
    }
