"""Cleaning from start to finish, for the table to fit and for new rows alike."""

from dataclasses import replace
from typing import Any

import numpy as np

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, Problems, counted, listing, require_columns
from eigenflow.base.patterns import expanded
from eigenflow.cleaning import gaps, hints, suspects
from eigenflow.cleaning.account import account_of
from eigenflow.cleaning.adjusting import adjusted, fit_adjustment, with_errors_of
from eigenflow.cleaning.categories import fit_coding, refuse_unmatched, with_indicators
from eigenflow.cleaning.differences import differenced
from eigenflow.cleaning.expressions import Expression
from eigenflow.cleaning.parsed import ParsedTable, with_booleans_as_numbers
from eigenflow.cleaning.pivot import pivot
from eigenflow.cleaning.preparation import Preparation
from eigenflow.cleaning.repeats import in_content_order
from eigenflow.cleaning.rescaling import Rescaling, as_profiles, median_total, most_variable
from eigenflow.cleaning.results import ANALYSED, CATEGORY, COUNTER, ID, LABEL, Cleaned, Recipe
from eigenflow.cleaning.roles import TRANSPOSE_HINT, with_names
from eigenflow.cleaning.targets import classes_of, looks_like_classes
from eigenflow.cleaning.time import order_for_changes, with_time
from eigenflow.cleaning.weights import with_relative_weights
from eigenflow.cleaning.writing import Tally, write_blocks
from eigenflow.maths.imputation import Filler
from eigenflow.maths.moments import Moments
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.settings.keys import ALL_CATEGORIES, NONE, Read, Settings
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Table, check_range


def join_files(
    files: list[ParsedFile], settings: Settings, store: Store, expected: list[str]
) -> ParsedTable:
    """The files as one table. A pivot has the `expected` columns in any case."""
    named = [*(settings.columns or []), *settings.exclude, *settings.categories]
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
        causes = {"filtered": "`where`", "incomplete": f"`missing: {plan.settings.missing}`"}
        lost = [
            f" {by} dropped {tally.rows[key]:,}." for key, by in causes.items() if tally.rows[key]
        ]
        raise EigenflowError(
            f"{plan.parsed.name} has {counted(rows, 'row')} to analyse, and needs at least "
            f"{least}.{''.join(lost)}"
        )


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
    """The `recode` setting with each column under its own name.

    Ranges and a format's own labels are spelt out, since new rows may have neither.
    """
    general, own = plan.settings.general_recode, plan.parsed.files[0].style.own
    return general | own | {name: plan.recode_of(name) for name in plan.categories if name in own}


def _recipe(plan: Preparation, table: Table, filler: Filler | None, total: float | None) -> Recipe:
    settings, read = plan.settings, plan.settings.read
    replayed = Settings(
        # New rows' layout is found afresh.
        read=Read(
            column_names=read.column_names,
            header=read.header,
            decimal=read.decimal,
            sheet=read.sheet,
            layer=read.layer,
            feature_type=read.feature_type,
        ),
        id=None if plan.numbered else plan.id,
        labels=plan.labels,
        transpose=settings.transpose,
        samples=settings.samples,
        recode=_recode_by_name(plan),
        pivot=settings.pivot,
        derive=settings.derive,
        categories=plan.categories,
        normalize=settings.normalize,
        transform=settings.transform,
        missing=settings.missing,
        adjust_for=settings.adjust_for,
        correspondence=settings.correspondence,
    )
    if settings.difference:
        replayed = replace(replayed, difference=True, time=settings.time, groups=settings.groups)
    comma_usual = plan.parsed.files[0].shows_commas
    inputs = plan.having(ANALYSED, CATEGORY) if settings.normalize else table.variables
    return Recipe(
        replayed,
        table.columns,
        comma_usual,
        table.bases,
        filler,
        inputs,
        total,
        table.coding,
        len(plan.parsed.columns),
    )


def _check_columns(plan: Preparation) -> None:
    name, settings = plan.parsed.name, plan.settings
    if not plan.columns and not plan.categories:
        raise EigenflowError(
            f"{name} has no numeric column to analyse, and no category. Its text columns are "
            f"{listing(plan.having(ID, LABEL)) or 'none'}. Turn answers into numbers with "
            "`recode`, or correct the separator with `read: {separator: ...}`."
        )
    if settings.correspondence and plan.categories:
        raise EigenflowError(f"`correspondence` needs a table of counts, and {name} has only text.")
    for key, least in (
        ("correspondence", 2),
        ("normalize", 2),
        ("transform", 1),
        ("top_columns", 1),
    ):
        if getattr(settings, key) and len(plan.columns) < least:
            raise EigenflowError(
                f"`{key}` acts on numeric columns, not on categories, and needs at least {least}. "
                f"{name} has {len(plan.columns)}. Leave `{key}` out."
            )


def _rescaled(
    plan: Preparation, table: Table, store: Store, fitted: Recipe | None
) -> tuple[Table, float | None, Moments | None]:
    """The table after `normalize`, `transform` and `top_columns`.

    Also returns the rows' common total and, if some columns were left out, the moments of all.
    """
    settings, columns, moments = plan.settings, table.columns, None
    total = (
        fitted.total if fitted else median_total(table) if settings.normalize == "total" else None
    )
    rescaling = Rescaling(plan.parsed.name, table, settings, total)
    if fitted:
        present = set(columns)
        columns = [name for name in fitted.columns if name in present]
    elif settings.top_columns and settings.top_columns < len(columns):
        moments = rescaling.moments()
        columns = most_variable(columns, moments, settings.top_columns)
    if settings.normalize or settings.transform or columns != table.columns:
        table = rescaling.stored(columns, store)
    return table, total, moments


def _changes(plan: Preparation, table: Table, tally: Tally, store: Store) -> Table:
    """The table of changes. The plan and the tally follow suit."""
    name = plan.parsed.name
    if plan.categories:
        raise EigenflowError(
            f"The categories of {name} ({listing(plan.categories)}) have no change to take. List "
            "them under `labels`, or leave out `difference`."
        )
    time, series, timeline = order_for_changes(name, table, plan.settings)
    plan.settings = replace(plan.settings, time=time, groups=series or plan.settings.groups)
    changes = differenced(name, table, timeline, store)
    if plan.settings.missing != "zero":  # a gap spoils two changes
        counts = sum(np.isnan(block.values()).sum(axis=0) for block in changes.blocks)
        tally.gaps = np.zeros_like(tally.gaps)
        tally.gaps[np.isin(plan.columns, changes.columns)] = counts
    tally.rows["first"] = table.rows - changes.rows
    return changes


def _coded(
    plan: Preparation, table: Table, tally: Tally, store: Store, fitted: Recipe | None
) -> tuple[Table, dict[str, int]]:
    if not plan.categories:
        return table, {}
    if table.columns and table.is_sparse:
        limits.check_cells(*table.shape, "A sparse table with categories")
    analysed = {*table.columns, *plan.categories}
    variables = [name for name in plan.roles if name in analysed]
    labels = {name: _value_labels(plan, name) for name in plan.categories}
    labels = {name: own for name, own in labels.items() if own}
    if not fitted:
        coding = replace(fit_coding(plan.parsed.name, variables, tally.answers), labels=labels)
        return with_indicators(table, tally.answers, coding, labels, store)
    assert fitted.coding
    table, unseen = with_indicators(table, tally.answers, fitted.coding, labels, store)
    refuse_unmatched(plan.parsed.name, table, unseen)
    return table, unseen


def _value_labels(plan: Preparation, name: str) -> dict[str, str]:
    """The labels that a file's format gives to a column's codes."""
    own, recoded = plan.parsed.files[0].style.own.get(name, {}), plan.recode_of(name)
    return {f"{c:.15g}": word for word, c in own.items() if c is not None and word not in recoded}


def _checked_rows(plan: Preparation, store: Store) -> tuple[Table, Tally]:
    """The rows to fit, without any mostly empty columns. One error tells of all that is wrong."""
    name, problems = plan.parsed.name, Problems()
    with problems.noted():
        plan.parsed.require_numbers(plan.columns)
    has_text = bool(problems.messages)  # which is stored as gaps
    with problems.noted():
        table, tally = _rows(plan, store, least=2)
        with problems.noted():
            _check_metadata(plan, table, tally)
        suspects.check_data(plan, table, tally.moments, problems)
        if tally.gaps.any() and plan.settings.missing == "error" and not has_text:
            raise gaps.refusal(name, table, tally.gaps)
        is_auto = tally.gaps.any() and plan.settings.missing == "auto" and not has_text
        if is_auto and (empty := gaps.mostly_empty(name, table, tally.gaps)):
            plan.leave_out(empty)
            table, tally = _rows(plan, store.within("fuller"), least=2)
    problems.raise_any()
    if plan.settings.missing == "auto":  # from here on, and for new rows, it is one of these
        method = "iterative" if tally.gaps.any() else "error"
        plan.settings = replace(plan.settings, missing=method)
    return table, tally


def _rows(plan: Preparation, store: Store, least: int) -> tuple[Table, Tally]:
    _check_columns(plan)
    tally = write_blocks(plan, store)
    _check_size(plan, tally, least)
    if not plan.parsed.has_strays(plan.columns):  # an infinity has an error of its own
        check_range(plan.columns, tally.moments.mean, np.sqrt(tally.moments.variance))
    return _table(plan, tally), tally


def _new_rows(plan: Preparation, store: Store, fitted: Recipe) -> tuple[Table, Tally]:
    plan.parsed.require_numbers(plan.columns)
    table, tally = _rows(plan, store, least=1)
    if plan.settings.missing == "error" and tally.gaps.any() and not fitted.filler:
        raise gaps.refusal(plan.parsed.name, table, tally.gaps)
    return table, tally


def build_table(plan: Preparation, store: Store, fitted: Recipe | None) -> Cleaned:
    """Clean the rows as planned, and return the table with its recipe and account.

    With the `fitted` recipe, these are new rows, and nothing is learnt from them.
    """
    with np.errstate(invalid="ignore"):  # of infinities, which are refused
        raw, tally = _new_rows(plan, store, fitted) if fitted else _checked_rows(plan, store)
    name, settings, fill_covariance = plan.parsed.name, plan.settings, None
    table, total, ranked = _rescaled(plan, with_relative_weights(name, raw, store), store, fitted)
    margins = fitted.margins if fitted else None
    if settings.correspondence:
        table, margins = as_profiles(name, table, settings, margins, store)
    if settings.difference:
        table = _changes(plan, table, tally, store)
    table, unseen = _coded(plan, table, tally, store, fitted)
    adjustment = fitted.adjustment if fitted else None
    # A fit without gaps fills new rows' from its components, which are those of adjusted rows.
    if is_adjusted_first := adjustment and settings.missing == "error":
        table, unseen = adjusted(table, adjustment, store)
    limits.check_width(len(table.columns))
    moments = tally.moments if table is raw else gaps.measure_columns(table)
    if fitted:
        filler = fitted.filler
    else:
        table, duplicates = in_content_order(table)
        gaps.refuse_empty_columns(table, moments)
        filler = gaps.choose_filler(table, moments, settings.missing, settings.missing_rank)
    if filler and tally.gaps.any():
        table, moments = gaps.fill_table(table, filler, store)
        if settings.missing == "iterative" and not fitted:
            moments, fill_covariance = gaps.with_fill_covariance(table, moments, filler)
    if settings.adjust_for and not is_adjusted_first:
        adjustment = adjustment or fit_adjustment(name, table, moments, settings.adjust_for)
        table, unseen = adjusted(table, adjustment, store)
        before, moments = moments, gaps.measure_columns(table)
        table = with_errors_of(table, before, moments)
        if fill_covariance:
            moments = replace(moments, products=moments.products + fill_covariance.by_column)
    account = account_of(plan, table, tally, moments, filler, ranked, unseen)
    if fitted:
        return Cleaned(table, moments, fitted, account)
    account = replace(
        account,
        duplicate_rows=duplicates,
        code_like=hints.code_columns(raw),
        labelled=hints.labelled_columns(raw, plan.parsed.files[0]),
        weight_like=[] if settings.weights else hints.weight_columns(raw, tally.moments),
    )
    recipe = replace(_recipe(plan, table, filler, total), adjustment=adjustment, margins=margins)
    cleaned = Cleaned(table, moments, recipe, account, fill_covariance)
    cleaned = _with_groups(cleaned, plan.settings)
    table, recipe = with_time(cleaned.table, plan.settings, plan.having(COUNTER)), cleaned.recipe
    if table.time in (table.id, *table.labels):  # new rows are charted along it
        recipe = replace(recipe, settings=replace(recipe.settings, time=table.time))
    return replace(cleaned, table=table, recipe=recipe)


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


def _with_groups(cleaned: Cleaned, settings: Settings) -> Cleaned:
    table = cleaned.table
    groups = settings.groups or hints.find_groups(table, cleaned.moments)
    account = replace(cleaned.account, groups_were_found=groups != settings.groups)
    table = replace(table, groups=None if groups == NONE else groups)
    return replace(cleaned, table=table, account=account)


def preparation(
    parsed: ParsedTable, settings: Settings, metadata: ParsedTable | None, fitted: Recipe | None
) -> Preparation:
    """The plan for cleaning a table: each column's role and type."""
    if settings.pivot:
        settings = replace(settings, id=settings.pivot.index)
    if not fitted:
        settings = with_names(settings, parsed, metadata)
    return Preparation(parsed, settings, metadata, fitted)


def _check_not_logged(files: list[ParsedFile], settings: Settings) -> None:
    for file in files:
        if file.logged and settings.transform:
            raise EigenflowError(
                f"{file.name} holds log1p values already, and `transform: {settings.transform}` "
                f"would take a second logarithm. Leave out `transform` and `normalize`, or "
                f"{file.logged}."
            )


def clean(
    files: list[ParsedFile], metadata: list[ParsedFile], settings: Settings, store: Store
) -> Cleaned:
    """Turn parsed files and their metadata into one clean table to fit."""
    chosen = list(settings.own_recodes)
    require_columns(expanded(chosen, files[0].columns), files[0].columns, "recode")
    named = expanded(settings.columns or [], files[0].columns, settings.named_labels)
    if settings.categories != ALL_CATEGORIES:
        spared = {settings.target, *expanded(settings.categories, files[0].columns)}
        files = [with_booleans_as_numbers(f, [n for n in named if n not in spared]) for f in files]
    _check_not_logged(files, settings)
    parsed = join_files(files, settings, store, expected=[])
    labels = ParsedTable(metadata, []) if metadata else None
    if labels:
        parsed.notes += labels.notes
        parsed.checksums += labels.checksums
    return build_table(preparation(parsed, settings, labels, None), store, None)
