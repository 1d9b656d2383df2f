"""The report's long tables, each whole if the page has room for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import escape

from eigenflow.analysis.differences import THIN_LEVEL
from eigenflow.analysis.model import SALIENT
from eigenflow.analysis.sample import SHOWN_COMPONENTS
from eigenflow.analysis.steps import Analysis
from eigenflow.base.names import short_names, shortened
from eigenflow.outputs import tables
from eigenflow.outputs.equations import formula_text, relations
from eigenflow.outputs.registry import Sheet
from eigenflow.presenting.findings.wording import p_value

MOST_BYTES, CELL_BYTES = 320_000, 22
NAME_LENGTH = 400


@dataclass(frozen=True)
class Listing:
    header: list[str]
    rows: list[list[Any]]  # text, numbers, or None
    total: int
    file: str  # which has them all


def _listing(header: list[str], rows: Iterable[Iterable[Any]], total: int, file: str) -> Listing:
    kept, room = [], MOST_BYTES
    for row in rows:
        cells = [None if cell != cell else cell for cell in row]
        room -= sum(
            CELL_BYTES + (len(escape(c).encode()) if isinstance(c, str) else 0) for c in cells
        )
        if room < 0:
            break
        kept.append(cells)
    return Listing(header, kept, total, file)


def loadings(analysis: Analysis) -> Listing:
    """The table of loadings, with each column under the component that it loads on most.

    Those that load on none come last.
    """
    model = analysis.model
    names, values = model.shown.names[:SHOWN_COMPONENTS], model.shown.loadings[:, :SHOWN_COMPONENTS]
    sizes, homes = np.abs(values).max(axis=1), np.abs(values).argmax(axis=1)
    communality = model.projection.communalities()
    columns, suited = short_names(model.varying_columns, NAME_LENGTH), analysis.certainty.adequacy
    header = ["Column", "Mostly", *names, "Communality", *(["KMO"] if suited else [])]
    numbers = np.column_stack([values, communality, *([suited.kmo_by_column] if suited else [])])

    def row(j: int) -> list[Any]:
        return [columns[j], names[homes[j]] if sizes[j] >= SALIENT else "", *numbers[j].tolist()]

    file = "rotated_loadings.csv" if model.rotation else "correlations.csv"
    # If not all fit, each component in turn gives its strongest.
    order = np.lexsort([-sizes, homes])
    turn = np.arange(len(order)) - np.searchsorted(homes[order], homes[order])
    by_turns = order[np.argsort(turn, kind="stable")]
    shown = by_turns[: len(_listing(header, map(row, by_turns), 0, file).rows)]
    in_order = model.shown.by_home(SHOWN_COMPONENTS)
    shown = in_order[np.isin(in_order, shown)]
    return _listing(header, map(row, shown), len(columns), file)


def columns(analysis: Analysis) -> Listing:
    sheet = tables.columns(analysis)
    names = short_names(list(sheet["column"]), NAME_LENGTH)
    means, deviations = np.asarray(sheet["mean"]).tolist(), np.sqrt(sheet["variance"]).tolist()
    rows = zip(names, sheet["role"], means, deviations, sheet["missing"], strict=True)
    header = ["Column", "Role", "Mean", "Deviation", "Gaps"]
    return _listing(
        header,
        sorted(rows, key=lambda row: row[1] == "excluded") if len(names) > 2000 else rows,
        len(names),
        "columns.csv",
    )


def dependencies(analysis: Analysis) -> Listing:
    found = [own for own in relations(analysis) if own.kind != "formula"]
    found.sort(key=lambda own: own.kind == "near")
    rows = ([own.equation[:2000], own.kind, np.floor(own.r2 * 1e6 + 1e-6) / 1e6] for own in found)
    return _listing(["Equation", "Kind", "R²"], rows, len(found), "dependencies.csv")


def formulas(analysis: Analysis) -> Listing:
    """The formulas, with those of the same sources together."""
    columns = analysis.table.columns
    found = sorted(analysis.formulas, key=lambda f: sorted(f.sources))
    names = short_names(columns, NAME_LENGTH)
    rows = (
        [
            ", ".join(names[j] for j in sorted(own.sources)),
            names[own.column],
            formula_text(own, columns),
        ]
        for own in found
    )
    return _listing(["From", "Is made", "By"], rows, len(found), "dependencies.csv")


def selection(analysis: Analysis) -> Listing | None:
    if not (screening := analysis.screening):
        return None
    names = short_names(analysis.table.columns, NAME_LENGTH)
    order = np.lexsort([-np.nan_to_num(np.abs(screening.correlation)), ~screening.keep])
    rows = (
        [
            names[j],
            "kept" if screening.keep[j] else "dropped",
            screening.correlation[j],
            screening.reasons[j],
        ]
        for j in order
    )
    measure = "Correlation ratio" if analysis.table.classes else "Correlation"
    return _listing(["Column", "Verdict", measure, "Reason"], rows, len(names), "selection.csv")


def shortlist(analysis: Analysis) -> Listing:
    found = analysis.shortlisted
    names = short_names(list(found), NAME_LENGTH)
    rows = zip(
        range(1, len(found) + 1), names, (100 * share for share in found.values()), strict=True
    )
    return _listing(["Step", "Column", "% so far"], rows, len(found), "shortlist.csv")


def _rows_of(sheet: Sheet) -> list[list[Any]]:
    return [
        [shortened(cell, NAME_LENGTH) if isinstance(cell, str) else cell for cell in row]
        for row in zip(*sheet.values(), strict=True)
    ]


def differences(analysis: Analysis) -> Listing:
    """The groups' means, for the labels and components that are shown to differ."""
    shown = [test.label for test in analysis.label_tests.tests if test.verdict != "unshown"]
    sheet, names = tables.differences(analysis), analysis.model.shown.names[:SHOWN_COMPONENTS]
    rows = [
        [*row[:-1], "" if p != p else p_value(p)]  # a cluster has none
        for label, p, row in zip(sheet["label"], sheet["p"], _rows_of(sheet), strict=True)
        if label in shown and row[1] in names and not p > THIN_LEVEL
    ]
    header = ["Label", "Component", "Group", "Rows", "Mean", "From", "To", "Test"]
    return _listing(header, rows, len(rows), "differences.csv")


def profiles(analysis: Analysis) -> Listing:
    rows = _rows_of(tables.profiles(analysis))
    header = ["Label", "Group", "Column", "Its mean", "All rows", "Effect"]
    return _listing(header, rows, len(rows), "profiles.csv")


def comparison(analysis: Analysis) -> Listing:
    rows = [
        [shortened(fit.group, NAME_LENGTH), fit.rows, *fit.congruence[:SHOWN_COMPONENTS].tolist()]
        for fit in analysis.group_fits
    ]
    header = ["Group", "Rows", *analysis.model.shown.names[:SHOWN_COMPONENTS]]
    return _listing(header, rows, len(rows), "comparison.csv")
