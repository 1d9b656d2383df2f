"""For tables whose rows are pictures."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenflow.figures.results import Results
from eigenflow.figures.style import canvas
from eigenflow.maths.blocks import Array, sample_positions
from eigenflow.maths.projection import Projection
from eigenflow.maths.spectrum import Spectrum

EXAMPLES = 10
ACROSS = 6


def _mosaic(axes: Axes, pictures: Array, shape: list[int], gap: int, **options: Any) -> None:
    """`pictures` is rows x columns x pixels. One image draws much faster than a grid of axes."""
    down, across = pictures.shape[:2]
    tiles = np.pad(
        pictures.reshape(down, across, *shape),
        [(0, 0), (0, 0), (gap, 0), (1, 1)],
        constant_values=np.nan,
    )
    whole = tiles.swapaxes(1, 2).reshape(down * tiles.shape[2], -1)
    axes.imshow(
        whole, extent=(0, whole.shape[1], whole.shape[0], 0), interpolation="none", **options
    )
    axes.set_axis_off()


def _height(results: Results, down: int, across: int) -> float:
    height, width = results.image
    return float(np.clip(6.2 * down * height / (across * width), 1.5, 7))


def mean_picture(results: Results) -> Figure:
    scaling = results.model.projection.scaling
    figure, grid = canvas(2.7, 1, 2)
    for axes, values, title in zip(
        grid, (scaling.mean, scaling.deviation), ("mean", "standard deviation"), strict=True
    ):
        _mosaic(axes, values[None, None], results.image, 0, cmap="gray_r")
        axes.set_title(title, loc="center")
    return figure


def component_pictures(results: Results) -> Figure:
    vectors = results.model.projection.eigenvectors[: 2 * ACROSS]
    across = min(len(vectors), ACROSS)
    down, (height, width) = -(-len(vectors) // across), results.image
    pictures = np.full((down * across, height * width), np.nan)
    pictures[: len(vectors)] = vectors / np.abs(vectors).max(axis=1, keepdims=True)
    figure, axes = canvas(min(1.3 * _height(results, down, across), 1.5 * down))
    gap = max(height // 4, 1)
    _mosaic(
        axes, pictures.reshape(down, across, -1), results.image, gap, cmap="RdBu", vmin=-1, vmax=1
    )
    for k in range(len(vectors)):
        at = (k % across + 0.5) * (width + 2), k // across * (height + gap) + 0.55 * gap
        axes.text(*at, f"PC{k + 1}", ha="center", va="center", fontsize=9)
    return figure


def reconstructions(results: Results) -> Figure:
    table, values = results.table, results.model.all_eigenvalues
    rows = table.take(sample_positions(table.rows, EXAMPLES))
    counts = sorted({min(count, len(values)) for count in (1, 5, 20, 200, results.components)})
    spectrum = Spectrum(values, results.spectrum("eigenvectors"))
    scaling = results.model.projection.scaling
    projections = [Projection.of(scaling, spectrum, count, False) for count in counts]
    pictures = np.array([*(p.rows_from(p.scores(rows)) for p in projections), rows])
    figure, axes = canvas(0.9 * _height(results, *pictures.shape[:2]))
    _mosaic(axes, pictures, results.image, 1, cmap="gray_r", vmin=rows.min(), vmax=rows.max())
    for line, name in enumerate(
        [*(f"{count} PC{'s' * (count > 1)}" for count in counts), "original"]
    ):
        axes.text(
            -0.5, (line + 0.5) * (results.image[0] + 1), name, ha="right", va="center", fontsize=9
        )
    return figure
