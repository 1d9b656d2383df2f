"""Clouds of rows: as points while they are few, as a density when they are many."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.lines import Line2D

from eigenflow.base.names import shortened
from eigenflow.maths.blocks import SEED, Array
from eigenflow.presenting.figures.colours import BLUE, GREY, Groups

MOST_POINTS = 5000
BINS = 220


def _density(axes: Axes, x: Array, y: Array, colours: Array, strength: float) -> None:
    """Each cell takes the colour of one of its rows, and darkens with their number."""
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


def cloud(axes: Axes, x: Array, y: Array, colours: Array | str = BLUE, strength: float = 1) -> None:
    rgba = np.broadcast_to(to_rgba_array(colours), (len(x), 4))
    order = np.random.default_rng(SEED).permutation(len(x))  # no class is drawn last
    # Very many rows on few distinct spots, such as 0/1 answers, would vanish as single cells.
    if len(x) > MOST_POINTS and len(np.unique((x + 1j * y)[order[:MOST_POINTS]])) > 500:
        return _density(axes, x[order], y[order], rgba[order], strength)
    order = order[:MOST_POINTS]
    axes.scatter(
        x[order],
        y[order],
        c=colours if isinstance(colours, str) else rgba[order],
        s=np.clip(450 / len(order) ** 0.5, 6, 45),
        alpha=0.7 * strength,
        linewidths=0,
        rasterized=len(order) > 1000,
    )
    return None


def cloud_by_group(axes: Axes, x: Array, y: Array, groups: Groups, title: str) -> None:
    cloud(axes, x, y, to_rgba_array(groups.colours)[groups.codes])
    handles = [Line2D([], [], marker="o", linestyle="", color=colour) for colour in groups.colours]
    names = [shortened(name, 20) for name in groups.names]
    axes.legend(
        handles,
        names,
        title=shortened(title, 20),
        loc="upper left",
        bbox_to_anchor=(1, 1),
        alignment="left",
        handletextpad=0.2,
    )
    if groups.named < 4:
        return
    # Among many colours, a name on each group's middle helps those who cannot tell them apart.
    placed: dict[int, tuple[float, float]] = {}
    for code, name in enumerate(names[: groups.named]):
        across, up = (float(np.median(values[groups.codes == code])) for values in (x, y))
        if all(
            abs(across - at[0]) > 0.013 * (len(name) + len(names[other]) + 1) * np.ptp(x)
            or abs(up - at[1]) > 0.055 * np.ptp(y)
            for other, at in placed.items()
        ):
            placed[code] = across, up
    if 2 * len(placed) < groups.named:
        return  # the groups lie on top of each other, and naming a few would mislead
    for code, at in placed.items():
        box = {
            "boxstyle": "round,pad=0.18",
            "fc": "white",
            "ec": groups.colours[code],
            "alpha": 0.9,
        }
        axes.text(*at, names[code], ha="center", va="center", fontsize=9, weight="bold", bbox=box)


def cloud_by_number(axes: Axes, x: Array, y: Array, values: Array, title: str) -> None:
    shades = ScalarMappable(
        Normalize(*np.nanquantile(values, [0.01, 0.99])),
        colormaps["viridis"].with_extremes(bad=GREY),
    )
    cloud(axes, x, y, shades.to_rgba(values))
    axes.figure.colorbar(shades, ax=axes, label=shortened(title, 40))


def spread(count: int) -> Array:
    """Heights that keep points apart where there is only one thing to plot."""
    return np.random.default_rng(SEED).uniform(-1, 1, count)
