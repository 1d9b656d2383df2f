"""Which figures apply to a data set, and the line that says how to read each."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from matplotlib.colors import CSS4_COLORS
from matplotlib.figure import Figure

from eigenflow.errors import EigenflowError, require_columns, suggestion
from eigenflow.figures import columns, components, pictures, rows
from eigenflow.figures.points import MOST_POINTS
from eigenflow.figures.results import Results
from eigenflow.names import unused_name


@dataclass(frozen=True)
class Entry:
    name: str  # of the file
    section: str  # of the report
    title: str
    caption: str
    draw: Callable[[Results], Figure]


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40] or "x"


def _check_settings(results: Results) -> None:
    settings, table = results.settings, results.table
    for label in (label for label in settings["color_by"] or [] if label not in table.labels):
        hint = (
            suggestion(label, table.labels)
            if table.labels and label not in table.columns
            else "List it under `labels`."
        )
        raise EigenflowError(f"`figures: color_by` names '{label}', which is not a label. {hint}")
    for pair in settings["pairs"]:
        require_columns(pair, table.columns, "figures: pairs")
    for colour in settings["colors"].values():
        if colour not in CSS4_COLORS and not re.fullmatch("#([0-9a-fA-F]{3}){1,2}", colour):
            raise EigenflowError(
                f"`figures: colors` has no colour '{colour}'. {suggestion(colour, CSS4_COLORS)}"
            )
    if results.image and results.image[0] * results.image[1] != len(table.columns):
        raise EigenflowError(
            f"`image` is {results.image[0]} by {results.image[1]}, but "
            f"{len(table.columns):,} columns "
            "are analysed. There must be one for each pixel; list any others under `labels`."
        )


def _row_figures(results: Results) -> Iterator[Entry]:
    table, drawn = results.table, results.record["sampled_rows"]
    many = " Stronger colour means more rows." if table.rows > MOST_POINTS else ""
    many += f" Drawn from a seeded sample of {drawn:,} of the {table.rows:,} rows." * (
        drawn < table.rows
    )
    for x, y in results.settings["pairs"]:
        caption = (
            "A round cloud has two dimensions; the thinner it is, the closer it comes to having "
            "one."
        )
        caption += f" Drawn from a seeded sample of {rows.PAIR_ROWS:,} rows." * (
            table.rows > rows.PAIR_ROWS
        )
        yield Entry(
            f"pair_{_slug(x)}_{_slug(y)}",
            "dimensions",
            f"{y} against {x}",
            caption,
            partial(rows.pair, names=[x, y]),
        )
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
    labels = results.settings["color_by"]
    if labels is None:
        labels = [entry["label"] for entry in results.record["label_ranking"][:1]] + [table.target]
    for label in dict.fromkeys(filter(None, labels)):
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
    yield Entry("outliers", "unusual", "T² against Q", caption, rows.outliers)


def _entries(results: Results) -> Iterator[Entry]:
    count = len(results.names)
    yield Entry(
        "scree",
        "dimensions",
        "Variance by component",
        "Bars above the dashed line carry more variance than unrelated columns would give "
        "by chance.",
        components.scree,
    )
    yield from _row_figures(results)
    if results.components > 1:
        caption = (
            "An arrow's tip is its column's correlation with each component. Long arrows "
            "that point the "
            "same way are correlated columns. Grey points are the rows, scaled to fit."
        )
        caption += f" The {components.ARROWS} strongest of {count:,} columns are shown." * (
            count > components.ARROWS
        )
        yield Entry("biplot", "meaning", "Biplot", caption, components.biplot)
    caption = (
        "Columns in order of their contribution. Blue ones rise with the component, orange ones "
        "fall."
    )
    yield Entry(
        "loadings", "meaning", "The leading columns of each component", caption, components.loadings
    )
    if results.record["label_ranking"]:
        caption = (
            "Dark cells mark a label that a component tracks. Constant and nearly unique labels "
            "are left out."
        )
        yield Entry(
            "associations", "meaning", "Labels and components", caption, components.associations
        )
    if results.image:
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
        most = columns.HEAT_MAP_COLUMNS
        caption += (
            f" The {most} of {count:,} columns closest to the leading components are shown."
            * (count > most)
        )
        yield Entry(
            "correlations",
            "redundancy",
            "Correlations between columns",
            caption,
            columns.correlations,
        )
    if any(row["correlation"] for row in results.selection):
        caption = (
            "A short bar can still be kept, for a curved relation or one that shows only with "
            "other columns; a long one is dropped if it is redundant."
        )
        yield Entry("relevance", "target", "Relevance to the target", caption, columns.relevance)
    if results.evaluation:
        caption = (
            "Mean and standard deviation over the folds. If the ranges overlap, reducing cost "
            "little or nothing."
        )
        yield Entry("evaluation", "target", "Did reducing help?", caption, columns.evaluation)


def catalogue(results: Results) -> list[Entry]:
    _check_settings(results)
    entries: dict[str, Entry] = {}
    for entry in _entries(results):
        name = unused_name(entry.name, entries)
        entries[name] = replace(entry, name=name)
    return list(entries.values())
