"""Loadings as curves, for columns that are named by wavelengths, years or the like."""

import re

import numpy as np
from matplotlib.figure import Figure

from eigenflow.analysis.steps import Analysis
from eigenflow.base.names import short_names
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.canvas import Canvas, axis_name
from eigenflow.presenting.figures.colours import BLUE, LIGHT_GREY
from eigenflow.presenting.figures.style import font

FEWEST_COLUMNS, FEWEST_SMOOTH = 6, 40
FEWEST_TERMS, MOST_TERMS = 4, 39
_NUMBERED = re.compile(r"(\D*?)(\d+(?:[.,]\d+)?)(\D*|\s*cm-1)")
_TERM = re.compile(r"(\D*?)(\d+(?:\.\d+)?)[ ._-]*([a-z]+)", re.IGNORECASE)
_DAYS = {
    **dict.fromkeys(["min", "minute"], 1 / 1440),
    **dict.fromkeys(["h", "hr", "hour"], 1 / 24),
    **dict.fromkeys(["d", "day"], 1.0),
    **dict.fromkeys(["w", "wk", "week"], 7.0),
    **dict.fromkeys(["m", "mo", "mth", "month"], 30.44),
    **dict.fromkeys(["y", "yr", "year"], 365.25),
}


def _durations(names: list[str]) -> Array | None:
    """Names such as 3 Mo and 30 Yr, in days."""
    found = [match for match in map(_TERM.fullmatch, names) if match]
    units = [_DAYS.get(match[3].lower().removesuffix("s"), np.nan) for match in found]
    if len(found) < max(len(names), FEWEST_TERMS) or len({match[1] for match in found}) > 1:
        return None
    days = np.array([float(match[2]) for match in found]) * units
    return days if len(np.unique(days[~np.isnan(days)])) == len(days) else None


def positions_of(analysis: Analysis) -> Array | None:
    """Each varying column's place on an axis, if the names are durations, or alike and in order."""
    days = _durations(analysis.model.varying_columns)
    if days is not None and len(days) <= MOST_TERMS:
        return np.asarray(days.argsort().argsort())  # evenly, or the short ones would run together
    matches = [_NUMBERED.fullmatch(name) for name in analysis.model.varying_columns]
    found = [match for match in matches if match]
    if len(found) < max(len(matches), FEWEST_COLUMNS) or len({m.group(1, 3) for m in found}) > 1:
        return None
    numbers = np.array([float(match[2].replace(",", ".")) for match in found])
    steps, is_bare = np.diff(numbers), not found[0][1] + found[0][3]
    # Q1, Q2 or roll calls 515, 516 only count the columns, unless they are years or lie on a curve.
    first = analysis.model.projection.loadings[:, 0]
    is_smooth = len(first) >= FEWEST_SMOOTH and np.diff(first).std() < 0.4 * first.std()
    only_counts = np.median(np.abs(steps)) == 1 and numbers.min() < 1000
    only_counts = only_counts and not (is_smooth or found[0][3].strip().isalpha())
    is_even = np.quantile(np.abs(steps), 0.9) <= 2 * np.median(np.abs(steps))
    is_ordered = np.all(steps > 0) or np.all(steps < 0)
    is_series = is_ordered and (is_even or is_bare) and not (only_counts or analysis.settings.image)
    return numbers if is_series and not analysis.account.below_top else None


def curves(analysis: Analysis, canvas: Canvas) -> Figure:
    model, positions = analysis.model, positions_of(analysis)
    assert positions is not None
    count, order = min(model.components, 4), np.argsort(positions)
    names = [model.varying_columns[j] for j in order]
    is_named = len(names) <= MOST_TERMS and _durations(names) is not None
    places = positions[order]
    loadings = model.projection.loadings
    loadings = loadings @ model.rotation.turn if model.rotation else loadings
    figure, grid = canvas(0.8 + 1.15 * count, count, 1, squeeze=False, sharex=True)
    for k, axes in enumerate(grid[:, 0]):
        axes.axhline(0, color=LIGHT_GREY, linewidth=0.8)
        dots = "o" if len(loadings) <= 40 else ""
        axes.plot(places, loadings[order, k], color=BLUE, linewidth=1.3, marker=dots, markersize=3)
        axes.set_title(axis_name(analysis, k))
        axes.ticklabel_format(axis="x", useOffset=False)
    if is_named:
        axes.set_xticks(places, short_names(names, 10), rotation=90 * (len(names) > 12))
    else:
        axes.set_xlabel(f"column ({names[0]} to {names[-1]})"[:80])
    figure.supylabel("loading", fontsize=font(10))
    return figure
