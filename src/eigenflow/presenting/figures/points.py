"""Clouds of rows: as points while they are few, as a density when they are many."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke

from eigenflow.analysis.sample import RARE_ROWS
from eigenflow.base.names import shortened, text_width
from eigenflow.maths.blocks import SEED, Array
from eigenflow.presenting.figures.colours import BLUE, GREY
from eigenflow.presenting.figures.extent import colour_range
from eigenflow.presenting.figures.naming import name_points
from eigenflow.presenting.figures.style import font, ink, paper

MOST_POINTS = 5000
MOST_NAMED_ROWS = 60
BINS = 220
LARGEST_AREA, ROOM_FOR_A_COUNT = 1400, 200  # in square points
FEWEST_FOR_SPREAD = 3
MARKERS = "o^sDvPX*<>ph"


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
    shapes: Array | None = None,
) -> None:
    """Draw the rows as points, or as a density if they are many.

    A point's area grows with the rows that share it. Rows of different `kinds` share none.
    `shapes` are positions in MARKERS.
    """
    rgba = np.broadcast_to(to_rgba_array(colours), (len(points), 4))
    rng = np.random.default_rng(SEED)  # so that no class is drawn last
    if shapes is None and is_dense(points):
        order = rng.permutation(len(points))
        _density(axes, points[order, 0], points[order, 1], rgba[order], strength)
        if kinds is not None:  # a cell or two would not be seen
            rare = np.bincount(kinds)[kinds] <= RARE_ROWS
            x, y = points[rare].T
            axes.scatter(x, y, c=rgba[rare], s=22, edgecolors=ink(), linewidths=0.5)
        return
    shapes = np.zeros(len(points), int) if shapes is None else shapes
    kinds = shapes + len(MARKERS) * (0 if kinds is None else kinds)
    first, counts, _ = spots_of(points, kinds)
    order = np.lexsort([rng.permutation(len(first)), -counts])
    first, counts = first[order], counts[order]
    single = np.clip(450 / len(points) ** 0.5, 6, 45) * font(1) ** 2
    areas = np.maximum(counts * min(single, LARGEST_AREA / counts[0]), single / 2)
    style: dict[str, Any] = {
        "linewidths": 0,
        "rasterized": len(first) > 1000,
        "alpha": 0.7 * strength,
    }
    for shape in np.unique(shapes):
        own = shapes[first] == shape
        shades = colours if isinstance(colours, str) else rgba[first[own]]
        x, y = points[first[own]].T
        axes.scatter(x, y, c=shades, s=areas[own], marker=MARKERS[shape], **style)
    if areas[0] > ROOM_FOR_A_COUNT and strength == 1:
        axes.margins(0.09)
        largest = first[areas > ROOM_FOR_A_COUNT][:3]
        counted = [f"{count:,} rows" for count in counts[: len(largest)]]
        name_points(axes, points[largest], counted, radii=np.sqrt(areas[: len(largest)]) / 2)


def beyond_frame(axes: Axes, shown: Array, others: Array, colours: Array | str) -> None:
    """Mark the rows that lie far outside the frame on its edge."""
    if len(others):
        margin = 0.04 * np.ptp(shown, axis=0)
        edge = others.clip(shown.min(axis=0) - margin, shown.max(axis=0) + margin)
        axes.scatter(
            edge[:, 0], edge[:, 1], c=colours, marker="^", s=40, edgecolors=ink(), linewidths=0.6
        )


def outline(axes: Axes, points: Array, colour: str, level: float) -> None:
    """Draw the points' mean, and the ellipse that would hold this share of a normal group.

    As in ggplot2's `stat_ellipse`, its squared radius is 2 F(2, n - 1).
    """
    if len(points) < FEWEST_FOR_SPREAD:
        return
    variances, directions = np.linalg.eigh(np.cov(points.T))
    freedom, (x, y) = len(points) - 1, points.mean(axis=0)
    width, height = 2 * np.sqrt(variances.clip(0) * freedom * ((1 - level) ** (-2 / freedom) - 1))
    angle = np.degrees(np.arctan2(*directions[::-1, 0]))
    halo = [withStroke(linewidth=2.6, foreground=paper())]
    style: dict[str, Any] = {"color": colour, "path_effects": halo, "zorder": 2}
    axes.add_patch(Ellipse((x, y), width, height, angle=angle, fill=False, linewidth=1.2, **style))
    axes.plot(x, y, marker="+", markersize=9, markeredgewidth=1.6, **style)


def name_groups(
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
            box = {"boxstyle": "round,pad=0.18", "fc": paper(), "ec": colours[code], "alpha": 0.9}
            x, y = points[codes == code].mean(axis=0)
            axes.text(
                x, y, names[code], ha="center", va="center", size=font(9), weight="bold", bbox=box
            )


def shades_of(axes: Axes, values: Array, title: str) -> ScalarMappable:
    """The colour scale for these values. This also draws its colour bar.

    The bar's ends are pointed where values lie past them.
    """
    low, high = colour_range(values)
    shades = ScalarMappable(Normalize(low, high), colormaps["viridis"].with_extremes(bad=GREY))
    past = int(np.nanmin(values) < low) + 2 * int(np.nanmax(values) > high)
    extend = ("neither", "min", "max", "both")[past]
    axes.figure.colorbar(shades, ax=axes, label=shortened(title, 40), extend=extend)
    return shades


def spread(count: int) -> Array:
    """Heights that keep points apart where there is only one thing to plot."""
    return np.random.default_rng(SEED).uniform(-1, 1, count)
