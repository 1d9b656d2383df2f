"""The data behind the report's interactive score plot."""

import base64
from collections import Counter
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from eigenflow.analysis.row_index import CODED_VALUES, KEY_BITS
from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import percent
from eigenflow.base.names import respelled, short_names
from eigenflow.base.patterns import expanded
from eigenflow.maths.blocks import SEED, Array
from eigenflow.maths.sampling import sample_positions
from eigenflow.presenting.figures.colours import groups_of, is_gradient, is_known, name_of
from eigenflow.presenting.figures.extent import colour_range, usual_range

MOST_ROWS, FEWEST_ROWS = 5000, 100
MOST_BYTES = 1_300_000
MOST_LABELS = 3  # of a row that is not in the sample


def plotly_script() -> Markup:
    """Plotly's JavaScript bundle, found without the cost of importing its Python side."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Markup((Path(spec.origin).parent / "package_data" / "plotly.min.js").read_text("utf-8"))


def _rounded(values: Array, digits: int) -> list[float | None]:
    return [None if value != value else float(f"{value:.{digits}g}") for value in values.tolist()]


def _label(analysis: Analysis, name: str, short: str, rows: Array) -> dict[str, Any]:
    """A label as the explorer takes it.

    That is its numbers; or its values, the coloured ones first, each row's position among them,
    and how many rows of the whole table have each, if that is known.
    """
    label, index = analysis.scoring.sample.labels[name], analysis.scoring.index
    assert index
    own = {"name": short, "gaps": index.gaps[name]}
    if is_gradient(label):
        return own | {"numbers": _rounded(label[rows], 10), "range": colour_range(label)}
    groups = groups_of(label, analysis.settings.figures.colors)
    known = zip(label[rows].tolist(), is_known(label[rows]), strict=True)
    texts = [name_of(value) if is_given else None for value, is_given in known]
    counts = index.counts.get(name, {})
    if len(rows) == analysis.account.rows:
        counts = Counter(filter(None, texts))
    listed = counts if len(counts) <= CODED_VALUES else filter(None, texts)
    by_size = sorted(listed, key=lambda value: -counts.get(value, 0))
    values = list(dict.fromkeys([*groups.names[: groups.named], *by_size, *filter(None, texts)]))
    code_of = {text: code for code, text in enumerate(values)}
    return own | {
        "values": short_names(values, 80),
        "colours": groups.colours[: groups.named],
        "codes": [code_of.get(text or "", -1) for text in texts],
        "counts": [counts.get(value, 0) for value in values] if counts else None,
    }


def _label_names(analysis: Analysis) -> list[str]:
    labels = list(analysis.scoring.sample.labels)
    chosen = respelled(expanded(analysis.settings.figures.color_by or [], labels), labels)
    return list(dict.fromkeys([*chosen, *(own.label for own in analysis.scoring.ranking), *labels]))


def _with_rows(analysis: Analysis, count: int, unusual: Array) -> dict[str, Any]:
    sample, figures = analysis.scoring.sample, analysis.settings.figures
    shown = analysis.model.shown
    drawn = np.flatnonzero(sample.drawn)
    fair = drawn[sample_positions(len(drawn), count)]
    fair = np.random.default_rng(SEED).permutation(fair)  # so that no class is drawn last
    is_fair = np.isin(np.arange(len(sample)), fair)
    rare = np.flatnonzero(sample.with_rare_values(list(sample.labels), is_fair))[: count // 5]
    plotted = np.append(fair, rare)
    rows = np.append(plotted, np.setdiff1d(unusual, plotted))
    names = _label_names(analysis)
    return {
        "ids": short_names(sample.ids[rows].tolist(), 80),
        "rare": len(rare),
        # Later rows are drawn only when asked for, or they would look common.
        "drawn": len(plotted),
        "rows": analysis.account.rows,
        "listed": [int(np.argmax(rows == row)) for row in unusual],
        "unusual": (sample.excess[rows] > 1).astype(int).tolist(),
        "names": shown.names[: sample.scores.shape[1]],
        "shares": list(map(percent, shown.shares[: sample.scores.shape[1]])),
        "scores": [_rounded(column, 5) for column in sample.scores[rows].T],
        "ranges": [usual_range(column) for column in sample.scores[fair].T],
        "labels": [
            _label(analysis, name, short, rows)
            for name, short in zip(names, short_names(names, 60), strict=True)
        ],
        "coloured": bool(analysis.scoring.ranking or figures.color_by),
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


def _packed(values: Array) -> str:
    return base64.b64encode(values.astype(values.dtype.newbyteorder("<")).tobytes()).decode()


def lookup_data(analysis: Analysis, room: int) -> str:
    """As JSON of about `room` bytes at most: every row's key, and what else fits of it.

    The keys are sorted, so that their top bits need only be given once for each run.
    """
    index = analysis.scoring.index
    if not index or not len(index.keys):
        return "null"
    order, each = np.argsort(index.keys, kind="stable"), room * 3 // 4 // len(index.keys) - 4
    keys, runs = index.keys[order], np.arange(2 ** (KEY_BITS - 32) + 1)
    ranked = [own.label for own in analysis.scoring.ranking if own.label in index.codes]
    labels = list(dict.fromkeys([*ranked, *index.codes]))[: min(max(each - 4, 0), MOST_LABELS)]
    count = min(max((each - len(labels)) // 2, 2), index.scores.shape[1])
    data = {
        "starts": _packed(np.searchsorted(keys >> np.uint64(32), runs).astype(np.uint32)),
        "keys": _packed(keys.astype(np.uint32)),
        "scores": [_packed(index.scores[order, k]) for k in range(count)],
        "deviations": np.sqrt(analysis.model.shown.score_variances[:count]).tolist(),
        "labels": [
            {
                "position": _label_names(analysis).index(name),
                "values": short_names(list(index.counts[name]), 80),
                "codes": _packed(index.codes[name][order]),
            }
            for name in labels
        ],
    }
    return str(htmlsafe_json_dumps(data, separators=(",", ":")))
