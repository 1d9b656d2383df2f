"""The account of what cleaning did, which ends up in summary.json and columns.csv."""

import numpy as np

from eigenflow.base.errors import counted, listing
from eigenflow.cleaning.gaps import gap_counts
from eigenflow.cleaning.preparation import Preparation
from eigenflow.cleaning.results import COUNTER, EMPTY, EXCLUDED, LABEL, Account, ColumnFacts
from eigenflow.cleaning.writing import Tally
from eigenflow.maths.imputation import Filler
from eigenflow.maths.moments import Moments
from eigenflow.reading.instructions import Instructions
from eigenflow.settings.keys import Settings
from eigenflow.tables.table import Table


def _column_decisions(plan: Preparation, table: Table, settings: Settings) -> list[str]:
    if plan.numbered:
        notes = [f"No column names the rows, so they are numbered from 1 as '{table.id}'."]
    else:
        notes = [f"'{table.id}' names the rows and is not analysed."]
    if settings.transpose:
        notes.append("The table was transposed: its columns are the samples.")
    how = Instructions.of(settings, settings.read)
    for where, recode in {"": how.recode, **how.own_recodes}.items():
        pairs = [f"'{old}' as {'missing' if new is None else new}" for old, new in recode.items()]
        notes += [f"Read {listing(pairs, 12)}{where and f' in {where}'}."] if pairs else []
    notes += [f"Computed {name} = {text}." for name, text in settings.derive.items()]
    for role, sentence in {
        COUNTER: "Dropped as only counting the rows",
        EMPTY: "Dropped as empty",
        EXCLUDED: "Left out by the settings",
        LABEL: "Carried as labels, not analysed",
    }.items():
        if names := plan.having(role):
            notes.append(f"{sentence}: {listing(names)}.")
    if table.target:
        kind = f"{len(table.classes)} classes" if table.classes else "a number"
        notes.append(f"The target '{table.target}' is treated as {kind}.")
    if settings.transform:
        notes.append(f"Took {settings.transform} of every analysed column.")
    return notes


def _row_decisions(
    plan: Preparation,
    table: Table,
    settings: Settings,
    tally: Tally,
    filler: Filler | None,
) -> list[str]:
    notes, rows = [], tally.rows
    if plan.metadata:
        notes.append(
            f"Joined {plan.metadata.file} by id. Rows without a match stay, with empty labels: "
            f"{rows['unmatched']:,}."
        )
    if settings.where:
        notes.append(f"Dropped {counted(rows['filtered'], 'row')} not meeting {settings.where}.")
    if rows["incomplete"]:
        notes.append(
            f"Dropped {counted(rows['incomplete'], 'row')} with missing values in "
            f"{gap_counts(table.columns, tally.gaps)}."
        )
    if filler and tally.gaps.any():
        method = (
            f"a model of {counted(filler.rank, 'factor')}" if filler.rank else "the column's mean"
        )
        notes.append(
            f"Filled {counted(int(tally.gaps.sum()), 'missing value')} by {method}: "
            f"{gap_counts(table.columns, tally.gaps)}."
        )
    if table.target and (unknown := tally.label_gaps[table.target]):
        notes.append(f"Selection and evaluation skip {counted(unknown, 'row')} without a target.")
    return notes


def _column_facts(plan: Preparation, table: Table, tally: Tally, moments: Moments) -> ColumnFacts:
    position = {name: j for j, name in enumerate(plan.roles)}
    means, variances, gaps = np.full((3, len(position)), np.nan)
    for name in [table.id, *plan.labels]:
        if name in position:
            gaps[position[name]] = tally.label_gaps[name]
    gaps[[position[name] for name in plan.having(EMPTY)]] = table.rows
    analysed = [position[name] for name in table.columns]
    means[analysed], variances[analysed] = moments.mean + table.base_values, moments.variance
    gaps[analysed] = tally.gaps
    others = [position[name] for name in [*plan.others, *plan.numeric_labels]]
    means[others], variances[others] = tally.others.mean, tally.others.variance
    gaps[others] = table.rows - tally.others.counts
    return ColumnFacts(list(plan.roles), list(plan.roles.values()), means, variances, gaps)


def account_of(
    plan: Preparation, table: Table, tally: Tally, moments: Moments, filler: Filler | None
) -> Account:
    settings, described = plan.settings, plan.parsed.files[0].descriptions
    gaps = {table.columns[j]: int(tally.gaps[j]) for j in np.flatnonzero(tally.gaps)}
    return Account(
        name=plan.parsed.name,
        rows=table.rows,
        columns=_column_facts(plan, table, tally, moments),
        derived=list(settings.derive),
        gaps=gaps,
        filled_cells=sum(gaps.values()) if filler else 0,
        filtered_rows=tally.rows["filtered"],
        incomplete_rows=tally.rows["incomplete"],
        first_incomplete_ids=tally.incomplete_ids,
        rows_without_metadata=tally.rows["unmatched"],
        decisions=[
            *plan.parsed.notes,
            *_column_decisions(plan, table, settings),
            *_row_decisions(plan, table, settings, tally, filler),
        ],
        checksums=plan.parsed.checksums,
        descriptions={n: text for n, text in described.items() if n in plan.roles},
    )
