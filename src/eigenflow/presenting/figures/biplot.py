"""The rows and the columns in one plot."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle
from matplotlib.transforms import Affine2D, ScaledTranslation

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import respelled, short_names, shortened, text_width
from eigenflow.base.patterns import expanded
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures import scores
from eigenflow.presenting.figures.canvas import Canvas, axis_name, column_names
from eigenflow.presenting.figures.colours import BLUE, GREY, LIGHT_GREY, VERMILION
from eigenflow.presenting.figures.components import loading_word
from eigenflow.presenting.figures.naming import name_points, room_of
from eigenflow.presenting.figures.style import font, ink
from eigenflow.settings.figures import Plot

ARROWS, LABEL_ARROWS, MOST_MAPPED = 12, 4, 40
EDGE = 1.12  # of the rows' frame, in units of correlation


def _leading(tips: Array, count: int) -> Array:
    """The longest arrow, and then each end of each component in turn, so none is crowded out."""
    reach = np.hstack([tips, -tips])
    leaders = np.argsort(-reach, axis=0, kind="stable")[:count]
    strong = np.take_along_axis(reach, leaders, 0) > np.tile(np.abs(tips).max(axis=0), 2) / 2
    longest = np.argsort(-np.hypot(*tips.T), kind="stable")[:count]
    by_turns = np.concatenate([longest[:1], leaders[strong], longest])
    return np.array(list(dict.fromkeys(by_turns.tolist()))[:count])


def _label_tip(analysis: Analysis, name: str, components: list[int]) -> Array:
    """A label's correlations with the components."""
    for label in analysis.scoring.associations:
        if label.label == name and label.kind == "number":
            return np.nan_to_num(label.values[components])
    sample = analysis.scoring.sample.fair()
    try:  # a few whole numbers are otherwise taken for a category
        values = sample.labels[name].astype(float)
    except ValueError:
        raise EigenflowError(f"`arrows` names '{name}', which is text. Use `color`.") from None
    known = ~np.isnan(values)
    return np.nan_to_num(np.corrcoef(values[known], sample.scores[known][:, components].T)[0, 1:])


def _chosen(analysis: Analysis, plot: Plot, tips: Array) -> tuple[Array, list[str]]:
    """The varying columns that get an arrow, and the labels that do."""
    if plot.arrows is None:
        numeric = [own.label for own in analysis.scoring.ranking if own.kind == "number"]
        return _leading(tips, ARROWS), numeric[:LABEL_ARROWS]
    places = {name: j for j, name in enumerate(analysis.model.varying_columns)}
    names = respelled(expanded(plot.arrows, [*places, *analysis.labels]), places)
    labels = [scores.label_named(analysis, name, "arrows") for name in names if name not in places]
    return np.array([places[name] for name in names if name in places], int), labels


def _stacked(heights: Array, gap: float) -> Array:
    """The nearest heights, in the same order, that lie at least so far apart."""
    order = np.argsort(heights, kind="stable")
    steps = min(gap, 2.1 / max(len(heights) - 1, 1)) * np.arange(len(heights))
    slack = heights[order] - steps
    middle = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    stacked = np.empty(len(heights))
    stacked[order] = middle.clip(-1.05, 1.05 - steps.max(initial=0)) + steps
    return stacked


def _arrows(axes: Axes, tips: Array, names: list[str], colours: list[str], units: Array) -> None:
    """Draw the arrows, with their names stacked at the sides. `units` are a correlation's."""
    room, place = room_of(axes), Affine2D().scale(*units) + axes.transData
    sides = np.where(tips[:, 0] < 0, -1, 1)
    widths = [
        max((text_width(n) for n, own in zip(names, sides, strict=True) if own == side), default=0)
        * font(5.2)
        for side in (-1, 1)
    ]
    radius = max(min(room[0] - sum(widths), room[1] - font(45)) / 2.4, 30)  # in points
    axes.add_artist(Circle((0, 0), 1, fill=False, color=LIGHT_GREY, transform=place, zorder=1))
    style: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": 0.0035}
    axes.quiver(*(0 * tips).T, *(tips * units).T, color=colours, zorder=3, **style)
    for side, align in ((-1, "right"), (1, "left")):
        own = np.flatnonzero(sides == side)
        for j, height in zip(own, _stacked(tips[own, 1], font(11.5) / radius), strict=True):
            ends = np.array([tips[j], [side * EDGE, height]]) * units
            axes.plot(*ends.T, color=GREY, linewidth=0.5, linestyle=":")
            style = {"ha": align, "va": "center", "fontsize": font(8.5)}
            colour = VERMILION if colours[j] == VERMILION else ink()
            axes.text(ends[1, 0] * 1.02, ends[1, 1], names[j], color=colour, **style)
    left, right = (EDGE + 0.05 + width / radius for width in widths)
    axes.set(xlim=(-left * units[0], right * units[0]), ylim=np.array([-1.15, 1.15]) * units[1])
    axes.set_aspect(units[0] / units[1])


def _with_arrows(axes: Axes, analysis: Analysis, plot: Plot, rows: scores.Placed) -> None:
    """Scale the arrows so that a correlation of 1 reaches as far as the rows, in deviations."""
    tips = analysis.model.shown.loadings[:, rows.components]
    columns, labels = _chosen(analysis, plot, tips)
    tips = np.vstack([tips[columns], *(_label_tip(analysis, n, rows.components) for n in labels)])
    most = 18 if np.ptp(np.sign(tips[:, 0])) else 26
    names = [*column_names(analysis, columns, most), *(shortened(name, most) for name in labels)]
    colours = [ink() if plot.color else BLUE] * len(columns) + [VERMILION] * len(labels)
    deviations = np.maximum(rows.points[rows.inside].std(axis=0), 1e-300)
    units = deviations * np.abs(axes.dataLim.get_points() / deviations).max() / 1.05
    _arrows(axes, tips, names, colours, units)
    top = axes.secondary_xaxis("top", (lambda x: x / units[0], lambda r: r * units[0]))
    top.set_ticks([-1, -0.5, 0, 0.5, 1])
    top.set_xlabel(f"arrows: {loading_word(analysis)} each component", fontsize=font(8.5))


def _with_columns(axes: Axes, analysis: Analysis, rows: scores.Placed, plot: Plot) -> None:
    """The map of correspondence analysis: rows and columns, both in principal coordinates."""
    model, count = analysis.model, len(rows.points) if len(rows.points) <= MOST_MAPPED else 0
    shown = _leading(model.shown.contributions[:, rows.components], MOST_MAPPED)
    points = model.shown_scores(model.column_coordinates())[shown][:, rows.components]
    axes.scatter(points[:, 0], points[:, 1], c=VERMILION, marker="^", s=40, linewidths=0)
    axes.axhline(0, color=LIGHT_GREY, linewidth=0.8, zorder=0)
    axes.axvline(0, color=LIGHT_GREY, linewidth=0.8, zorder=0)
    count = count if plot.names is None else 0
    names = [*column_names(analysis, shown, 20), *short_names(rows.sample.ids[:count].tolist(), 20)]
    colours = [VERMILION] * len(shown) + [ink()] * count
    name_points(axes, np.vstack([points, rows.points[:count]]), names, colours)


def _place_below(figure: Figure, axes: Axes, keys: list[Line2D]) -> dict[str, Any]:
    """The legend's place under the plot if it fits in a line, since names take up the sides."""
    length = sum(font(28 + 5 * text_width(str(key.get_label()))) for key in keys)
    if length > room_of(axes)[0] + font(50):
        return {}
    anchor = axes.transAxes + ScaledTranslation(0, -font(32) / 72, figure.dpi_scale_trans)
    place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": anchor}
    return place | {"ncols": len(keys), "columnspacing": 1}


def biplot(analysis: Analysis, canvas: Canvas, plot: Plot) -> Figure:
    rows, is_map = scores.placed(analysis, plot), bool(analysis.model.recipe.margins)
    if len(rows.components) < 2:
        raise EigenflowError("A biplot needs two components. Set `components: 2`.")
    figure, axes = canvas(5.2 if plot.color or plot.shape or is_map else 4.7)
    is_faint = not (is_map or plot.color or plot.shape)
    look = (GREY, 0.55) if is_faint else (BLUE, 1)
    keys = scores.draw_rows(axes, analysis, plot, rows, *look)
    if canvas.axes is None:
        figure.set_layout_engine("compressed")
    scores.add_legend(axes, keys, **_place_below(figure, axes, keys))
    if is_map:
        _with_columns(axes, analysis, rows, plot)
    else:
        _with_arrows(axes, analysis, plot, rows)
    axes.set(xlabel=axis_name(analysis, rows.components[0]))
    axes.set(ylabel=axis_name(analysis, rows.components[1]))
    scores.name_the_rows(axes, analysis, replace(plot, names=plot.names or False), rows)
    return figure
