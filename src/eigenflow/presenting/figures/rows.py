"""Figures with a point for each row."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, MaxNLocator

from eigenflow.analysis.sample import Sample
from eigenflow.analysis.steps import Analysis
from eigenflow.analysis.tracking import NOTABLE
from eigenflow.base.errors import percent
from eigenflow.base.names import short_names, shortened
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.colours import BLUE, GREY, VERMILION, groups_of, is_gradient
from eigenflow.presenting.figures.extent import within_frame
from eigenflow.presenting.figures.naming import name_points
from eigenflow.presenting.figures.points import (
    MOST_NAMED_ROWS,
    beyond_frame,
    cloud,
    mark_groups,
    shades_of,
    spots_of,
    spread,
)
from eigenflow.presenting.figures.style import axis_name, canvas

DIAMONDS = 10


def _no_height(axes: Axes) -> None:
    axes.set(yticks=[], ylabel="spread out for visibility", ylim=(-1.6, 1.6))
    axes.spines["left"].set_visible(False)


def components_for(analysis: Analysis, label: str | None) -> list[int]:
    """The components to plot for a label.

    They are the first two, unless the label follows a later one: then that, and its next closest.
    """
    for own in analysis.scoring.ranking:
        if own.label == label and (own.tracked_by or 0) > 1:
            others = own.adjusted[: analysis.scoring.sample.scores.shape[1]].copy()
            others[own.tracked_by] = -1
            return sorted(
                [int(own.tracked_by or 0), int(others.argmax()) if others.max() >= NOTABLE else 0]
            )
    return [0, 1][: analysis.model.components]


def score_points(analysis: Analysis, label: str | None) -> tuple[Sample, Array, Array]:
    """The rows to draw, their places, and which lie in the frame.

    Rows that are in the sample only for being unusual would look common inside the frame.
    """
    sample = analysis.scoring.sample
    points = sample.scores[:, components_for(analysis, label)]
    points = points if points.shape[1] == 2 else np.column_stack([points, spread(len(points))])
    inside = within_frame(points, points[sample.drawn])
    shown = np.flatnonzero(sample.drawn | (~inside & ~inside[sample.drawn].all()))
    return sample[shown], points[shown], inside[shown]


def scores(analysis: Analysis, label: str | None) -> Figure:
    (sample, every, inside), flat = score_points(analysis, label), analysis.model.components == 1
    figure, axes = canvas(3.2 if flat else 5.6 if 25 < len(sample) <= MOST_NAMED_ROWS else 4.8)
    points, colours = every[inside], np.broadcast_to(to_rgba_array(BLUE), (len(every), 4))
    if label is None:
        cloud(axes, points)
    elif is_gradient(values := sample.labels[label]):
        shades = shades_of(axes, values, label)
        colours = shades.to_rgba(values)
        cloud(axes, points, shades.to_rgba(_spot_means(points, values[inside])))
    else:
        groups = groups_of(values, analysis.settings.figures.colors)
        colours = to_rgba_array(groups.colours)[groups.codes]
        mark_groups(axes, points, groups.codes[inside], groups, label, outlined=not flat)
        cloud(axes, points, colours[inside], groups.codes[inside])
    beyond_frame(axes, points, every[~inside], colours[~inside])
    across, *up = components_for(analysis, label)
    axes.set_xlabel(axis_name(analysis, across))
    if up:
        axes.set_ylabel(axis_name(analysis, up[0]))
    else:
        _no_height(axes)
    if len(sample) <= MOST_NAMED_ROWS:
        order = np.argsort(-np.sum(points**2, axis=1), kind="stable")
        name_points(
            axes, points[order], short_names(sample.ids[inside][order].tolist(), 20), size=7.5
        )
    return figure


def _spot_means(points: Array, values: Array) -> Array:
    which, is_known = spots_of(points)[2], ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return (np.bincount(which, np.where(is_known, values, 0)) / np.bincount(which, is_known))[
            which
        ]


def pair(analysis: Analysis, position: int) -> Figure:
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


def outliers(analysis: Analysis) -> Figure:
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
                fontsize=8.5,
            )
            placed.append(row)
    if flat:
        axes.set_ylabel("place in the table")
    return figure
