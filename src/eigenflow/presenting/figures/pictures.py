"""For tables whose rows are pictures."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import counted
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures.canvas import Canvas
from eigenflow.presenting.figures.style import font

ACROSS = 6


def _mosaic(axes: Axes, pictures: Array, shape: list[int], gap: int, **options: Any) -> None:
    """Draw a grid of pictures as one image, which is much faster than a grid of axes.

    `pictures` is rows x columns x pixels.
    """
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


def _shape(analysis: Analysis) -> list[int]:
    assert analysis.settings.image
    return analysis.settings.image


def _height(analysis: Analysis, down: int, across: int) -> float:
    height, width = _shape(analysis)
    return float(np.clip(6.2 * down * height / (across * width), 1.5, 7))


def mean_picture(analysis: Analysis, canvas: Canvas) -> Figure:
    scaling = analysis.model.projection.scaling
    figure, grid = canvas(2.7, 1, 2)
    for axes, values, title in zip(
        grid, (scaling.mean, scaling.deviation), ("mean", "standard deviation"), strict=True
    ):
        _mosaic(axes, values[None, None], _shape(analysis), 0, cmap="gray_r")
        axes.set_title(title, loc="center")
    return figure


def component_pictures(analysis: Analysis, canvas: Canvas) -> Figure:
    vectors = analysis.model.projection.eigenvectors[: 2 * ACROSS]
    across = min(len(vectors), ACROSS)
    down, (height, width) = -(-len(vectors) // across), _shape(analysis)
    pictures = np.full((down * across, height * width), np.nan)
    pictures[: len(vectors)] = vectors / np.abs(vectors).max(axis=1, keepdims=True)
    figure, axes = canvas(min(1.3 * _height(analysis, down, across), 1.5 * down))
    gap = max(height // 4, 1)
    _mosaic(
        axes,
        pictures.reshape(down, across, -1),
        _shape(analysis),
        gap,
        cmap="RdBu",
        vmin=-1,
        vmax=1,
    )
    for k in range(len(vectors)):
        at = (k % across + 0.5) * (width + 2), k // across * (height + gap) + 0.55 * gap
        axes.text(*at, f"PC{k + 1}", ha="center", va="center", fontsize=font(9))
    return figure


def reconstructions(analysis: Analysis, canvas: Canvas) -> Figure:
    counts, pictures = analysis.excerpts.rebuilt_from, analysis.excerpts.pictures
    rows = pictures[-1]
    figure, axes = canvas(0.9 * _height(analysis, *pictures.shape[:2]))
    _mosaic(axes, pictures, _shape(analysis), 1, cmap="gray_r", vmin=rows.min(), vmax=rows.max())
    for line, name in enumerate([*(counted(count, "PC") for count in counts), "original"]):
        axes.text(
            -0.5,
            (line + 0.5) * (_shape(analysis)[0] + 1),
            name,
            ha="right",
            va="center",
            fontsize=font(9),
        )
    return figure
