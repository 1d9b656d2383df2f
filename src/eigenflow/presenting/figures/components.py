"""Figures about the components: their sizes, their columns and their labels."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from eigenflow.analysis.steps import Analysis
from eigenflow.presenting.figures.canvas import Canvas, axis_name, column_names, name_rows
from eigenflow.presenting.figures.colours import BLUE, GREY, INK, LIGHT_GREY, VERMILION
from eigenflow.presenting.figures.naming import room_of
from eigenflow.presenting.figures.style import font, ink, paper

MOST_BARS = 60
LEADING = 8


def scree(analysis: Analysis, canvas: Canvas) -> Figure:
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
            color=paper(),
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
        color=ink(),
        linewidth=1.3,
        marker="o" if len(values) <= MOST_BARS else "",
        markersize=3.5,
        label="cumulative (right axis)",
    )
    right.set(ylabel="cumulative share", ylim=(0, 1.04))
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.spines["right"].set_visible(True)
    right.grid(False)
    handles = [*axes.get_legend_handles_labels()[0], *right.lines]
    across = 4 if room_of(axes)[0] > font(380) else 2
    axes.legend(
        handles=handles,
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=across,
        columnspacing=1.2,
    )
    return figure


def loading_word(analysis: Analysis) -> str:
    """The words for a loading in a figure. Correlated components' loadings are no correlations."""
    rotation = analysis.model.rotation
    return "loading on" if rotation and rotation.method == "promax" else "correlation with"


def loadings(analysis: Analysis, canvas: Canvas) -> Figure:
    count = min(analysis.model.components, 4)
    bars = min(len(analysis.model.varying_columns), LEADING)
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
    figure.supxlabel(f"{loading_word(analysis)} the component", fontsize=font(10))
    return figure


def associations(analysis: Analysis, canvas: Canvas) -> Figure:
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
            fontsize=font(9),
            color="white" if share > 0.55 else INK,
        )
    name_rows(axes, [entry.label for entry in ranking])
    axes.set_xticks(range(shares.shape[1]), analysis.model.shown.names[: shares.shape[1]])
    axes.set_xlabel("share of the component's variance, adjusted for chance")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.grid(False)
    return figure
