"""Which figures apply to a data set, and the line that says how to read each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from matplotlib.colors import CSS4_COLORS
from matplotlib.figure import Figure

from eigenflow.analysis.excerpts import HEAT_MAP_COLUMNS, PAIR_ROWS
from eigenflow.analysis.sample import SHOWN_COMPONENTS
from eigenflow.analysis.steps import Analysis
from eigenflow.analysis.tracking import NOTABLE
from eigenflow.base.errors import EigenflowError, counted, suggestion
from eigenflow.base.names import unused_name
from eigenflow.base.patterns import expanded
from eigenflow.presenting.captions import MOST_NEW_TABLES, Caption
from eigenflow.presenting.figures import (
    biplot,
    categories,
    columns,
    components,
    control,
    curves,
    pictures,
    rows,
    scores,
)
from eigenflow.presenting.figures.canvas import Canvas
from eigenflow.presenting.figures.colours import is_gradient
from eigenflow.presenting.figures.points import is_dense, spots_of
from eigenflow.settings.figures import Plot

USUAL_ELLIPSE = 0.5  # larger ones of many groups would hide each other


@dataclass(frozen=True)
class Entry(Caption):
    draw: Callable[[Analysis, Canvas], Figure]
    plot: Plot | None = None  # of the rows, which takes options


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40] or "x"


def _color_by(analysis: Analysis) -> list[str]:
    names = expanded(analysis.settings.figures.color_by or [], list(analysis.labels))
    return [scores.label_named(analysis, name, "figures: color_by") for name in names]


def _check_settings(analysis: Analysis) -> None:
    settings = analysis.settings.figures
    for colour in settings.colors.values():
        if colour not in CSS4_COLORS and not re.fullmatch("#([0-9a-fA-F]{3}){1,2}", colour):
            raise EigenflowError(
                f"`figures: colors` has no colour '{colour}'. {suggestion(colour, CSS4_COLORS)}"
            )


def _about_points(analysis: Analysis, plot: Plot) -> str:
    """What else a plot of the rows shows."""
    placed, text = scores.placed(analysis, plot), ""
    points, inside = placed.points, placed.inside
    if plot.ellipse and analysis.model.components > 1:
        text += f" An ellipse would hold {100 * plot.ellipse:g}% of a normal group of that spread."
    if analysis.model.components == 1:
        text += " There is one component, so the heights are random, and mean nothing."
    if is_dense(points[inside]) and not plot.shape:
        text += " Stronger colour means more rows."
    elif spots_of(points[inside])[1].max() > 1:
        text += " A point's area grows with the number of rows that share it."
    if count := int(np.sum(~inside)):
        text += f" Triangles on the edge mark {counted(count, 'row')} outside the frame."
    return text + _about_sample(analysis)


def _about_sample(analysis: Analysis) -> str:
    count, drawn = analysis.account.rows, int(analysis.scoring.sample.drawn.sum())
    return (
        f" Drawn from a seeded sample of {drawn:,} of the {count:,} rows." if drawn < count else ""
    )


def _how_to_read(analysis: Analysis, plot: Plot) -> str:
    if plot.kind == "biplot" and analysis.model.recipe.margins:
        return (
            "Rows (points) that lie close have like profiles, and so have columns (triangles). A "
            "row goes with the columns that lie in its direction from the centre."
        )
    if plot.kind == "biplot":
        count = len(analysis.model.varying_columns)
        text = (
            f"An arrow's tip is its column's {components.loading_word(analysis)} each component, "
            "and the circle is at 1. Long arrows that point the same way are correlated columns, "
            "and rows in their direction are high in them. Orange arrows, if any, are labels."
        )
        if count > biplot.ARROWS and plot.arrows is None:
            text += f" Of {count:,} columns, the {biplot.ARROWS} that reach furthest are shown."
        return text
    if not plot.color:
        return "Rows that lie close together are alike on these components."
    if analysis.model.clusters and plot.color == analysis.model.cluster_label:
        return "The clusters were cut from the kept components, so they differ on them by design."
    return (
        "Where the colours separate, the components capture this label, which took no part in "
        "finding them."
    )


def plot_entry(analysis: Analysis, name: str, plot: Plot, title: str = "") -> Entry:
    """A plot of the rows, alone or with the columns."""
    is_biplot = plot.kind == "biplot"
    caption = _how_to_read(analysis, plot) + _about_points(analysis, plot)
    draw = partial(biplot.biplot if is_biplot else scores.scores, plot=plot)
    return Entry(name, "meaning" if is_biplot else "rows", title or name, caption, draw, plot)


def _by_label(analysis: Analysis, label: str) -> Entry:
    """On the first two components, or on a later one that tracks the label and its next closest."""
    x = y = None
    for own in analysis.scoring.ranking:
        if own.label == label and (first := own.tracked_by or 0) > 1:
            others = own.adjusted[:SHOWN_COMPONENTS].copy()
            others[first] = -1
            second = int(others.argmax()) if others.max() >= NOTABLE else 0
            x, y = (analysis.model.shown.names[k] for k in sorted([first, second]))
    level = None if is_gradient(analysis.scoring.sample.labels[label]) else USUAL_ELLIPSE
    plot = Plot(x=x, y=y, color=label, ellipse=level)
    entry = plot_entry(analysis, f"scores_by_{_slug(label)}", plot, f"The rows by {label}")
    why = f" These are {x} and {y}, as the label follows a later component most." if x else ""
    return replace(entry, caption=entry.caption + why)


def _control_charts(analysis: Analysis) -> Iterator[Entry]:
    for stem, new in list(analysis.new_rows.items())[:MOST_NEW_TABLES]:
        caption = "Each row's T² or Q, whichever is the larger multiple of its limit."
        if (count := len(new.course.places)) < new.rows:
            caption += f" Every alarm is drawn, and {count - new.outliers:,} evenly spaced others."
        draw = partial(control.control_chart, stem=stem)
        yield Entry(f"control_{_slug(stem)}", f"new {stem}", "Control chart", caption, draw)


def _distances(analysis: Analysis) -> Entry:
    title = "T² against Q"
    caption = (
        "Rows to the right are extreme along the usual patterns; rows high up do not follow them."
    )
    if not analysis.scoring.sample.q.any():
        title = "T² of each row"
        caption = (
            "Rows to the right are extreme. The kept components hold every row exactly, so Q is "
            "zero, and is not drawn."
        )
    if np.isfinite([(limits := analysis.model.outlier_model.fitted_limits).t2, limits.q]).any():
        caption += " Each dashed line is a limit."
    if analysis.scoring.outliers:
        caption += " Orange rows are flagged, and diamonds are the most unusual in the whole table."
    if analysis.model.outlier_model.projection:
        caption += " The distances are from the components of the rows that are no gross outliers."
    return Entry("outliers", "unusual", title, caption + _about_sample(analysis), rows.outliers)


def _row_figures(analysis: Analysis) -> Iterator[Entry]:
    for position, (x, y) in enumerate(analysis.settings.figures.pairs):
        caption = (
            "A round cloud has two dimensions; the thinner it is, the closer it comes to having "
            "one. A larger or stronger point is more rows."
        )
        if analysis.account.rows > PAIR_ROWS:
            caption += f" Drawn from a seeded sample of {PAIR_ROWS:,} rows."
        name, draw = f"pair_{_slug(x)}_{_slug(y)}", partial(rows.pair, position=position)
        yield Entry(name, "dimensions", f"{y} against {x}", caption, draw)
    yield plot_entry(analysis, "scores", Plot(), "The rows on the first components")
    labels = _color_by(analysis)
    if analysis.settings.figures.color_by is None:
        ranking = analysis.scoring.ranking
        tracked = [entry for entry in ranking if entry.tracked_by is not None]
        later = [entry for entry in tracked if (entry.tracked_by or 0) > 1]
        labels = [entry.label for entry in [*(tracked or ranking)[:1], *later[:2]]]
        verdicts = {test.label: test.verdict for test in analysis.label_tests.tests}
        differing = [own.label for own in ranking if verdicts.get(own.label) in ("differs", "thin")]
        labels += differing[:2]
        labels += [analysis.model.cluster_label] if len(analysis.scoring.cluster_sizes) > 1 else []
        labels += [analysis.table.target] if analysis.table.target else []
    yield from (_by_label(analysis, label) for label in dict.fromkeys(labels))
    yield _distances(analysis)


def _scree(analysis: Analysis) -> Entry:
    caption = (
        "Bars above the dashed line, from the first on, stand out from noise. The line is what "
        "unrelated columns of these sizes would reach by chance"
    )
    caption += (
        ", but lowered where a component stands clear of the columns' own noise, or shows in the "
        "rows' changes over time."
        if analysis.decomposition.is_lowered
        else "."
    )
    if not analysis.spectrum.is_complete:
        caption += " Only the leading components were found; their shares are of the whole."
    return Entry("scree", "dimensions", "Variance by component", caption, components.scree)


def _entries(analysis: Analysis) -> Iterator[Entry]:
    count = len(analysis.model.varying_columns)
    yield _scree(analysis)
    yield from _row_figures(analysis)
    if analysis.model.components > 1:
        yield plot_entry(analysis, "biplot", Plot("biplot"), "Biplot")
    if curves.positions_of(analysis) is None:
        caption = (
            "Columns in order of their contribution. Blue ones rise with the component, orange "
            "ones fall."
        )
        title, draw = "The leading columns of the first components", components.loadings
    else:
        caption = (
            "How far each column moves when a score rises by one standard deviation, in the "
            "units that were decomposed."
        )
        title, draw = "The loadings along the columns", curves.curves
    yield Entry("loadings", "meaning", title, caption, draw)
    if analysis.table.coding:
        caption = (
            "Each point is the mean of the rows that have one value, larger if they are many. "
            "Values that lie in one direction from the centre go together. Those that weigh most "
            "are named."
        )
        yield Entry("categories", "meaning", "The categories", caption, categories.category_map)
    if analysis.scoring.ranking:
        caption = (
            "The darker a cell, the more of the component that label accounts for. Up to twelve "
            "labels are shown; constant and nearly unique ones are left out."
        )
        yield Entry(
            "associations", "meaning", "Labels and components", caption, components.associations
        )
    if analysis.settings.image:
        yield Entry(
            "mean_picture",
            "meaning",
            "The mean picture",
            "Components describe how each picture departs from the mean, where the pictures vary.",
            pictures.mean_picture,
        )
        yield Entry(
            "component_pictures",
            "meaning",
            "The components as pictures",
            "A high score adds to the blue pixels and takes from the red ones.",
            pictures.component_pictures,
        )
        yield Entry(
            "reconstructions",
            "meaning",
            "Pictures rebuilt from their scores",
            "Each line uses more components; the last shows the originals.",
            pictures.reconstructions,
        )
    if count > 1:
        caption = (
            "Similar columns are placed together, so a dark block is a group that says much the "
            "same."
        )
        if count > HEAT_MAP_COLUMNS:
            caption += (
                f" The {HEAT_MAP_COLUMNS} of {count:,} columns closest to the leading components "
                "are shown."
            )
        yield Entry(
            "correlations",
            "redundancy",
            "Correlations between columns",
            caption,
            columns.correlations,
        )


def _target_entries(analysis: Analysis) -> Iterator[Entry]:
    if analysis.screening and not np.isnan(analysis.screening.correlation).all():
        caption = (
            "A short bar can still be kept, for a curved relation or one that shows only with "
            "other columns; a long one is dropped if it is redundant."
        )
        yield Entry("relevance", "target", "Relevance to the target", caption, columns.relevance)
    if analysis.validation:
        caption = (
            "Mean and standard deviation over the folds. If the ranges overlap, reducing cost "
            "little or nothing."
        )
        yield Entry("evaluation", "target", "Did reducing help?", caption, columns.evaluation)
    if len(analysis.by_components) > 1:
        caption = "The band is one standard deviation over the folds."
        title = "The score by the number of components"
        yield Entry("evaluation_by_components", "target", title, caption, columns.by_components)


def catalogue(analysis: Analysis, is_quick: bool = False) -> list[Entry]:
    """Every figure; or, to be quick, those that need no target's analysis and no new rows.

    One of the settings' `plots` takes the place of a usual figure of its name.
    """
    _check_settings(analysis)
    slow = [] if is_quick else [*_target_entries(analysis), *_control_charts(analysis)]
    entries: dict[str, Entry] = {}
    for entry in [*_entries(analysis), *slow]:
        name = unused_name(entry.name, entries)
        entries[name] = replace(entry, name=name)
    for name, plot in analysis.settings.figures.plots.items():
        entries[name] = plot_entry(analysis, name, plot)
    return list(entries.values())
