"""The one pass that prepares every block, stores it, and counts what happened."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl

from eigenflow.base import limits, progress
from eigenflow.base.errors import EigenflowError
from eigenflow.cleaning.categories import Answers, local_codes, too_many_values, value_names
from eigenflow.cleaning.parsed import ParsedBlock
from eigenflow.cleaning.preparation import Preparation
from eigenflow.cleaning.rows import Rows, prepare_rows
from eigenflow.cleaning.weights import check_weights
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.moments import Moments, column_moments
from eigenflow.maths.normalization import BY_TOTAL
from eigenflow.maths.sparse import Matrix, is_sparse, row_sums
from eigenflow.reading.numbers import Style
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Block

NAMED_ROWS = 20


@dataclass
class Tally:
    """The counts and moments that are gathered while blocks are cleaned."""

    moments: Moments  # of the analysed columns
    others: Moments  # of the excluded numbers
    numeric_labels: Moments
    gaps: Array  # per analysed column, before any row is dropped for them
    rows: Counter[str]  # "filtered", "unmatched" and "incomplete"
    label_gaps: Counter[str]
    incomplete_ids: list[str]
    label_values: dict[str, set[Any]]  # of the target and numeric labels, until they are too many
    answers: list[Answers]  # for each block, if there are categories
    blocks: list[Block] = field(default_factory=list)

    def add(self, other: Tally) -> None:
        self.moments = self.moments.merge(other.moments)
        self.others = self.others.merge(other.others)
        self.numeric_labels = self.numeric_labels.merge(other.numeric_labels)
        self.gaps = self.gaps + other.gaps
        self.rows += other.rows
        self.answers += other.answers
        self.label_gaps += other.label_gaps
        self.incomplete_ids = (self.incomplete_ids + other.incomplete_ids)[:NAMED_ROWS]
        for name, values in self.label_values.items():
            if len(values) <= limits.TARGET_CLASSES:
                values |= other.label_values[name]


def _answers(plan: Preparation, store: Store, parsed: ParsedBlock, rows: Rows) -> Answers:
    values: list[tuple[str, str]] = []
    codes = np.empty((len(rows.positions), len(plan.categories)), np.int32, order="F")
    for j, (name, column) in enumerate(rows.categories.items()):
        cells, own = local_codes(column)
        if len(cells) > 10 * limits.CATEGORY_VALUES and not plan.is_for_new_rows:
            raise too_many_values(plan.parsed.name, name)
        style, gaps = Style(), plan.gap_words(name)
        if name in parsed.file.textual:  # else its numbers were recoded as they were stored
            style = Style(parsed.file.style.decimal, plan.recode_of(name))
        codes[:, j] = own.astype(np.int32) + len(values)
        values += [(name, value) for value in value_names(cells, style, gaps)]
    fitted = codes if rows.weights is None else codes[rows.weights > 0]
    counts = (np.bincount(part.ravel("K"), minlength=len(values)) for part in (codes, fitted))
    return Answers(store.keep_numbers(f"codes-{parsed.first_row}", codes), values, *counts)


def _drops_zero_totals(plan: Preparation) -> bool:
    settings = plan.settings
    return settings.missing == "drop_rows" and (
        settings.normalize in BY_TOTAL or settings.correspondence
    )


def drops_blank_rows(plan: Preparation) -> bool:
    """Whether rows without any value are left out. Filled, they would pass for average ones."""
    is_filled = plan.settings.missing in ("auto", "mean", "iterative")
    return is_filled and not (plan.is_for_new_rows or plan.categories)


def _gaps_in(plan: Preparation, numbers: Matrix) -> tuple[Array, Array]:
    """Each column's number of gaps, and which rows the settings leave out for theirs."""
    gaps, unwanted = np.zeros(numbers.shape[1], int), np.zeros(numbers.shape[0], bool)
    if not is_sparse(numbers):
        is_gap = np.isnan(numbers)
        if plan.settings.missing == "drop_rows":
            unwanted = np.asarray(is_gap.any(axis=1))
        elif drops_blank_rows(plan):
            unwanted = np.asarray(is_gap.all(axis=1))
            is_gap[unwanted] = False
        gaps = is_gap.sum(axis=0)
    elif np.isnan(numbers.data).any():
        raise EigenflowError(f"{plan.parsed.name} is sparse, so no analysed column may have gaps.")
    if _drops_zero_totals(plan):
        unwanted |= row_sums(abs(numbers)) == 0
    return gaps, unwanted


def _prepared(plan: Preparation, store: Store, parsed: ParsedBlock) -> tuple[Block, Tally]:
    rows, file, key = prepare_rows(plan, parsed), parsed.file, str(parsed.first_row)
    filtered, dropped = parsed.rows - len(rows.positions), rows.labels[plan.id][:0]
    missing = plan.settings.missing
    has_gaps = np.any(file.moments.counts < file.rows)
    may_be_blank = drops_blank_rows(plan) and np.all(file.moments.counts < file.rows)
    is_changed = may_be_blank or (has_gaps and missing in ("drop_rows", "zero"))
    if rows.numbers is None and (is_changed or _drops_zero_totals(plan)):
        rows.numbers = parsed.stored.matrix()
    if rows.numbers is None:  # untouched: parsing stored it, and measured its whole file
        numbers, moments = parsed.stored.numbers, file.moments
        gaps = file.rows - file.moments.counts
        if parsed.stored.first_row:
            moments, gaps = column_moments(np.empty((0, len(gaps)))), np.zeros_like(gaps)
    else:
        gaps, incomplete = _gaps_in(plan, rows.numbers)
        if incomplete.any():
            dropped, rows = rows.labels[plan.id].filter(incomplete), rows.only(~incomplete)
        elif missing == "zero" and gaps.any():
            zeros = [-float(plan.bases.get(name, 0)) + 0 for name in plan.columns]
            values = np.asarray(rows.numbers)
            rows.numbers = np.where(np.isnan(values), zeros, values)
        numbers, moments = store.keep_numbers(key, rows.numbers), column_moments(rows.numbers)
    weights = None
    if rows.weights is not None:
        check_weights(parsed, str(plan.settings.weights), rows.weights, rows.positions)
        weights = store.keep_numbers(f"weights-{key}", rows.weights[:, None])
    block = Block(
        rows=len(rows.positions),
        first_row=0,
        numbers=numbers,
        labels=store.keep_columns(key, rows.labels.values()),
        file=parsed.file_number,
        weights=weights,
        # Only a caller's own frame is ever matched with its rows again.
        positions=None if store.folder else (parsed.first_row + rows.positions)[:, None],
    )
    typed = filter(None, [*plan.numeric_labels, plan.settings.target])
    fitted = rows.labels
    if rows.weights is not None:
        fitted = {name: column.filter(rows.weights > 0) for name, column in fitted.items()}
    tally = Tally(
        moments=moments,
        others=column_moments(rows.others),
        numeric_labels=column_moments(rows.numeric_labels),
        gaps=gaps,
        rows=Counter(
            filtered=filtered, unmatched=int(rows.unmatched.sum()), incomplete=len(dropped)
        ),
        label_gaps=Counter({name: column.null_count() for name, column in rows.labels.items()}),
        incomplete_ids=dropped.head(NAMED_ROWS).cast(pl.String).to_list(),
        label_values={
            name: set(fitted[name].drop_nulls().unique().head(limits.TARGET_CLASSES + 1))
            for name in typed
        },
        answers=[_answers(plan, store, parsed, rows)] if plan.categories and block.rows else [],
    )
    return block, tally


def write_blocks(plan: Preparation, store: Store) -> Tally:
    """Prepare and store every block, and return the tally of them all."""
    parsed = plan.parsed.blocks
    prepared = ordered_map(lambda block: _prepared(plan, store, block), parsed)
    total, first_row = None, 0
    for block, tally in progress.track(prepared, len(parsed), "cleaning"):
        if total is None:
            total = tally
        else:
            total.add(tally)
        if block.rows:
            total.blocks.append(replace(block, first_row=first_row))
            first_row += block.rows
    assert total is not None
    return total
