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
from eigenflow.base.errors import EigenflowError, counted, suggestion
from eigenflow.base.names import unused_name
from eigenflow.base.patterns import expanded
from eigenflow.presenting.captions import Caption
from eigenflow.presenting.figures import categories, columns, components, curves, pictures, rows
from eigenflow.presenting.figures.colours import is_gradient
from eigenflow.presenting.figures.points import is_dense, spots_of


@dataclass(frozen=True)
class Entry(Caption):
    draw: Callable[[Analysis], Figure]


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40] or "x"


def _color_by(analysis: Analysis) -> list[str]:
    return expanded(analysis.settings.figures.color_by or [], list(analysis.labels))


def _check_settings(analysis: Analysis) -> None:
    settings, table = analysis.settings.figures, analysis.table
    if unknown := [label for label in _color_by(analysis) if label not in analysis.labels]:
        label, hint = unknown[0], "List it under `labels`."
        if table.labels and label not in table.columns:
            hint = suggestion(label, table.labels)
        raise EigenflowError(f"`figures: color_by` names '{label}', which is not a label. {hint}")
    for colour in settings.colors.values():
        if colour not in CSS4_COLORS and not re.fullmatch("#([0-9a-fA-F]{3}){1,2}", colour):
            raise EigenflowError(
                f"`figures: colors` has no colour '{colour}'. {suggestion(colour, CSS4_COLORS)}"
            )


def _about_points(analysis: Analysis, label: str | None) -> str:
    """What else a plot of the scores shows."""
    (_, points, inside), text = rows.score_points(analysis, label), ""
    if analysis.model.components == 1:
        text += " There is one component, so the heights are random, and mean nothing."
    if is_dense(points[inside]):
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


def _by_label(analysis: Analysis, label: str) -> Entry:
    caption = (
        "Where the colours separate, the components capture this label, which took no part in "
        "finding them."
    )
    if label not in analysis.table.labels:
        caption = (
            "The clusters were cut from the kept components, so they differ on them by design."
        )
    shown = rows.components_for(analysis, label)
    pair = [analysis.model.shown.names[k] for k in shown]
    if shown[-1] > 1:
        caption += f" These are {' and '.join(pair)}, as the label follows a later component most."
    if len(pair) > 1 and not is_gradient(analysis.scoring.sample.labels[label]):
        caption += " A ring lies one standard deviation around the mean of a group of four or more."
    draw, caption = partial(rows.scores, label=label), caption + _about_points(analysis, label)
    return Entry(f"scores_by_{_slug(label)}", "rows", f"The rows by {label}", caption, draw)


def _distances(analysis: Analysis) -> Entry:
    title, caption = (
        "T² against Q",
        "Rows to the right are extreme along the usual patterns; rows high up do not follow them.",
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
    caption = "Rows that lie close together are alike on these components."
    draw, caption = partial(rows.scores, label=None), caption + _about_points(analysis, None)
    yield Entry("scores", "rows", "The rows on the first components", caption, draw)
    labels = _color_by(analysis)
    if analysis.settings.figures.color_by is None:
        ranking = analysis.scoring.ranking
        tracked = [entry for entry in ranking if entry.tracked_by is not None]
        later = [entry for entry in tracked if (entry.tracked_by or 0) > 1]
        labels = [entry.label for entry in [*(tracked or ranking)[:1], *later[:2]]]
        verdicts = {test.label: test.verdict for test in analysis.label_tests.tests}
        labels += [own.label for own in ranking if verdicts.get(own.label) in ("differs", "thin")][
            :2
        ]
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
        caption = (
            f"An arrow's tip is its column's {components.loading_word(analysis)} each component. "
            "Long arrows that point the same way are correlated columns. Grey points are the "
            "usual rows, scaled to fit."
        )
        if count > components.ARROWS:
            caption += (
                f" Of {count:,} columns, {components.ARROWS} are shown: the longest arrow, and "
                "those that reach furthest towards each end of each component."
            )
        yield Entry("biplot", "meaning", "Biplot", caption, components.biplot)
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


def catalogue(analysis: Analysis, with_target: bool = True) -> list[Entry]:
    _check_settings(analysis)
    entries: dict[str, Entry] = {}
    for entry in [*_entries(analysis), *(_target_entries(analysis) if with_target else [])]:
        name = unused_name(entry.name, entries)
        entries[name] = replace(entry, name=name)
    return list(entries.values())
