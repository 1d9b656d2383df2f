"""One figure with the options that a caller gives in Python."""

from copy import copy
from dataclasses import replace
from os import PathLike, fspath
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import EigenflowError, suggestion
from eigenflow.presenting.figures.catalogue import Entry, catalogue, plot_entry
from eigenflow.presenting.figures.drawing import draw
from eigenflow.presenting.figures.style import styled
from eigenflow.settings.checking import check_section
from eigenflow.settings.figures import Figures, Plot
from eigenflow.settings.kinds import plain

FOR_ANY = ("style", "size", "dpi", "colors")


def _entry(analysis: Analysis, name: str) -> Entry:
    # The usual figures can be drawn without the wait for selection and cross-validation.
    for is_quick in (True, False):
        entries = {entry.name: entry for entry in catalogue(analysis, is_quick)}
        if name in entries:
            return entries[name]
    raise EigenflowError(f"There is no figure '{name}'. {suggestion(name, entries)}")


def _as_in_config(value: Any) -> Any:
    if isinstance(value, PathLike):
        return fspath(value)
    if hasattr(value, "tolist"):  # NumPy's and pandas'
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def requested_figure(
    analysis: Analysis, name: str, axes: Axes | None, options: dict[str, Any]
) -> Figure:
    entry, subject = _entry(analysis, name), f"The figure '{name}'"
    given = {key: _as_in_config(value) for key, value in options.items()}
    common = {key: given.pop(key) for key in FOR_ANY if key in given}
    figures = check_section(Figures, plain(analysis.settings.figures) | common, subject)
    if entry.plot:
        own = {key: v for key, v in plain(entry.plot).items() if key not in common}
        entry = plot_entry(analysis, name, check_section(Plot, own | given, subject))
    elif given:
        raise EigenflowError(
            f"{subject} takes no `{next(iter(given))}`. It takes {', '.join(FOR_ANY)} and ax; "
            "scores and biplot take more."
        )
    analysis = copy(analysis)  # with all its steps so far
    analysis.settings = replace(analysis.settings, figures=figures)
    with styled(figures, as_caller=True):
        return draw(entry, analysis, axes)
