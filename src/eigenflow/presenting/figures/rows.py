"""The rows by two columns, and by their distances."""

import numpy as np
from matplotlib.axis import Axis
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import percent
from eigenflow.base.names import short_names, shortened
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.canvas import Canvas
from eigenflow.presenting.figures.colours import BLUE, GREY, VERMILION
from eigenflow.presenting.figures.points import (
    cloud,
)
from eigenflow.presenting.figures.style import font

DIAMONDS = 10


def pair(analysis: Analysis, canvas: Canvas, position: int) -> Figure:
    names, (x, y) = analysis.settings.figures.pairs[position], analysis.excerpts.pairs[position].T
    figure, axes = canvas()
    cloud(axes, np.column_stack([x, y]))
    across, up = short_names(names, 45)
    axes.set(xlabel=across, ylabel=up)
    if np.ptp(x) and np.ptp(y):
        r = float(np.corrcoef(x, y)[0, 1])
        along = percent(min((1 + abs(r)) / 2, 1))
        axes.set_title(f"r = {r:.3f}: one direction carries {along} of the standardized variance")
    return figure


def _distance_axis(axis: Axis, values: Array, limit: float, label: str) -> tuple[Array, float]:
    """Positions for the values and their limit: by square root, or by logarithm for a long tail."""
    axis.set_label_text(label)
    typical = limit if np.isfinite(limit) else np.median(values)
    if not 0 < 30 * typical < values.max():
        ticks = np.asarray(MaxNLocator(6).tick_values(0, max(values.max(), typical)))
        ticks = np.unique([*ticks, ticks[1] / 4])
        axis.set_major_locator(FixedLocator(np.sqrt(ticks).tolist()))
        axis.set_major_formatter(lambda position, _: f"{position**2:,.6g}")
        return np.sqrt(values), float(np.sqrt(limit))
    axis.set_major_locator(MaxNLocator(6, integer=True))
    axis.set_major_formatter(lambda position, _: f"{10**position:,.6g}")
    return np.log10(np.maximum(values, typical / 1000)), float(np.log10(limit))


def outliers(analysis: Analysis, canvas: Canvas) -> Figure:
    sample, limits = analysis.scoring.sample, analysis.model.outlier_model.fitted_limits
    flat = not sample.q.any()
    figure, axes = canvas(3.2 if flat else 4.6)
    x, across = _distance_axis(
        axes.xaxis, sample.t2, limits.t2, "T²: distance within the kept components"
    )
    y, up = np.arange(len(sample)) * (analysis.account.rows / len(sample)) + 1, np.inf
    if not flat:
        y, up = _distance_axis(
            axes.yaxis, sample.q, limits.q, "Q: distance from the kept components"
        )
    kinds = (sample.excess[sample.drawn] > 1).astype(int)
    colours = to_rgba_array([BLUE, VERMILION])[kinds]
    cloud(axes, np.column_stack([x, y])[sample.drawn], colours, kinds)
    flagged = sample.most_unusual(DIAMONDS)
    axes.scatter(
        x[flagged], y[flagged], c=VERMILION, marker="D", s=20 if len(x) > 200 else 45, linewidths=0
    )
    for limit, line in ((across, axes.axvline), (up, axes.axhline)):
        if np.isfinite(limit):
            line(limit, color=GREY, linestyle="--", linewidth=1)
    placed: list[int] = []
    for row in flagged[:6].tolist():
        if all(
            abs(x[row] - x[p]) > 0.2 * np.ptp(x) or abs(y[row] - y[p]) > 0.06 * np.ptp(y)
            for p in placed
        ):
            side = -1 if x[row] > x.min() + 0.7 * np.ptp(x) else 1
            name = shortened(sample.ids[row], 18)
            axes.annotate(
                name,
                (x[row], y[row]),
                (6 * side, 0),
                textcoords="offset points",
                ha="left" if side > 0 else "right",
                va="center",
                fontsize=font(8.5),
            )
            placed.append(row)
    if flat:
        axes.set_ylabel("place in the table")
    return figure
