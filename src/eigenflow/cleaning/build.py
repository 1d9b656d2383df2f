"""Cleaning from start to finish, for the table to fit and for new rows alike."""

from dataclasses import replace
from typing import Any

import numpy as np

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, counted, listing, require_columns
from eigenflow.base.patterns import expanded
from eigenflow.cleaning import gaps, hints, suspects
from eigenflow.cleaning.account import account_of
from eigenflow.cleaning.expressions import Expression
from eigenflow.cleaning.parsed import ParsedTable
from eigenflow.cleaning.pivot import pivot
from eigenflow.cleaning.preparation import Preparation
from eigenflow.cleaning.results import ID, LABEL, Cleaned, Recipe
from eigenflow.cleaning.roles import TRANSPOSE_HINT, with_names
from eigenflow.cleaning.targets import classes_of, looks_like_classes
from eigenflow.cleaning.writing import Tally, write_blocks
from eigenflow.maths.blocks import Array
from eigenflow.maths.imputation import Filler
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.settings.keys import NO_GROUPS, Read, Settings
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Table, check_range


def join_files(
    files: list[ParsedFile], settings: Settings, store: Store, expected: list[str]
) -> ParsedTable:
    """The files as one table. A pivot has the `expected` columns in any case."""
    named = [*(settings.columns or []), *settings.exclude]
    expressions = [Expression(settings.where, "where")] if settings.where else []
    expressions += [Expression(text, "derive") for text in settings.derive.values()]
    named += [name for e in expressions for name in e.columns if name not in settings.derive]
    parsed = ParsedTable(files, named)
    if not settings.pivot:
        return parsed
    wide = pivot(parsed, settings, store.within("pivot"), expected)
    pivoted = ParsedTable([wide], named)
    pivoted.notes, pivoted.checksums = parsed.notes + wide.notes, parsed.checksums
    return pivoted


def _check_size(plan: Preparation, tally: Tally, least: int) -> None:
    rows = sum(block.rows for block in tally.blocks)
    if rows < least:
        causes = {"filtered": "`where`", "incomplete": "`missing: drop_rows`"}
        lost = [
            f" {by} dropped {tally.rows[key]:,}." for key, by in causes.items() if tally.rows[key]
        ]
        raise EigenflowError(
            f"{plan.parsed.name} has {counted(rows, 'row')} to analyse, and needs at least "
            f"{least}.{''.join(lost)}"
        )
    limits.check_shape(rows, len(plan.columns))


def _table(plan: Preparation, tally: Tally) -> Table:
    target, classes = plan.settings.target, []
    if target:
        known = sum(block.rows for block in tally.blocks) - tally.label_gaps[target]
        classes = classes_of(target, tally.label_values[target], known, plan.settings.target_type)
    rows = sum(block.rows for block in tally.blocks)
    numbers = {
        name
        for name in plan.numeric_labels
        if not (
            classes
            if name == target
            else name == plan.settings.groups
            or looks_like_classes(tally.label_values[name], rows - tally.label_gaps[name])
        )
    }
    coarse = {n: p for file in plan.parsed.files for n, p in file.precisions.items()}
    return Table(
        columns=plan.columns,
        blocks=tally.blocks,
        id=plan.id,
        labels={name: "number" if name in numbers else "category" for name in plan.labels},
        target=target,
        classes=classes,
        bases=plan.bases,
        precisions={name: coarse[name] for name in plan.columns if name in coarse},
    )


def _recode_by_name(plan: Preparation) -> dict[str, Any]:
    """Ranges and a format's own labels are spelt out, since new rows may have neither."""
    general = {old: new for old, new in plan.settings.recode.items() if not isinstance(new, dict)}
    return general | plan.parsed.files[0].style.own


def _recipe(plan: Preparation, filler: Filler | None) -> Recipe:
    settings, read = plan.settings, plan.settings.read
    replayed = Settings(
        # New rows' layout is found afresh.
        read=Read(
            column_names=read.column_names,
            header=read.header,
            decimal=read.decimal,
            sheet=read.sheet,
        ),
        id=None if plan.numbered else plan.id,
        labels=plan.labels,
        transpose=settings.transpose,
        samples=settings.samples,
        recode=_recode_by_name(plan),
        pivot=settings.pivot,
        derive=settings.derive,
        transform=settings.transform,
        missing=settings.missing,
    )
    comma_usual = plan.parsed.files[0].shows_commas
    return Recipe(replayed, plan.columns, comma_usual, plan.bases, filler)


def build_table(plan: Preparation, store: Store, fitted: Recipe | None) -> Cleaned:
    """With the `fitted` recipe, these are new rows, and nothing is learnt from them."""
    name, settings = plan.parsed.name, plan.settings
    if not plan.columns:
        raise EigenflowError(
            f"{name} has no numeric column to analyse. Its text columns are "
            f"{listing(plan.having(ID, LABEL)) or 'none'}. Turn answers into numbers with "
            "`recode`, or correct the separator with `read: {separator: ...}`."
        )
    tally = write_blocks(plan, store)
    _check_size(plan, tally, least=1 if fitted else 2)
    table, moments, doubt = _table(plan, tally), tally.moments, None
    check_range(plan.columns, moments.mean, np.sqrt(moments.variance))
    if not fitted:
        _check_metadata(plan, table, tally)
        sample = suspects.suspect_sample(table)
        suspects.check_data(name, table, moments, sample, settings)
    if settings.missing == "error" and tally.gaps.any() and not (fitted and fitted.filler):
        gaps.refuse_gaps(name, table, tally.gaps)
    if fitted:
        filler = fitted.filler
    else:
        gaps.refuse_empty_columns(table, moments)
        filler = gaps.choose_filler(table, moments, settings.missing, settings.missing_rank)
    if filler and tally.gaps.any():
        table, moments = gaps.fill_table(table, filler, store)
        if settings.missing == "iterative" and not fitted:
            moments, doubt = gaps.with_doubt(table, moments, filler)
    account = account_of(plan, table, tally, moments, filler)
    if fitted:
        return Cleaned(table, moments, fitted, account)
    return _with_hints(
        Cleaned(table, moments, _recipe(plan, filler), account, doubt), sample, settings
    )


def _check_metadata(plan: Preparation, table: Table, tally: Tally) -> None:
    none_matches = tally.rows["unmatched"] == table.rows
    if plan.metadata and none_matches and "unmatched_metadata" not in plan.settings.accept:
        own_id = table.labels_of(table.blocks[0])[table.id][0]
        if plan.metadata.describes(table.columns):
            raise EigenflowError(
                f"{plan.metadata.file} describes the columns of {plan.parsed.name}, not its rows. "
                f"{TRANSPOSE_HINT}"
            )
        raise suspects.unmatched_metadata(
            plan.parsed.name, own_id, plan.metadata.file, str(plan.metadata.first_id)
        )


def _with_hints(cleaned: Cleaned, sample: Array, settings: Settings) -> Cleaned:
    table, moments = cleaned.table, cleaned.moments
    groups = settings.groups or hints.find_groups(table, moments)
    account = replace(
        cleaned.account,
        code_like=hints.code_columns(table, sample),
        weight_like=hints.weight_columns(table, moments),
        groups_were_found=groups != settings.groups,
    )
    table = replace(table, groups=None if groups == NO_GROUPS else groups)
    return replace(cleaned, table=table, account=account)


def preparation(
    parsed: ParsedTable, settings: Settings, metadata: ParsedTable | None, fitted: Recipe | None
) -> Preparation:
    if settings.pivot:
        settings = replace(settings, id=settings.pivot.index)
    if not fitted:
        settings = with_names(settings, parsed, metadata)
    return Preparation(parsed, settings, metadata, fitted)


def clean(
    files: list[ParsedFile], metadata: list[ParsedFile], settings: Settings, store: Store
) -> Cleaned:
    if settings.samples and not settings.transpose:
        raise EigenflowError("`samples` names columns that become rows, so it needs `transpose`.")
    chosen = [entry for entry, own in settings.recode.items() if isinstance(own, dict)]
    require_columns(expanded(chosen, files[0].columns), files[0].columns, "recode")
    parsed = join_files(files, settings, store, expected=[])
    labels = ParsedTable(metadata, []) if metadata else None
    if labels:
        parsed.notes += labels.notes
        parsed.checksums += labels.checksums
    return build_table(preparation(parsed, settings, labels, None), store, None)
