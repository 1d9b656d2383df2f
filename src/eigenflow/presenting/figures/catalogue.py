"""Which figures apply to a data set, and the line that says how to read each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from matplotlib.colors import CSS4_COLORS
from matplotlib.figure import Figure

from eigenflow.analysis.excerpts import HEAT_MAP_COLUMNS, PAIR_ROWS
from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import EigenflowError, suggestion
from eigenflow.base.names import unused_name
from eigenflow.base.patterns import expanded
from eigenflow.presenting.captions import Caption
from eigenflow.presenting.figures import categories, columns, components, pictures, rows
from eigenflow.presenting.figures.points import MOST_POINTS


@dataclass(frozen=True)
class Entry(Caption):
    draw: Callable[[Analysis], Figure]


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40] or "x"


def _color_by(analysis: Analysis) -> list[str]:
    return expanded(analysis.settings.figures.color_by or [], list(analysis.table.labels))


def _check_settings(analysis: Analysis) -> None:
    settings, table = analysis.settings.figures, analysis.table
    if unknown := [label for label in _color_by(analysis) if label not in table.labels]:
        label, hint = unknown[0], "List it under `labels`."
        if table.labels and label not in table.columns:
            hint = suggestion(label, table.labels)
        raise EigenflowError(f"`figures: color_by` names '{label}', which is not a label. {hint}")
    for colour in settings.colors.values():
        if colour not in CSS4_COLORS and not re.fullmatch("#([0-9a-fA-F]{3}){1,2}", colour):
            raise EigenflowError(
                f"`figures: colors` has no colour '{colour}'. {suggestion(colour, CSS4_COLORS)}"
            )


def _row_figures(analysis: Analysis) -> Iterator[Entry]:
    count, drawn = analysis.account.rows, int(analysis.scoring.sample.drawn.sum())
    many = " Stronger colour means more rows." if count > MOST_POINTS else ""
    if drawn < count:
        many += f" Drawn from a seeded sample of {drawn:,} of the {count:,} rows."
    for position, (x, y) in enumerate(analysis.settings.figures.pairs):
        caption = (
            "A round cloud has two dimensions; the thinner it is, the closer it comes to having "
            "one."
        )
        if count > PAIR_ROWS:
            caption += f" Drawn from a seeded sample of {PAIR_ROWS:,} rows."
        name, draw = f"pair_{_slug(x)}_{_slug(y)}", partial(rows.pair, position=position)
        yield Entry(name, "dimensions", f"{y} against {x}", caption, draw)
    caption = (
        f"Each point is a row; rows that lie close together are alike on these components.{many}"
    )
    yield Entry(
        "scores",
        "rows",
        "The rows on the first components",
        caption,
        partial(rows.scores, label=None),
    )
    labels = _color_by(analysis)
    if analysis.settings.figures.color_by is None:
        closest = [entry.label for entry in analysis.scoring.ranking[:1]]
        labels = [label for label in [*closest, analysis.table.target] if label]
    for label in dict.fromkeys(labels):
        caption = (
            "Where the colours separate, the components capture this label, although it took no "
            f"part in finding them.{many}"
        )
        yield Entry(
            f"scores_by_{_slug(label)}",
            "rows",
            f"The rows by {label}",
            caption,
            partial(rows.scores, label=label),
        )
    caption = (
        "Rows to the right are extreme along the usual patterns; rows high up do not follow them. "
        "Dashed lines are the limits, orange rows are past them, and diamonds are the most "
        f"unusual.{many}"
    )
    if analysis.model.guard.projection:
        caption += " Both distances are from the components of the rows that are no gross outliers."
    yield Entry("outliers", "unusual", "T² against Q", caption, rows.outliers)


def _entries(analysis: Analysis) -> Iterator[Entry]:
    count = len(analysis.model.varying_columns)
    yield Entry(
        "scree",
        "dimensions",
        "Variance by component",
        "Bars above the dashed line, from the first on, stand out from noise. The line is what "
        "unrelated columns of these sizes would reach by chance. Where it drops, a component is "
        "held only against the variance that larger ones leave, or counts together with others.",
        components.scree,
    )
    yield from _row_figures(analysis)
    if analysis.model.components > 1:
        caption = (
            "An arrow's tip is its column's correlation with each component. Long arrows "
            "that point the "
            "same way are correlated columns. Grey points are the rows, scaled to fit."
        )
        if count > components.ARROWS:
            caption += f" The {components.ARROWS} strongest of {count:,} columns are shown."
        yield Entry("biplot", "meaning", "Biplot", caption, components.biplot)
    caption = (
        "Columns in order of their contribution. Blue ones rise with the component, orange ones "
        "fall."
    )
    yield Entry(
        "loadings", "meaning", "The leading columns of each component", caption, components.loadings
    )
    if analysis.table.coding:
        caption = (
            "Each point is the mean of the rows that have one value, larger if they are many. "
            "Values that lie in one direction from the centre go together. Those that weigh most "
            "are named."
        )
        yield Entry("categories", "meaning", "The categories", caption, categories.category_map)
    if analysis.scoring.ranking:
        caption = (
            "Dark cells mark a label that a component tracks. Constant and nearly unique labels "
            "are left out."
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


def catalogue(analysis: Analysis, with_target: bool = True) -> list[Entry]:
    _check_settings(analysis)
    entries: dict[str, Entry] = {}
    for entry in [*_entries(analysis), *(_target_entries(analysis) if with_target else [])]:
        name = unused_name(entry.name, entries)
        entries[name] = replace(entry, name=name)
    return list(entries.values())
