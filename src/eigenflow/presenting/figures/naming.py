"""Writing names beside points without letting them overlap."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from eigenflow.base.names import text_width
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.colours import GREY
from eigenflow.presenting.figures.style import font, ink

# Right, left, above and below a point, in a name's own widths and heights.
_SIDES = np.array(
    [[0.5, 0], [-0.5, 0], [0, 0.6], [0, -0.6], [0.4, 0.6], [-0.4, -0.6], [0.4, -0.6], [-0.4, 0.6]]
)
_CHARACTER, _LINE = 0.58, 1.15  # of the font's size
_CLEARANCES = np.array([2, 10, 20, 32, 46])  # in points


def room_of(axes: Axes) -> Array:
    """The axes' width and height in points. Until the figure is laid out, a cautious guess."""
    figure = axes.get_figure(root=True)
    assert figure
    room = np.array(axes.bbox.size) * 72 / figure.dpi
    if figure.get_layout_engine() and len(figure.axes) <= 2:
        room = figure.get_size_inches() * 72 - [font(70), font(50)]
        is_beside = (
            legend := axes.get_legend()
        ) and legend.get_bbox_to_anchor().x0 >= axes.bbox.x1 - 1
        room[0] -= font(100) if is_beside or len(figure.axes) > 1 else 0
    return np.asarray(np.maximum(room, 40))


def name_points(
    axes: Axes,
    points: Array,
    names: Sequence[str],
    colours: Sequence[str] | None = None,
    size: float = 8,
    radii: Array | None = None,
    every: bool = False,
) -> None:
    """Write each name beside its point, earlier ones first.

    One that has no room is left out, unless `every` one is wanted.
    """
    axes.margins(max(axes.margins()[0], 0.08))  # type: ignore[index]
    axes.autoscale_view()
    extent, size = room_of(axes), font(size)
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
        clashes = np.sum(~apart.any(axis=2), axis=0) + 3 * ~is_inside
        if every or not clashes.min():
            best = clashes.argmin()
            taken = np.vstack([taken, [*centres[best], *box]])
            # The box's width is a guess, so the text is held by its end that faces the point.
            side = int(np.sign(sides[best, 0]))
            offset = offsets[best] - [side * box[0] / 2, 0]
            align = ("center", "left", "right")[side]
            style: dict[str, Any] = {"ha": align, "va": "center", "fontsize": size}
            style |= {"color": colours[j] if colours else ink(), "in_layout": False}
            if best >= len(_SIDES):  # too far away to be understood without a line
                line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5}
                style["arrowprops"] = line | {"shrinkA": 0, "shrinkB": radii[j]}
                style["bbox"] = {"pad": 0, "alpha": 0}
            axes.annotate(name, points[j], tuple(offset), textcoords="offset points", **style)
