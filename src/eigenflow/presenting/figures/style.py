"""The common look."""

from collections.abc import Iterable
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import percent
from eigenflow.base.names import short_names
from eigenflow.presenting.figures.colours import INK

WIDTH = 6.8
# For names in scripts that the bundled font lacks, where the machine has one of these.
FALLBACK_FONTS = ["Noto Sans CJK JP", "Arial Unicode MS", "Hiragino Sans", "WenQuanYi Zen Hei"]
FALLBACK_FONTS += [f"Noto Sans {script}" for script in ("Thai", "Devanagari", "Bengali", "Tamil")]


def style() -> dict[str, Any]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return {
        "font.family": [
            *(f for f in ["DejaVu Sans", *FALLBACK_FONTS] if f in installed),
            "sans-serif",
        ],
        "font.sans-serif": ["DejaVu Sans"],
        "font.size": 10,
        "text.parse_math": False,  # a $ in a name is just a $
        "text.color": INK,
        "axes.edgecolor": "#666666",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10.5,
        "axes.titlelocation": "left",
        "xtick.labelsize": 9,
        "ytick.labelsize": 9,
        "legend.frameon": False,
        "legend.fontsize": 9,
        "figure.dpi": 140,
        "svg.fonttype": "none",
        "svg.hashsalt": "eigenflow",  # else the ids in an SVG are random
    }


def canvas(
    height: float = 4.6, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, Any]:
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, **options)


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
    axes.set_yticks(range(len(names)), short_names(names, most), fontsize=size)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def axis_name(analysis: Analysis, component: int) -> str:
    shown = analysis.model.shown
    return f"{shown.names[component]} ({percent(shown.shares[component])} of variance)"
