"""Clouds of rows: as points while they are few, as a density when they are many."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from eigenflow.base.names import short_names, shortened, text_width
from eigenflow.maths.blocks import SEED, Array
from eigenflow.presenting.figures.colours import BLUE, GREY, INK, Groups
from eigenflow.presenting.figures.extent import colour_range
from eigenflow.presenting.figures.naming import name_points

MOST_POINTS = 5000
MOST_NAMED_ROWS = 60
BINS = 220
LARGEST_AREA, ROOM_FOR_A_COUNT = 1400, 200  # in square points
FEWEST_FOR_SPREAD = 4


def _density(axes: Axes, x: Array, y: Array, colours: Array, strength: float) -> None:
    """Draw the rows as a grid of coloured cells.

    Each cell takes the colour of one of its rows, and darkens with their number.
    """
    spans = [(v.min(), v.max()) if np.ptp(v) else (v[0] - 0.5, v[0] + 0.5) for v in (x, y)]
    column, row = (
        np.minimum(((v - low) / (high - low) * BINS).astype(int), BINS - 1)
        for v, (low, high) in zip((x, y), spans, strict=True)
    )
    cells = row * BINS + column
    counts = np.bincount(cells, minlength=BINS**2)
    picture = np.zeros((BINS**2, 4))
    picture[cells] = colours  # the last row in each cell, and the rows come shuffled
    crowd = np.log(np.maximum(counts, 1)) / np.log(max(np.quantile(counts[counts > 0], 0.99), 2))
    faintest = 0.8 if np.ptp(colours, axis=0).any() else 0.4  # a faded colour looks like another
    picture[:, 3] = np.where(counts > 0, np.interp(crowd, [0, 1], [faintest, 1]), 0) * strength
    image = axes.imshow(
        (picture * 255).astype(np.uint8).reshape(BINS, BINS, 4),
        extent=(*spans[0], *spans[1]),
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    image.sticky_edges.x.clear()
    image.sticky_edges.y.clear()
    axes.autoscale()


def spots_of(points: Array, kinds: Array | None = None) -> tuple[Array, Array, Array]:
    """The first row and the count of each spot that one kind shares; then each row's spot."""
    cells = np.rint((points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-300) * 1e6)
    keys = cells.astype(np.int64) @ [1, 1 << 21] + (0 if kinds is None else kinds << 42)
    _, first, which, counts = np.unique(keys, True, True, True)
    return first, counts, which


def is_dense(points: Array) -> bool:
    return len(points) > MOST_POINTS and len(spots_of(points)[0]) > MOST_POINTS


def cloud(
    axes: Axes,
    points: Array,
    colours: Array | str = BLUE,
    kinds: Array | None = None,
    strength: float = 1,
) -> None:
    """Draw the rows as points, or as a density if they are many.

    A point's area grows with the rows that share it. Rows of different `kinds` share none.
    """
    rgba = np.broadcast_to(to_rgba_array(colours), (len(points), 4))
    rng = np.random.default_rng(SEED)  # so that no class is drawn last
    if is_dense(points):
        order = rng.permutation(len(points))
        return _density(axes, points[order, 0], points[order, 1], rgba[order], strength)
    first, counts, _ = spots_of(points, kinds)
    order = np.lexsort([rng.permutation(len(first)), -counts])
    first, counts = first[order], counts[order]
    single = np.clip(450 / len(points) ** 0.5, 6, 45)
    areas = np.maximum(counts * min(single, LARGEST_AREA / counts[0]), single / 2)
    shades = colours if isinstance(colours, str) else rgba[first]
    style: dict[str, Any] = {"linewidths": 0, "rasterized": len(first) > 1000}
    axes.scatter(
        points[first, 0], points[first, 1], c=shades, s=areas, alpha=0.7 * strength, **style
    )
    if areas[0] > ROOM_FOR_A_COUNT and strength == 1:
        axes.margins(0.09)
        largest = first[areas > ROOM_FOR_A_COUNT][:3]
        counted = [f"{count:,} rows" for count in counts[: len(largest)]]
        name_points(axes, points[largest], counted, radii=np.sqrt(areas[: len(largest)]) / 2)
    return None


def beyond_frame(axes: Axes, shown: Array, others: Array, colours: Array | str) -> None:
    """Mark the rows that lie far outside the frame on its edge."""
    if len(others):
        margin = 0.04 * np.ptp(shown, axis=0)
        edge = others.clip(shown.min(axis=0) - margin, shown.max(axis=0) + margin)
        axes.scatter(
            edge[:, 0], edge[:, 1], c=colours, marker="^", s=40, edgecolors=INK, linewidths=0.6
        )


def _outline(axes: Axes, points: Array, colour: str) -> None:
    """Draw the points' mean, and an ellipse one standard deviation around it."""
    variances, directions = np.linalg.eigh(np.cov(points.T))
    turn = np.linspace(0, 2 * np.pi, 60)
    circle = np.column_stack([np.cos(turn), np.sin(turn)]) * np.sqrt(variances.clip(0))
    halo = [withStroke(linewidth=2.8, foreground="white")]
    style: dict[str, Any] = {"color": colour, "path_effects": halo}
    axes.plot(*(points.mean(axis=0) + circle @ directions.T).T, linewidth=1.3, **style)
    axes.plot(*points.mean(axis=0), marker="+", markersize=9, markeredgewidth=1.6, **style)


def _name_groups(
    axes: Axes, points: Array, codes: Array, names: list[str], colours: list[str]
) -> None:
    """Write the groups' names at their centres.

    The largest go first, and each only where its own rows are the most common.
    """
    unit, placed = points / (np.ptp(points, axis=0) + 1e-300), list[tuple[Array, float]]()
    sizes = np.bincount(codes, minlength=len(names))[: len(names)]
    for code in np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist():
        centre, width = unit[codes == code].mean(axis=0), 0.013 * (text_width(names[code]) + 1)
        near = np.argsort(np.sum((unit - centre) ** 2, axis=1))[: max(sizes[code] // 5, 3)]
        is_free = all(np.any(np.abs(centre - at) > [width + own, 0.055]) for at, own in placed)
        if is_free and np.bincount(codes[near]).argmax() == code:
            placed.append((centre, width))
            box = {"boxstyle": "round,pad=0.18", "fc": "white", "ec": colours[code], "alpha": 0.9}
            x, y = points[codes == code].mean(axis=0)
            axes.text(x, y, names[code], ha="center", va="center", size=9, weight="bold", bbox=box)


def mark_groups(
    axes: Axes, points: Array, codes: Array, groups: Groups, title: str, outlined: bool
) -> None:
    names = short_names(groups.names, 20)
    handles = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in groups.colours]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "alignment": "left"}
    axes.legend(handles, names, title=shortened(title, 20), handletextpad=0.2, **place)
    for code, colour in enumerate(groups.colours[: groups.named] if outlined else []):
        if np.sum(codes == code) >= FEWEST_FOR_SPREAD:
            _outline(axes, points[codes == code], colour)
    # Among many colours, a name on each group's middle helps those who cannot tell them apart.
    if groups.named >= 4 and len(points) > MOST_NAMED_ROWS:
        _name_groups(axes, points, codes, names[: groups.named], groups.colours)


def shades_of(axes: Axes, values: Array, title: str) -> ScalarMappable:
    """The colour scale for these values. This also draws its colour bar.

    The bar's ends are pointed where values lie past them.
    """
    low, high = colour_range(values)
    shades = ScalarMappable(Normalize(low, high), colormaps["viridis"].with_extremes(bad=GREY))
    past = int(np.nanmin(values) < low) + 2 * int(np.nanmax(values) > high)
    extend = ("neither", "min", "max", "both")[past]
    axes.figure.colorbar(shades, ax=axes, label=shortened(title, 40), extend=extend)
    if np.isnan(values).any():
        dot = Line2D([], [], marker="o", linestyle="", color=GREY)
        axes.legend([dot], ["missing"], loc="lower right", bbox_to_anchor=(1, 1), handletextpad=0.1)
    return shades


def spread(count: int) -> Array:
    """Heights that keep points apart where there is only one thing to plot."""
    return np.random.default_rng(SEED).uniform(-1, 1, count)
