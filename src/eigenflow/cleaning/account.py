"""The account of what cleaning did, which ends up in summary.json and columns.csv."""

import numpy as np

from eigenflow.base.errors import counted, listing
from eigenflow.cleaning.categories import GAP, unseen_sentence
from eigenflow.cleaning.gaps import gap_counts
from eigenflow.cleaning.preparation import Preparation
from eigenflow.cleaning.results import (
    COUNTER,
    EMPTY,
    EXCLUDED,
    LABEL,
    MOSTLY_EMPTY,
    Account,
    ColumnFacts,
)
from eigenflow.cleaning.roles import text_labels
from eigenflow.cleaning.writing import Tally
from eigenflow.maths.blocks import Array
from eigenflow.maths.imputation import Filler
from eigenflow.maths.moments import Moments
from eigenflow.maths.normalization import BY_TOTAL
from eigenflow.reading.instructions import Instructions
from eigenflow.settings.keys import NONE, Settings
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
        MOSTLY_EMPTY: "Left out as over half empty",
        EXCLUDED: "Left out by the settings",
        LABEL: "Carried as labels, not analysed",
    }.items():
        if names := plan.having(role):
            notes.append(f"{sentence}: {listing(names)}.")
    if table.target:
        kind = f"{len(table.classes)} classes" if table.classes else "a number"
        notes.append(f"The target '{table.target}' is treated as {kind}.")
    return notes


def _value_decisions(plan: Preparation, table: Table, below_top: list[str]) -> list[str]:
    settings, notes = plan.settings, []
    if settings.weights:
        notes.append(f"Weighted the rows by '{settings.weights}'.")
    if settings.normalize:
        width = counted(len(plan.columns), "numeric column")
        notes.append(f"Normalised each row by {settings.normalize}, over its {width}.")
    if settings.transform:
        notes.append(f"Took {settings.transform} of every analysed number.")
    if settings.correspondence:
        notes.append("Took each row's shares of its total, and weighted the row by that total.")
    if settings.adjust_for:
        notes.append(f"Took out of every column what {listing(settings.adjust_for)} accounts for.")
    if below_top:
        notes.append(f"Left out {counted(len(below_top), 'column')} of smaller variance.")
    if table.coding:
        notes.append(f"Analysed as categories: {listing(plan.categories)}.")
        if with_gaps := [name for name, own in table.coding.counts.items() if GAP in own]:
            notes.append(f"A gap is the value {GAP} in {listing(with_gaps)}.")
    return notes


def _row_decisions(
    plan: Preparation,
    table: Table,
    settings: Settings,
    tally: Tally,
    filler: Filler | None,
    filled: Array,
) -> list[str]:
    notes, rows = [], tally.rows
    if plan.metadata:
        notes.append(
            f"Joined {plan.metadata.file} by its column '{plan.metadata.key}'. Rows without a "
            f"match stay, with empty labels: {rows['unmatched']:,}."
        )
    if settings.where:
        notes.append(f"Dropped {counted(rows['filtered'], 'row')} not meeting {settings.where}.")
    if rows["incomplete"] and settings.missing != "drop_rows":
        notes.append(f"Dropped {counted(rows['incomplete'], 'row')} without any value.")
    elif rows["incomplete"]:
        causes = []
        if tally.gaps.any():
            causes.append(f"missing values in {gap_counts(plan.columns, tally.gaps)}")
        if settings.normalize in BY_TOTAL:
            causes.append("a total of zero")
        notes.append(f"Dropped {counted(rows['incomplete'], 'row')} with {', or '.join(causes)}.")
    if settings.difference:
        within = f", within {settings.groups}" if settings.groups not in (None, NONE) else ""
        notes.append(
            f"Took each analysed column's change from the row before in {settings.time}{within}, "
            f"and dropped {counted(rows['first'], 'first row')}."
        )
    if filled.any():
        method = "zero" if filler is None else "the column's mean"
        if filler and filler.rank:
            method = f"a model of {counted(filler.rank, 'factor')}"
        notes.append(
            f"Filled {counted(int(filled.sum()), 'missing value')} by {method}: "
            f"{gap_counts(plan.columns, filled)}."
        )
    if table.target and (unknown := tally.label_gaps[table.target]):
        notes.append(f"Selection and evaluation skip {counted(unknown, 'row')} without a target.")
    return notes


def _column_facts(
    plan: Preparation, table: Table, tally: Tally, moments: Moments, ranked: Moments | None
) -> ColumnFacts:
    position = {name: j for j, name in enumerate(plan.roles)}
    means, variances, gaps = np.full((3, len(position)), np.nan)
    for name in [table.id, *plan.labels]:
        if name in position:
            gaps[position[name]] = tally.label_gaps[name]
    gaps[[position[name] for name in plan.having(EMPTY)]] = table.rows
    numeric = [position[name] for name in plan.columns]
    gaps[numeric] = tally.gaps
    if ranked:
        bases = np.array([float(plan.bases.get(name, 0)) for name in plan.columns])
        means[numeric], variances[numeric] = ranked.mean + bases, ranked.variance
    own = (
        np.flatnonzero(~table.coding.is_indicator)
        if table.coding
        else np.arange(len(table.columns))
    )
    analysed = [position[table.columns[j]] for j in own]
    means[analysed] = (moments.mean + table.base_values)[own]
    variances[analysed] = moments.variance[own]
    for name, counts in table.coding.counts.items() if table.coding else ():
        gaps[position[name]] = counts.get(GAP, 0)
    for names, own_moments in (
        (plan.others, tally.others),
        (plan.numeric_labels, tally.numeric_labels),
    ):
        others = [position[name] for name in names]
        means[others], variances[others] = own_moments.mean, own_moments.variance
        gaps[others] = table.rows - own_moments.counts
    roles = plan.roles | dict.fromkeys(_below_top(plan, table), EXCLUDED)
    return ColumnFacts(list(roles), list(roles.values()), means, variances, gaps)


def _below_top(plan: Preparation, table: Table) -> list[str]:
    kept = set(table.columns)
    return [name for name in plan.columns if name not in kept]


def account_of(
    plan: Preparation,
    table: Table,
    tally: Tally,
    moments: Moments,
    filler: Filler | None,
    ranked: Moments | None,
    unseen: dict[str, int],
) -> Account:
    """The account of what cleaning did to the table.

    `ranked` has the moments that `top_columns` chose by.
    """
    settings, described = plan.settings, plan.parsed.files[0].descriptions
    gaps = {plan.columns[j]: int(tally.gaps[j]) for j in np.flatnonzero(tally.gaps)}
    below_top = _below_top(plan, table)
    filled = np.zeros_like(tally.gaps)
    if gaps and (filler or settings.missing == "zero"):
        filled = np.where(np.isin(plan.columns, below_top), 0, tally.gaps)
    joined = list(plan.metadata.profiles) if plan.metadata else []
    return Account(
        name=plan.parsed.name,
        rows=table.rows,
        columns=_column_facts(plan, table, tally, moments, ranked),
        derived=list(settings.derive),
        gaps=gaps,
        filled_cells=int(filled.sum()),
        filtered_rows=tally.rows["filtered"],
        incomplete_rows=tally.rows["incomplete"],
        first_rows=tally.rows["first"],
        first_incomplete_ids=tally.incomplete_ids,
        rows_without_metadata=tally.rows["unmatched"],
        decisions=[
            *plan.parsed.notes,
            *_column_decisions(plan, table, settings),
            *_value_decisions(plan, table, below_top),
            *_row_decisions(plan, table, settings, tally, filler, filled),
            *([unseen_sentence(unseen)] if unseen else []),
        ],
        checksums=plan.parsed.checksums,
        text_labels=text_labels(plan.roles, settings, joined),
        unseen=unseen,
        weights=settings.weights,
        below_top=len(below_top),
        descriptions={n: text for n, text in described.items() if n in plan.roles},
    )
