"""Figures about the components: their sizes, their columns and their labels."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import NullLocator, PercentFormatter

from eigenflow.analysis.steps import Analysis
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.colours import BLUE, GREY, INK, LIGHT_GREY, VERMILION
from eigenflow.presenting.figures.extent import within_frame
from eigenflow.presenting.figures.points import cloud
from eigenflow.presenting.figures.style import axis_name, canvas, column_names, name_rows

MOST_BARS = 60
ARROWS = 12
LEADING = 8
LABEL_GAP = 0.13  # between the biplot's names, in units of correlation


def scree(analysis: Analysis) -> Figure:
    values, kept = analysis.spectrum.eigenvalues, analysis.model.components
    figure, axes = canvas(4.4)
    shares, numbers = analysis.spectrum.shares, np.arange(len(values)) + 1
    edges = np.append(numbers, len(values) + 1) - 0.5
    axes.stairs(shares[:kept], edges[: kept + 1], fill=True, color=BLUE, label=f"kept ({kept:,})")
    if kept < len(values):
        axes.stairs(shares[kept:], edges[kept:], fill=True, color=LIGHT_GREY, label="not kept")
    if len(values) > MOST_BARS:
        axes.set_xscale("log")
        ticks = [
            t
            for t in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 20000)
            if t <= len(values)
        ]
        axes.set_xticks(ticks, map(str, ticks))
        axes.xaxis.set_minor_locator(NullLocator())
        edges[0] = 0.7
    else:
        axes.vlines(
            edges,
            0,
            np.append(shares[0], shares),
            color="white",
            linewidth=min(4, 50 / len(values)),
        )
        axes.set_xticks(numbers if len(values) <= 16 else [1, *numbers[4::5]])
    noise = analysis.decomposition.noise / analysis.spectrum.total
    axes.plot(
        numbers,
        noise,
        color=VERMILION,
        linestyle="--",
        marker="_" if len(values) == 1 else "",
        markersize=18,
        label="level to beat",
    )
    axes.set(
        xlabel="component", ylabel="share of variance", ylim=(0, 1.04 * max(shares[0], noise[0]))
    )
    axes.set_xlim((edges[0], edges[-1]) if len(values) > 2 else (-0.2, len(values) + 1.2))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    right = axes.twinx()
    right.plot(
        numbers,
        np.cumsum(shares),
        color=INK,
        linewidth=1.3,
        marker="o" if len(values) <= MOST_BARS else "",
        markersize=3.5,
        label="cumulative (right axis)",
    )
    right.set(ylabel="cumulative share", ylim=(0, 1.04))
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.spines["right"].set_visible(True)
    figure.legend(loc="outside upper center", ncols=4, columnspacing=1.4)
    return figure


def loading_word(analysis: Analysis) -> str:
    """The words for a loading in a figure. Correlated components' loadings are no correlations."""
    rotation = analysis.model.rotation
    return "loading on" if rotation and rotation.method == "promax" else "correlation with"


def _stacked(heights: Array) -> Array:
    """The nearest heights, in the same order, that lie at least LABEL_GAP apart."""
    order, steps = np.argsort(heights, kind="stable"), LABEL_GAP * np.arange(len(heights))
    slack = heights[order] - steps
    middle = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    stacked = np.empty(len(heights))
    stacked[order] = middle.clip(-1.05, 1.05 - steps.max(initial=0)) + steps
    return stacked


def biplot(analysis: Analysis) -> Figure:
    figure, axes = canvas(4.3)
    points = analysis.scoring.sample.fair().scores[:, :2]
    points = points[within_frame(points, points)]
    points = points / np.maximum(points.std(axis=0), 1e-300)
    cloud(axes, points / np.abs(points).max() * 1.05, GREY, strength=0.55)
    axes.add_patch(Circle((0, 0), 1, fill=False, color=LIGHT_GREY))
    tips = analysis.model.shown.loadings[:, :2]
    # Each end of each component takes a turn, so that none is crowded out by another.
    reach = np.hstack([tips, -tips])
    leaders = np.argsort(-reach, axis=0, kind="stable")[:ARROWS]
    strong = np.take_along_axis(reach, leaders, 0) > np.tile(np.abs(tips).max(axis=0), 2) / 2
    longest = np.argsort(-np.hypot(*tips.T), kind="stable")[:ARROWS]
    by_turns = np.concatenate([longest[:1], leaders[strong], longest])
    shown = np.array(list(dict.fromkeys(by_turns.tolist()))[:ARROWS])
    zeros = np.zeros(len(shown))
    axes.quiver(
        zeros,
        zeros,
        *tips[shown].T,
        angles="xy",
        scale_units="xy",
        scale=1,
        color=BLUE,
        width=0.0035,
        zorder=3,
    )
    has_left, has_right = (tips[shown, 0] < 0).any(), (tips[shown, 0] >= 0).any()
    both_sides = has_left and has_right
    short = column_names(analysis, shown, 18 if both_sides else 26)
    names = dict(zip(shown, short, strict=True))
    for side in (-1, 1):
        own = shown[(tips[shown, 0] >= 0) == (side > 0)]
        for column, height in zip(own, _stacked(tips[own, 1]), strict=True):
            axes.plot(
                [tips[column, 0], side * 1.1],
                [tips[column, 1], height],
                color=GREY,
                linewidth=0.5,
                linestyle=":",
            )
            axes.text(
                side * 1.12,
                height,
                names[column],
                ha="left" if side > 0 else "right",
                va="center",
                fontsize=8.5,
            )
    ticks, margin = [-1, -0.5, 0, 0.5, 1], 1.0 if both_sides else 1.25
    axes.set(
        xlim=(-1.15 - has_left * margin, 1.15 + has_right * margin),
        ylim=(-1.15, 1.15),
        xticks=ticks,
        yticks=ticks,
        aspect="equal",
    )
    axes.set(
        xlabel=f"{loading_word(analysis)} {axis_name(analysis, 0)}", ylabel=axis_name(analysis, 1)
    )
    return figure


def loadings(analysis: Analysis) -> Figure:
    count, bars = (
        min(analysis.model.components, 4),
        min(len(analysis.model.varying_columns), LEADING),
    )
    rows, columns = -(-count // 2), min(count, 2)
    figure, grid = canvas(0.3 + rows * (0.9 + 0.22 * bars), rows, columns, squeeze=False)
    shown = analysis.model.shown
    for k, axes in enumerate(grid.flat):
        if k >= count:
            axes.remove()
            continue
        leading = shown.ranked(k)[:bars]
        values = shown.loadings[leading, k]
        axes.barh(range(bars), values, color=np.where(values < 0, VERMILION, BLUE).tolist())
        axes.axvline(0, color=GREY, linewidth=0.8)
        name_rows(axes, column_names(analysis, leading, 22), most=30, size=8.5)
        axes.set(xlim=np.array([-1, 1]) * max(np.abs(values).max(), 1), xticks=[-1, 0, 1])
        axes.set_title(axis_name(analysis, k).replace(" of variance", ""))
    figure.supxlabel(f"{loading_word(analysis)} the component", fontsize=10)
    return figure


def associations(analysis: Analysis) -> Figure:
    ranking = analysis.scoring.ranking[:12]
    shares = np.array([entry.adjusted for entry in ranking])[:, :8]
    figure, axes = canvas(1.0 + 0.38 * len(ranking))
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    for (row, column), share in np.ndenumerate(shares):
        axes.text(
            column,
            row,
            f"{share:.0%}",
            ha="center",
            va="center",
            fontsize=9,
            color="white" if share > 0.55 else INK,
        )
    name_rows(axes, [entry.label for entry in ranking])
    axes.set_xticks(range(shares.shape[1]), analysis.model.shown.names[: shares.shape[1]])
    axes.set_xlabel("share of the component's variance, adjusted for chance")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure
