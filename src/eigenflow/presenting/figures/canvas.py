"""Where a figure is drawn, and the names on its axes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, cast

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import EigenflowError, percent
from eigenflow.base.names import short_names
from eigenflow.presenting.figures.style import font

WIDTH = 6.8


@dataclass(frozen=True)
class Canvas:
    """Gives a figure and its axes: the caller's, or new ones."""

    size: list[float] | None = None
    axes: Axes | None = None

    def __call__(
        self, height: float = 4.6, rows: int = 1, columns: int = 1, **options: Any
    ) -> tuple[Figure, Any]:
        """`height` is the one that suits the figure, unless the settings or the style have one."""
        if self.axes is None:
            styled = matplotlib.rcParams["figure.figsize"]
            is_set = styled != matplotlib.rcParamsDefault["figure.figsize"]
            width, height = self.size or (styled if is_set else (WIDTH, height))
            figure = Figure(figsize=(width, height), layout="constrained")
            return figure, figure.subplots(rows, columns, **options)
        if options or rows * columns > 1:
            raise EigenflowError("This figure has panels of its own, so it takes no `ax`.")
        return cast(Figure, self.axes.get_figure(root=True)), self.axes


def column_names(analysis: Analysis, columns: Iterable[int], most: int) -> list[str]:
    """Short names for these varying columns, distinct even from those that are not shown."""
    every = analysis.model.varying_columns
    own = [every[j] for j in columns]
    if len(every) > 5000:
        return short_names(own, most)
    short = dict(zip(every, short_names(every, most), strict=True))
    return [short[name] for name in own]


def name_rows(axes: Axes, names: list[str], most: int = 28, size: float = 9) -> None:
    """Label the vertical axis with one name per row, the first on top."""
    axes.set_yticks(range(len(names)), short_names(names, most), fontsize=font(size))
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def axis_name(analysis: Analysis, component: int) -> str:
    shown = analysis.model.shown
    return f"{shown.names[component]} ({percent(shown.shares[component])} of variance)"
