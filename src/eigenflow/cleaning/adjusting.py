"""`adjust_for`: taking a batch or a covariate out of every column, by least squares."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, listing
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.moments import Moments, column_moments, merged
from eigenflow.tables.stores import Store, numbers_of
from eigenflow.tables.table import Block, Table

if TYPE_CHECKING:
    import polars as pl

GAP = "(missing)"


@dataclass(frozen=True)
class Adjustment:
    """The fitted effects of some labels. A term is a numeric label, or one value of a label."""

    labels: list[str]  # each term's
    values: list[str | None]  # None for the number itself
    centres: Array  # the terms' means
    effects: Array  # terms x columns
    freedom: int  # the degrees that it takes


def _as_text(column: pl.Series) -> pl.Series:
    """One spelling for 2 and 2.0."""
    return column.cast(str).str.strip_suffix(".0").fill_null(GAP)


def _terms(table: Table, block: Block, labels: list[str], values: list[str | None]) -> Array:
    """The block's rows by the terms. A value that no term stands for leaves its label's at NaN."""
    terms, owners = np.empty((block.rows, len(labels))), np.array(labels)
    for name in dict.fromkeys(labels):
        column, own = table.label_of(block, name), np.flatnonzero(owners == name).tolist()
        text = _as_text(column)
        for j in own:
            is_number = values[j] is None
            terms[:, j] = column.cast(float, strict=False) if is_number else text == values[j]
        if None not in (values[j] for j in own):
            terms[np.ix_(~terms[:, own].any(axis=1), own)] = np.nan
    return terms


def _term_names(file: str, table: Table, names: list[str]) -> tuple[list[str], list[str | None]]:
    labels, values = list[str](), list[str | None]()
    for name in names:
        if name not in table.labels:
            raise EigenflowError(f"`adjust_for` names '{name}', which is no label of {file}.")
        column = table.label(name)
        own: list[str | None]
        if table.labels[name] == "number":
            own = [None, GAP] if column.has_nulls() else [None]
        else:
            own = [*sorted(_as_text(column.unique()).unique())]
        labels, values = labels + [name] * len(own), values + own
    if len(labels) > min(limits.ADJUSTED_TERMS, table.rows + len(names) - 3):
        raise EigenflowError(
            f"{file}: {listing(names)} have {len(labels):,} values, and adjusting {table.rows:,} "
            f"rows for so many is too much (the limit is {limits.ADJUSTED_TERMS:,}). Merge values."
        )
    return labels, values


def fit_adjustment(file: str, table: Table, moments: Moments, names: list[str]) -> Adjustment:
    """Regress every column on the labels."""
    if table.coding:
        raise EigenflowError(f"The categories of {file} cannot be adjusted. List them as `labels`.")
    if table.is_sparse:
        limits.check_cells(*table.shape, "A sparse table that `adjust_for` makes dense")
    labels, values = _term_names(file, table, names)
    own = merged(
        column_moments(_terms(table, b, labels, values), b.row_weights()) for b in table.blocks
    )
    units = np.sqrt(own.variance) + (own.variance == 0)

    def products(block: Block) -> Array:
        terms = np.nan_to_num(_terms(table, block, labels, values) - own.mean) / units
        weighted = terms.T * (1 if (weights := block.row_weights()) is None else weights)
        return np.hstack([weighted @ terms, weighted @ (block.values() - moments.mean)])

    total = np.asarray(sum(ordered_map(products, table.blocks)))
    effects, _, rank, _ = np.linalg.lstsq(total[:, : len(labels)], total[:, len(labels) :], 1e-10)
    return Adjustment(labels, values, own.mean, effects / units[:, None], int(rank))


def adjusted(table: Table, adjustment: Adjustment, store: Store) -> tuple[Table, dict[str, int]]:
    """The table less the labels' effects, and the row count of each value that has no effect.

    The columns keep their means. A row with an unknown value is left as it is for that label.
    """
    labels, values = adjustment.labels, adjustment.values

    def adjust(block: Block) -> tuple[Block, Counter[str]]:
        terms, unseen = _terms(table, block, labels, values), Counter[str]()
        effect = np.nan_to_num(terms - adjustment.centres) @ adjustment.effects
        for name in dict.fromkeys(labels):
            cells = _as_text(
                table.label_of(block, name).filter(np.isnan(terms[:, labels.index(name)]))
            )
            has_gaps = (name, GAP) in zip(labels, values, strict=True)
            unseen.update(f"{name}={cell}" for cell in cells if cell != GAP or not has_gaps)
        numbers, unfilled = (
            None
            if part is None
            else store.keep_numbers(f"adjusted-{block.first_row}-{n}", numbers_of(part) - effect)
            for n, part in enumerate([block.numbers, block.unfilled])
        )
        assert numbers is not None
        return replace(block, numbers=numbers, unfilled=unfilled), unseen

    blocks, counts = zip(*ordered_map(adjust, table.blocks), strict=True)
    return replace(table, blocks=list(blocks)), dict(sum(counts, Counter()).most_common())


def with_errors_of(table: Table, before: Moments, after: Moments) -> Table:
    """The adjusted table, knowing that a residual has the rounding error of what it was."""
    old, new = (np.hypot(m.mean, np.sqrt(m.variance)) for m in (before, after))
    shrunk = np.maximum(old / np.maximum(new, 1e-20 * old + 1e-300), 1)
    errors = np.maximum(table.precision, 1e-13) * shrunk  # the fit adds some of its own
    return replace(table, precisions=dict(zip(table.columns, errors.tolist(), strict=True)))
