"""The data behind the report's interactive score plot."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from eigenflow.figures.colours import groups_of, is_gradient
from eigenflow.maths.blocks import SEED, Array, sample_positions
from eigenflow.names import shortened
from eigenflow.report.findings import percent
from eigenflow.sample import UNUSUAL_ROWS, Sample

MOST_ROWS = 4000
MOST_LABELS = 12


def plotly_script() -> Markup:
    """The library's own bundle, found without the cost of importing its Python side."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Markup((Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8"))


def _rounded(values: Array, digits: int) -> list[float | None]:
    return [None if value != value else float(f"{value:.{digits}g}") for value in values.tolist()]


def explorer_data(
    sample: Sample, summary: dict[str, Any], figures: dict[str, Any]
) -> dict[str, Any]:
    drawn = np.flatnonzero(sample.drawn)
    rows = np.union1d(
        drawn[sample_positions(len(drawn), MOST_ROWS)], sample.most_unusual(UNUSUAL_ROWS)
    )
    rows = np.random.default_rng(SEED).permutation(rows)  # so that no class is drawn last
    ranked = [entry["label"] for entry in summary["label_ranking"]]
    labels = []
    for name in list(dict.fromkeys([*(figures["color_by"] or []), *ranked, *summary["labels"]]))[
        :MOST_LABELS
    ]:
        column, entry = sample.labels[name], {"name": shortened(name, 60)}
        if is_gradient(
            column[drawn], "number" if name in summary["numeric_labels"] else "category"
        ):
            labels.append(entry | {"values": _rounded(column[rows].to_numpy().astype(float), 10)})
        else:
            groups = groups_of(column, figures["colors"])
            own = [
                None if code < groups.named or v is None else shortened(str(v), 24)
                for code, v in zip(groups.codes[rows], column[rows], strict=True)
            ]
            shown = [shortened(group, 60) for group in groups.names]
            labels.append(
                entry
                | {
                    "groups": shown,
                    "colours": groups.colours,
                    "codes": groups.codes[rows].tolist(),
                    "rare": own,
                }
            )
    return {
        "ids": [shortened(name, 60) for name in sample.labels[rows][:, 0]],
        "unusual": (sample.excess[rows] > 1).astype(int).tolist(),
        "axes": [
            f"PC{k + 1} ({percent(share)})"
            for k, share in enumerate(summary["proportions"][: sample.scores.shape[1]])
        ],
        "scores": [_rounded(column, 5) for column in sample.scores[rows].T],
        "labels": labels,
        "coloured": bool(ranked or figures["color_by"]),
    }
