"""The account of what cleaning did, which ends up in summary.json and columns.csv."""

from typing import Any

import numpy as np

from eigenflow.cleaning import roles
from eigenflow.cleaning.gaps import gap_counts
from eigenflow.cleaning.preparation import Preparation
from eigenflow.cleaning.writing import Tally
from eigenflow.errors import counted, listing
from eigenflow.maths.imputation import Filler
from eigenflow.maths.moments import Moments
from eigenflow.table import Table


def _column_decisions(plan: Preparation, table: Table, settings: dict[str, Any]) -> list[str]:
    if plan.numbered:
        notes = [f"No column names the rows, so they are numbered from 1 as '{table.id}'."]
    else:
        notes = [f"'{table.id}' names the rows and is not analysed."]
    if settings["transpose"]:
        notes.append("The table was transposed: its columns are the samples.")
    if recode := settings["recode"]:
        pairs = [f"'{old}' as {'missing' if new is None else new}" for old, new in recode.items()]
        notes.append(f"Read {listing(pairs, 12)}.")
    notes += [f"Computed {name} = {text}." for name, text in settings["derive"].items()]
    for role, sentence in {
        roles.COUNTER: "Dropped the row counter",
        roles.EMPTY: "Dropped as empty",
        roles.EXCLUDED: "Left out by the settings",
        roles.LABEL: "Carried as labels, not analysed",
    }.items():
        if names := plan.having(role):
            notes.append(f"{sentence}: {listing(names)}.")
    if table.target:
        kind = f"{len(table.classes)} classes" if table.classes else "a number"
        notes.append(f"The target '{table.target}' is treated as {kind}.")
    if settings["transform"]:
        notes.append(f"Took {settings['transform']} of every analysed column.")
    return notes


def _row_decisions(
    plan: Preparation,
    table: Table,
    settings: dict[str, Any],
    tally: Tally,
    filler: Filler | None,
) -> list[str]:
    notes, rows = [], tally.rows
    if plan.metadata:
        notes.append(
            f"Joined {plan.metadata.file} by id. Rows without a match stay, with empty labels: "
            f"{rows['unmatched']:,}."
        )
    if settings["where"]:
        notes.append(f"Dropped {counted(rows['filtered'], 'row')} not meeting {settings['where']}.")
    if rows["incomplete"]:
        notes.append(
            f"Dropped {counted(rows['incomplete'], 'row')} with missing values in "
            f"{gap_counts(table.columns, tally.gaps)}."
        )
    if filler and tally.gaps.any():
        method = f"iterative PCA of rank {filler.rank}" if filler.rank else "the column's mean"
        notes.append(
            f"Filled {counted(int(tally.gaps.sum()), 'missing value')} by {method}: "
            f"{gap_counts(table.columns, tally.gaps)}."
        )
    if table.target and (unknown := tally.label_gaps[table.target]):
        notes.append(f"Selection and evaluation skip {counted(unknown, 'row')} without a target.")
    return notes


def cleaning_record(
    plan: Preparation,
    table: Table,
    settings: dict[str, Any],
    tally: Tally,
    filler: Filler | None,
    file_notes: list[str],
) -> dict[str, Any]:
    gaps = {table.columns[j]: int(tally.gaps[j]) for j in np.flatnonzero(tally.gaps)}
    return {
        "rows": table.rows,
        "columns": len(table.columns),
        "id": table.id,
        "labels": list(table.labels),
        "numeric_labels": [name for name, kind in table.labels.items() if kind == "number"],
        "target": table.target,
        "target_type": table.target and ("class" if table.classes else "number"),
        "excluded_columns": plan.having(roles.EXCLUDED),
        "dropped_columns": plan.having(roles.COUNTER, roles.EMPTY),
        "derived_columns": list(settings["derive"]),
        "transform": settings["transform"],
        "missing": settings["missing"],
        "missing_values": gaps,
        "filled_cells": sum(gaps.values()) if filler else 0,
        "dropped_rows": tally.rows["filtered"] + tally.rows["incomplete"],
        "filtered_rows": tally.rows["filtered"],
        "incomplete_rows": tally.rows["incomplete"],
        "first_incomplete_ids": tally.incomplete_ids,
        "rows_without_metadata": tally.rows["unmatched"],
        "decisions": file_notes
        + _column_decisions(plan, table, settings)
        + _row_decisions(plan, table, settings, tally, filler),
    }


def column_record(
    plan: Preparation, table: Table, tally: Tally, moments: Moments
) -> list[tuple[Any, ...]]:
    """The rows of columns.csv: name, role, mean, variance and missing values."""
    facts: dict[str, tuple[Any, Any, Any]] = {
        name: (None, None, tally.label_gaps[name]) for name in [table.id, *plan.labels]
    }
    facts |= dict.fromkeys(plan.having(roles.EMPTY), (None, None, table.rows))
    others = [*plan.others, *plan.numeric_labels]
    for names, means, variances, gaps in (
        (table.columns, moments.mean + table.base_values, moments.variance, tally.gaps),
        (others, tally.others.mean, tally.others.variance, table.rows - tally.others.counts),
    ):
        facts |= zip(
            names, zip(means.tolist(), variances.tolist(), gaps.tolist(), strict=True), strict=True
        )
    return [(name, role, *facts.get(name, (None,) * 3)) for name, role in plan.roles.items()]
