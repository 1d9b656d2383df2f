"""Loadings as curves, for columns that are named by wavelengths, years or the like."""

import re

import numpy as np
from matplotlib.figure import Figure

from eigenflow.analysis.steps import Analysis
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.colours import BLUE, LIGHT_GREY
from eigenflow.presenting.figures.style import axis_name, canvas

FEWEST_COLUMNS, FEWEST_SMOOTH = 6, 40
_NUMBERED = re.compile(r"(\D*?)(\d+(?:[.,]\d+)?)(\D*|\s*cm-1)")


def positions_of(analysis: Analysis) -> Array | None:
    """The number in each varying column's name, if the names are alike and in order."""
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


def curves(analysis: Analysis) -> Figure:
    model, positions = analysis.model, positions_of(analysis)
    count = min(model.components, 4)
    loadings = model.projection.loadings
    loadings = loadings @ model.rotation.turn if model.rotation else loadings
    figure, grid = canvas(0.8 + 1.15 * count, count, 1, squeeze=False, sharex=True)
    for k, axes in enumerate(grid[:, 0]):
        axes.axhline(0, color=LIGHT_GREY, linewidth=0.8)
        dots = "o" if len(loadings) <= 40 else ""
        axes.plot(positions, loadings[:, k], color=BLUE, linewidth=1.3, marker=dots, markersize=3)
        axes.set_title(axis_name(analysis, k))
        axes.ticklabel_format(axis="x", useOffset=False)
    axes.set_xlabel(f"column ({model.varying_columns[0]} to {model.varying_columns[-1]})"[:80])
    figure.supylabel("loading", fontsize=10)
    return figure
