"""Writing names beside points without letting them overlap."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from eigenflow.base.names import text_width
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.colours import GREY, INK

# Right, left, above and below a point, in a name's own widths and heights.
_SIDES = np.array(
    [[0.5, 0], [-0.5, 0], [0, 0.6], [0, -0.6], [0.4, 0.6], [-0.4, -0.6], [0.4, -0.6], [-0.4, 0.6]]
)
_CHARACTER, _LINE = 0.58, 1.15  # of the font's size
_CLEARANCES = np.array([2, 10, 20, 32, 46])  # in points


def name_points(
    axes: Axes,
    points: Array,
    names: Sequence[str],
    colours: Sequence[str] | None = None,
    size: float = 8,
    radii: Array | None = None,
) -> None:
    """Write each name beside its point, earlier ones first. One that has no room is left out."""
    axes.margins(max(axes.margins()[0], 0.08))  # type: ignore[index]
    axes.autoscale_view()
    # The figure is not laid out yet, so the axes' size is a cautious guess.
    extent = np.asarray(axes.figure.get_size_inches()) * 72 - [70, 50]  # type: ignore[union-attr]
    if axes.get_legend() or len(axes.figure.axes) > 1:
        extent[0] -= 110
    places = axes.transLimits.transform(points) * extent
    radii = np.full(len(places), 3.0) if radii is None else radii
    taken = np.column_stack([places, 1.5 * radii, 1.5 * radii])  # centres and sizes
    for j, name in enumerate(names):
        box = np.array([_CHARACTER * text_width(name), _LINE]) * size
        reach = np.repeat(radii[j] + _CLEARANCES, len(_SIDES))[:, None]
        sides = np.tile(_SIDES, (len(_CLEARANCES), 1))
        offsets = sides * box + np.sign(sides) * reach
        centres = places[j] + offsets
        apart = np.abs(taken[:, None, :2] - centres) >= (taken[:, None, 2:] + box) / 2
        is_inside = np.all((centres > box / 2) & (centres < extent - box / 2), axis=1)
        is_free = is_inside & apart.any(axis=2).all(axis=0)
        if is_free.any():
            best = is_free.argmax()
            taken = np.vstack([taken, [*centres[best], *box]])
            style: dict[str, Any] = {"ha": "center", "va": "center", "fontsize": size}
            style |= {"color": colours[j] if colours else INK, "in_layout": False}
            if best >= len(_SIDES):  # too far away to be understood without a line
                line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5}
                style["arrowprops"] = line | {"shrinkA": 0, "shrinkB": radii[j]}
                style["bbox"] = {"pad": 0, "alpha": 0}
            axes.annotate(
                name, points[j], tuple(offsets[best]), textcoords="offset points", **style
            )
