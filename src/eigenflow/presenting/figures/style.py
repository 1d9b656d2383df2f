"""The look of the figures: ours, under the caller's, under that of the settings."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import matplotlib.style
from matplotlib import font_manager

from eigenflow.base.errors import EigenflowError, suggestion
from eigenflow.presenting.figures.colours import INK, PALETTE
from eigenflow.settings.figures import Figures

# For names in scripts that the bundled font lacks, where the machine has one of these.
FALLBACK_FONTS = ["Noto Sans CJK JP", "Arial Unicode MS", "Hiragino Sans", "WenQuanYi Zen Hei"]
FALLBACK_FONTS += [f"Noto Sans {script}" for script in ("Thai", "Devanagari", "Bengali", "Tamil")]
_ALWAYS = {
    "text.parse_math": False,  # a $ in a name is just a $
    "text.usetex": False,
    "axes.formatter.use_mathtext": False,
    "svg.hashsalt": "eigenflow",  # else the ids in an SVG are random
}
_lock = threading.RLock()


def _ours() -> dict[str, Any]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return {
        "font.family": ["sans-serif", *(font for font in FALLBACK_FONTS if font in installed)],
        "text.color": INK,
        "axes.prop_cycle": f"cycler(color={PALETTE})",
        "axes.axisbelow": True,
        "axes.edgecolor": "#666666",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": "medium",
        "axes.titlelocation": "left",
        "xtick.labelsize": "small",
        "ytick.labelsize": "small",
        "legend.frameon": False,
        "legend.fontsize": "small",
        "figure.dpi": 140,
        "figure.labelsize": "medium",
        "svg.fonttype": "none",
        "pdf.fonttype": 42,  # text stays text, as journals ask
        "ps.fonttype": 42,
    }


def _plain(settings: matplotlib.RcParams) -> dict[str, Any]:
    return {str(name): value for name, value in settings.items()}


def settings_of(figures: Figures) -> dict[str, Any]:
    """The matplotlib settings of the style's name, file or mapping."""
    style = figures.style
    try:
        if file := figures.style_file:
            return _plain(matplotlib.rc_params_from_file(file, True, use_default_template=False))
        if not isinstance(style, str):
            return _plain(matplotlib.RcParams(style or {}))
    except (KeyError, ValueError) as error:
        raise EigenflowError(f"matplotlib does not take `figures: style`: {error}") from None
    if style not in (known := matplotlib.style.library | {"default": matplotlib.RcParams()}):
        raise EigenflowError(
            f"`figures: style` is '{style}', which is no file and none of matplotlib's styles. "
            f"{suggestion(style, known)}"
        )
    return _plain(known[style])


def _callers() -> dict[str, Any]:
    """What the caller's matplotlibrc, style or rcParams have changed."""
    own, default = dict.items(matplotlib.rcParams), matplotlib.rcParamsDefault
    return {
        name: value
        for name, value in own
        if "." in name and not name.startswith("_") and value != default[name]
    }


@contextmanager
def styled(figures: Figures, as_caller: bool = False) -> Iterator[None]:
    """Draw in the settings' style, and then restore the caller's. Results ignore the caller's.

    Threads take turns, since rcParams are global: one would restore what another had just set.
    """
    with _lock, warnings.catch_warnings():
        layers = _ours() | (_callers() if as_caller else {}) | settings_of(figures) | _ALWAYS
        if figures.dpi:
            layers |= {"figure.dpi": figures.dpi, "savefig.dpi": figures.dpi}
        # The SVG leaves such text to the browser, and the pages then show the SVG.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        with matplotlib.style.context(["default", layers]):
            yield


def font(size: float) -> float:
    """A font size in the present style, from that which suits a base size of 10."""
    return float(size * matplotlib.rcParams["font.size"] / 10)


def ink() -> Any:
    return matplotlib.rcParams["text.color"]


def paper() -> Any:
    return matplotlib.rcParams["axes.facecolor"]


def palette() -> list[str]:
    """The style's colours, and then as many of ours as make ten."""
    own = matplotlib.rcParams["axes.prop_cycle"].by_key().get("color", [])
    colours = [matplotlib.colors.to_hex(colour).upper() for colour in own]
    return list(dict.fromkeys([*colours, *PALETTE]))[: len(PALETTE)]
