"""The rows on two components, coloured, shaped and named as a `Plot` asks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from eigenflow.analysis.sample import SHOWN_COMPONENTS, Sample
from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import EigenflowError, suggestion
from eigenflow.base.names import respelled, short_names, shortened
from eigenflow.maths.blocks import Array
from eigenflow.presenting.figures import points as marks
from eigenflow.presenting.figures.canvas import Canvas, axis_name
from eigenflow.presenting.figures.colours import GREY, groups_of, is_gradient, is_known, name_of
from eigenflow.presenting.figures.extent import within_frame
from eigenflow.presenting.figures.naming import name_points
from eigenflow.presenting.figures.points import MARKERS, MOST_NAMED_ROWS
from eigenflow.presenting.figures.style import ink, palette
from eigenflow.settings.figures import Plot

MOST_NAMES = 300  # of rows whose names are asked for: the outermost


def label_named(analysis: Analysis, name: str, option: str) -> str:
    """A label as the table spells it, or an error that names the option."""
    labels = list(analysis.labels)
    if (own := respelled([name], labels)[0]) in labels:
        return own
    is_misspelt = labels and name not in analysis.table.columns
    hint = suggestion(name, labels) if is_misspelt else "List it under `labels`."
    raise EigenflowError(f"`{option}` names '{name}', which is not a label. {hint}")


def components_of(analysis: Analysis, plot: Plot) -> list[int]:
    """The component across, and the one up unless only one is kept."""
    names = analysis.model.shown.names[:SHOWN_COMPONENTS]

    def position(name: str) -> int:
        if (own := names[0][:2] + name if name.isdigit() else name.upper()) not in names:
            remedy = "Set `components` to keep more." if own[:2] == names[0][:2] else ""
            raise EigenflowError(
                f"A figure asks for {own}, but can show {', '.join(names)}. "
                f"{remedy if len(names) < SHOWN_COMPONENTS else ''}".strip()
            )
        return names.index(own)

    chosen = [position(name) if name else None for name in (plot.x, plot.y)]
    spare = iter([k for k in range(len(names)) if k not in chosen])
    both = [next(spare, None) if k is None else k for k in chosen]
    return [k for k in both if k is not None]


@dataclass(frozen=True)
class Placed:
    """The rows of a plot, their places, and which lie in its frame."""

    components: list[int]
    sample: Sample
    points: Array
    inside: Array


def placed(analysis: Analysis, plot: Plot) -> Placed:
    """A fair sample, with the rows that lie far out, have a rare colour, or are to be named."""
    sample, components = analysis.scoring.sample, components_of(analysis, plot)
    points = sample.scores[:, components]
    if len(components) == 1:
        points = np.column_stack([points, marks.spread(len(points))])
    is_named = np.isin(sample.ids, _listed_ids(analysis, plot))
    inside = within_frame(points, points[sample.drawn]) | is_named
    # Rows that are in the sample only for being unusual would look common inside the frame.
    is_shown = sample.drawn | is_named | (~inside & ~inside[sample.drawn].all())
    if plot.color:
        is_shown |= sample.with_rare_values([label_named(analysis, plot.color, "color")])
    shown = np.flatnonzero(is_shown)
    return Placed(components, sample[shown], points[shown], inside[shown])


def _listed_ids(analysis: Analysis, plot: Plot) -> list[str]:
    ids = list(map(str, plot.names)) if isinstance(plot.names, list) else []
    if ids and (absent := sorted(set(ids) - set(analysis.scoring.sample.ids.tolist()))):
        is_sampled = len(analysis.scoring.sample) < analysis.account.rows
        where = "among the rows that figures draw" if is_sampled else "of the table"
        raise EigenflowError(f"`names` lists '{absent[0]}', which is no id {where}.")
    return ids


def _key(name: str, linestyle: Any = "", **look: Any) -> Line2D:
    """An entry of the legend. With no look, it is a heading."""
    return Line2D([], [], label=name, linestyle=linestyle, **look)


def _shapes(sample: Sample, name: str) -> tuple[Array, list[str]]:
    """Each row's position among the markers, and the value that each marker stands for."""
    if is_gradient(values := sample.labels[name]):
        raise EigenflowError(f"`shape` names '{name}', which has too many values. Use `color`.")
    groups = groups_of(values, {})
    return groups.codes, short_names(groups.names, 20)


def _spot_means(points: Array, values: Array) -> Array:
    which, is_known = marks.spots_of(points)[2], ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        means = np.bincount(which, np.where(is_known, values, 0)) / np.bincount(which, is_known)
    return np.asarray(means[which])


def draw_rows(
    axes: Axes, analysis: Analysis, plot: Plot, rows: Placed, plain: str, strength: float = 1
) -> list[Line2D]:
    """Draw the rows and their ellipses, and return the legend's entries.

    `plain` is the colour of rows that no label colours.
    """
    color, shape = (
        name and label_named(analysis, name, option)
        for name, option in ((plot.color, "color"), (plot.shape, "shape"))
    )
    every, inside, keys = rows.points, rows.inside, []
    shapes, shaped = _shapes(rows.sample, shape) if shape else (None, [])
    colours, kinds = np.repeat(to_rgba_array(plain), len(every), axis=0), np.zeros(len(every), int)
    outlined, shares_legend = [plain], False
    if color and is_gradient(values := rows.sample.labels[color]):
        colours = marks.shades_of(axes, values, color).to_rgba(_spot_means(every, values))
        keys += [_key("missing", marker="o", color=GREY)] if np.isnan(values).any() else []
    elif color:
        groups = groups_of(values, analysis.settings.figures.colors, palette())
        colours, kinds = to_rgba_array(groups.colours)[groups.codes], groups.codes
        names, outlined = short_names(groups.names, 20), groups.colours[: groups.named]
        shares_legend = shape == color and shaped == names
        markers = MARKERS if shares_legend else "o" * len(names)
        looks = zip(names, markers, groups.colours, strict=False)
        keys += [_key(shortened(color, 20)), *(_key(n, marker=m, color=c) for n, m, c in looks)]
        # Among many colours, a name on each group's middle helps those who cannot tell them apart.
        if groups.named >= 4 and inside.sum() > MOST_NAMED_ROWS and plot.kind == "scores":
            marks.name_groups(axes, every[inside], kinds[inside], names[: groups.named], outlined)
    if shape and not shares_legend:
        looks_ = zip(shaped, MARKERS, strict=False)
        keys += [_key(shortened(shape, 20)), *(_key(n, marker=m, color=ink()) for n, m in looks_)]
    own = None if shapes is None else shapes[inside]
    marks.cloud(axes, every[inside], colours[inside], kinds[inside], strength, own)
    marks.beyond_frame(axes, every[inside], every[~inside], colours[~inside])
    if plot.ellipse and len(rows.components) > 1:
        for kind, colour in enumerate(outlined):
            marks.outline(axes, every[(kinds == kind) & inside], colour, plot.ellipse)
        keys.append(_key(f"{100 * plot.ellipse:g}% ellipse", linestyle="-", color=GREY))
        axes.autoscale_view()
    return keys


def add_legend(axes: Axes, keys: list[Line2D], **place: Any) -> None:
    """A legend to the right, unless it is given a place. Entries with no mark are headings."""
    if not keys:
        return
    place = place or {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    legend = axes.legend(keys, [str(key.get_label()) for key in keys], handletextpad=0.4, **place)
    for key, text in zip(keys, legend.get_texts(), strict=True):
        if key.get_marker() == key.get_linestyle() == "None":
            text.set_fontweight("bold")


def name_the_rows(axes: Axes, analysis: Analysis, plot: Plot, rows: Placed) -> None:
    """Write the names that are asked for. Unasked, a few rows get theirs where there is room."""
    texts, is_named = rows.sample.ids, rows.inside
    if isinstance(plot.names, list):
        is_named = np.isin(texts, list(map(str, plot.names)))
    elif isinstance(plot.names, str) and plot.names != analysis.table.id:
        texts = rows.sample.labels[label_named(analysis, plot.names, "names")]
        is_named = is_named & is_known(texts)
    elif plot.names is False or (plot.names is None and len(texts) > MOST_NAMED_ROWS):
        return
    points = rows.points[is_named]
    sizes = np.sum((points / (rows.points.std(axis=0) + 1e-300)) ** 2, axis=1)
    order = np.argsort(-sizes, kind="stable")[:MOST_NAMES]
    names = short_names([name_of(text, 6) for text in texts[is_named][order].tolist()], 20)
    name_points(axes, points[order], names, size=7.5, every=bool(plot.names))


def scores(analysis: Analysis, canvas: Canvas, plot: Plot) -> Figure:
    if plot.arrows:
        raise EigenflowError("`arrows` are for a biplot. Set `kind: biplot`, or leave them out.")
    rows = placed(analysis, plot)
    across, *up = rows.components
    figure, axes = canvas(
        3.2 if not up else 5.6 if 25 < len(rows.sample) <= MOST_NAMED_ROWS else 4.8
    )
    add_legend(axes, draw_rows(axes, analysis, plot, rows, palette()[0]))
    axes.set_xlabel(axis_name(analysis, across))
    if up:
        axes.set_ylabel(axis_name(analysis, up[0]))
    else:
        axes.set(yticks=[], ylabel="spread out for visibility", ylim=(-1.6, 1.6))
        axes.spines["left"].set_visible(False)
    name_the_rows(axes, analysis, plot, rows)
    return figure
