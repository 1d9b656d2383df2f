"""Writing names beside points without letting them overlap."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.colours import INK

# Right, left, above and below a point, in a name's own widths and heights.
_SIDES = np.array([[0.5, 0], [-0.5, 0], [0, 0.6], [0, -0.6], [0.4, 0.6], [-0.4, -0.6]])
_CHARACTER, _LINE, _CLEARANCE = 0.6, 1.2, 4  # of the font's size; then in points


def name_points(
    axes: Axes,
    points: Array,
    names: Sequence[str],
    colours: Sequence[str] | None = None,
    size: float = 8,
) -> None:
    """Earlier names go first. One for which there is no room is left out."""
    axes.margins(0.08)
    axes.autoscale_view()
    # The figure is not laid out yet, so the axes' size is a cautious guess.
    extent = np.asarray(axes.figure.get_size_inches()) * 72 - [70, 50]  # type: ignore[union-attr]
    extent[0] -= 110 * bool(axes.get_legend() or len(axes.figure.axes) > 1)
    places = axes.transLimits.transform(points) * extent
    taken = np.column_stack([places, np.full((len(places), 2), 3.0)])  # centres and sizes
    for j, name in enumerate(names):
        box = np.array([_CHARACTER * len(name), _LINE]) * size
        for side in _SIDES:
            offset = side * box + np.sign(side) * _CLEARANCE
            centre = places[j] + offset
            is_inside = np.all((centre > box / 2) & (centre < extent - box / 2))
            overlaps = np.all(np.abs(taken[:, :2] - centre) < (taken[:, 2:] + box) / 2, axis=1)
            if is_inside and not overlaps.any():
                taken = np.vstack([taken, [*centre, *box]])
                style: dict[str, Any] = {
                    "ha": "center",
                    "va": "center",
                    "color": colours[j] if colours else INK,
                }
                axes.annotate(
                    name,
                    points[j],
                    tuple(offset),
                    textcoords="offset points",
                    fontsize=size,
                    in_layout=False,
                    **style,
                )
                break
