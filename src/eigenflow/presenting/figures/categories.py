"""The map of categories' values."""

import numpy as np
from matplotlib.figure import Figure

from eigenflow.analysis.steps import Analysis
from eigenflow.base.names import short_names
from eigenflow.presenting.figures.canvas import Canvas, axis_name
from eigenflow.presenting.figures.colours import LIGHT_GREY
from eigenflow.presenting.figures.naming import name_points
from eigenflow.presenting.figures.style import palette

MOST_NAMED = 60


def category_map(analysis: Analysis, canvas: Canvas) -> Figure:
    model, coding = analysis.model, analysis.table.coding
    assert coding
    weight = np.zeros(len(coding.columns))
    weight[model.projection.scaling.active] = model.shown.contributions[:, :2].sum(axis=1)
    values = np.flatnonzero(coding.is_indicator)
    values = values[np.argsort(-weight[values], kind="stable")]
    points = model.shown_scores(model.category_means()[values])[:, :2]
    figure, axes = canvas(5.4)
    if model.components == 1:
        points = np.column_stack([points, points[:, 0].argsort().argsort()])
        axes.set(yticks=[], ylabel="in order of their mean")
    else:
        axes.axhline(0, color=LIGHT_GREY, linewidth=0.8, zorder=0)
        axes.set_ylabel(axis_name(analysis, 1))
    axes.axvline(0, color=LIGHT_GREY, linewidth=0.8, zorder=0)
    own = palette()
    colours = [own[owner % len(own)] for owner in coding.owners[values]]
    sizes = 8 + 70 * coding.rows[values] / coding.rows.max()
    axes.scatter(*points.T, c=colours, s=sizes, linewidths=0, alpha=0.85)
    axes.set_xlabel(axis_name(analysis, 0))
    names = short_names([coding.columns[j] for j in values[:MOST_NAMED]], 30)
    name_points(axes, points, names, colours)
    return figure
