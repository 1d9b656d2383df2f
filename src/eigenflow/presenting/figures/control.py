"""The control chart of a table of new rows."""

import numpy as np
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from eigenflow.analysis.steps import Analysis
from eigenflow.base.names import shortened
from eigenflow.presenting.figures.canvas import Canvas
from eigenflow.presenting.figures.colours import BLUE, VERMILION
from eigenflow.presenting.figures.style import ink

LEAST_SHOWN = 0.01  # times the limit


def control_chart(analysis: Analysis, canvas: Canvas, stem: str) -> Figure:
    course = analysis.new_rows[stem].course
    figure, axes = canvas(3.6)
    places = course.places.astype("datetime64[us]") if course.has_dates else course.places
    # One point a row, at the distance that is nearer its limit, so that each alarm is one point.
    heights, causes = course.parts.max(axis=1), course.parts.argmax(axis=1)
    top = max(course.parts[:, :2].max(), 1) * 1.5
    heights = np.where(causes == 2, top, heights.clip(LEAST_SHOWN))
    is_flagged, area = course.parts.max(axis=1) > 1, np.clip(400 / len(places) ** 0.5, 6, 30)
    kinds = [("within the limits", ~is_flagged, BLUE, "o")]
    kinds += [
        (f"{name} ({np.sum(own):,})", own, VERMILION, marker)
        for cause, (name, marker) in enumerate([("T²", "o"), ("Q", "D"), ("a constant moved", "X")])
        if (own := is_flagged & (causes == cause)).any()
    ]
    for name, own, colour, marker in kinds:
        look = {"c": colour, "marker": marker, "linewidths": 0, "rasterized": own.sum() > 3000}
        axes.scatter(places[own], heights[own], area, label=name, alpha=0.8, **look)
    axes.axhline(1, color=ink(), linestyle="--", linewidth=1, label="limit")
    axes.set(xlabel=shortened(course.along, 40), ylabel="distance, in limits", yscale="log")
    axes.set_ylim(bottom=min(axes.get_ylim()[0], 0.09))  # so that there are two ticks
    axes.yaxis.set_major_formatter("{x:,g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    if course.has_dates:
        axes.xaxis.set_major_locator(locator := AutoDateLocator())
        axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        axes.ticklabel_format(axis="x", style="plain", useOffset=False)
    axes.legend(
        loc="lower left", bbox_to_anchor=(0, 1), ncols=5, columnspacing=1, handletextpad=0.3
    )
    return figure
