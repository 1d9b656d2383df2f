"""Figures about the columns: how they go together, and what they say about the target."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from eigenflow.analysis.steps import Analysis
from eigenflow.analysis.validation import fewest_as_good
from eigenflow.base.names import short_names, shortened
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.canvas import Canvas, name_rows
from eigenflow.presenting.figures.colours import BLUE, INK, LIGHT_GREY
from eigenflow.presenting.figures.style import font, ink

RELEVANCE_BARS = 30


def _clustered(likeness: Array) -> list[int]:
    """An order that puts alike columns side by side, by average linkage."""
    from scipy.cluster.hierarchy import leaves_list, linkage  # slow to import

    # Rounded, so that rounding error cannot break a tie.
    distances = (1 - likeness[np.triu_indices(len(likeness), 1)]).round(12).clip(0)
    return leaves_list(linkage(distances, "average", optimal_ordering=True)).tolist()


def correlations(analysis: Analysis, canvas: Canvas) -> Figure:
    shown, matrix = analysis.excerpts.heat_map_columns, analysis.excerpts.heat_map
    order = _clustered(np.abs(matrix))
    names = short_names([shown[j] for j in order], 24)
    size = 9 if len(shown) <= 20 else 7
    figure, axes = canvas(float(np.clip(2.8 + 0.2 * len(shown), 3.2, 6.1)))
    image = axes.imshow(
        matrix[np.ix_(order, order)], cmap="RdBu", vmin=-1, vmax=1, interpolation="none"
    )
    # Plain text is several times cheaper to lay out than as many ticks.
    for place, name in enumerate(names):
        axes.text(
            -0.01,
            place,
            name,
            ha="right",
            va="center",
            fontsize=font(size),
            transform=axes.get_yaxis_transform(),
        )
        axes.text(
            place,
            -0.01,
            name,
            ha="center",
            va="top",
            rotation=90,
            fontsize=font(size),
            transform=axes.get_xaxis_transform(),
        )
    if len(shown) <= 10:
        for (row, column), r in np.ndenumerate(matrix[np.ix_(order, order)]):
            colour = "white" if abs(r) > 0.6 else INK
            axes.text(
                column, row, f"{r:.2f}", ha="center", va="center", fontsize=font(8), color=colour
            )
    axes.set_axis_off()
    if canvas.axes is None:
        figure.set_layout_engine("compressed")
    figure.colorbar(image, ax=axes, label="correlation", shrink=0.6, ticks=[-1, 0, 1])
    return figure


def relevance(analysis: Analysis, canvas: Canvas) -> Figure:
    assert analysis.screening
    strength = np.abs(analysis.screening.correlation)
    judged = np.argsort(-strength, kind="stable")[: np.sum(~np.isnan(strength))]
    names, hidden = [analysis.table.columns[j] for j in judged], len(judged) - RELEVANCE_BARS
    sizes = strength[judged].tolist()
    colours = [BLUE if keep else LIGHT_GREY for keep in analysis.screening.keep[judged]]
    if hidden > 0:  # the strongest and the weakest
        cut = slice(RELEVANCE_BARS - 6, -5)
        names[cut], sizes[cut], colours[cut] = [f"({hidden + 1:,} more)"], [0], [BLUE]
    figure, axes = canvas(1.4 + 0.17 * len(names))
    axes.barh(range(len(names)), sizes, color=colours)
    name_rows(axes, names, size=8.5)
    measure = "correlation ratio" if analysis.table.classes else "absolute correlation"
    axes.set(xlim=(0, 1), xlabel=f"{measure} with {shortened(str(analysis.table.target), 30)}")
    handles = [Patch(color=BLUE, label="kept"), Patch(color=LIGHT_GREY, label="dropped")]
    axes.legend(handles=handles, loc="lower right", bbox_to_anchor=(1, 1), ncols=2)
    return figure


def evaluation(analysis: Analysis, canvas: Canvas) -> Figure:
    rows = analysis.validation
    figure, (left, right) = canvas(2.4, 1, 2)
    score, spread, seconds = (
        np.array([getattr(row, key) for row in rows])
        for key in ("score", "score_sd", "fit_seconds")
    )
    left.errorbar(
        score,
        range(len(rows)),
        xerr=spread,
        fmt="o",
        color=BLUE,
        ecolor=ink(),
        elinewidth=1,
        capsize=3,
    )
    name_rows(left, [f"{row.representation} ({row.columns:,})" for row in rows])
    left.set_xlabel(rows[0].metric)
    left.locator_params(axis="x", nbins=4)
    right.barh(range(len(rows)), 1000 * seconds, color=BLUE, height=0.55)
    right.set(xlabel="fit time (ms)", yticks=[], ylim=left.get_ylim())
    return figure


def by_components(analysis: Analysis, canvas: Canvas) -> Figure:
    trials, every = analysis.by_components, analysis.validation[0]
    figure, axes = canvas(3.4)
    counts, scores, spreads = np.array([[own.columns, own.score, own.score_sd] for own in trials]).T
    axes.fill_between(
        counts, scores - spreads, scores + spreads, color=BLUE, alpha=0.15, linewidth=0
    )
    axes.plot(counts, scores, color=BLUE, marker="o", markersize=4, label="components")
    axes.axhline(every.score, color=ink(), linestyle="--", linewidth=1, label="all columns")
    if best := fewest_as_good(analysis.validation, trials):
        style = {"marker": "o", "markersize": 11, "fillstyle": "none", "linestyle": ""}
        axes.plot(
            best.columns, best.score, color=ink(), label=f"as good with {best.columns}", **style
        )
    axes.set(xlabel="number of components", ylabel=every.metric)
    axes.locator_params(axis="x", integer=True)
    axes.legend(loc="lower right")
    return figure
