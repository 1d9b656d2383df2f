"""Refusing or filling missing values."""

from dataclasses import replace
from functools import reduce

import numpy as np

from eigenflow.base import progress
from eigenflow.base.errors import EigenflowError, counted, listing
from eigenflow.cleaning.results import Cleaned
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.imputation import FillCovariance, Filler, fit_filler
from eigenflow.maths.moments import Moments, column_moments, merged
from eigenflow.maths.sampling import sample_positions, sample_size
from eigenflow.maths.scaling import Scaling
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Block, Table

FEWEST_TICKS = 5  # with fewer, a column is merely empty
MOST_FILLED = 0.2  # of the cells, by `missing: auto`


def gap_counts(columns: list[str], gaps: Array) -> str:
    """The columns that have gaps, each with its count, as text for a message."""
    return listing([f"{columns[j]} ({gaps[j]:,})" for j in np.flatnonzero(gaps)], 12)


def refusal(file: str, table: Table, gaps: Array, reason: str = "") -> EigenflowError:
    """The error that says where values are missing and how to treat them."""
    incomplete = ((b, np.isnan(b.values()).any(axis=1)) for b in table.blocks)
    first = next(table.id_of(b, int(rows.argmax())) for b, rows in incomplete if rows.any())
    return EigenflowError(
        f"{file} has {counted(int(gaps.sum()), 'missing value')}: "
        f"{gap_counts(table.columns, gaps)}. The first is in {first}.{reason}\n"
        "Add one of these lines to the data set (on the command line, --missing):\n"
        "    missing: iterative   # predict each gap from the rest of its row\n"
        "    missing: zero        # a blank means none\n"
        "    missing: mean        # use the column's mean\n"
        "    missing: drop_rows   # leave out incomplete rows"
    )


def _may_be_zero(column: Array) -> bool:
    """Whether a column's blanks may stand for 0: it holds ticks, or counts without zeros."""
    values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
    if counts.sum() < min(FEWEST_TICKS, len(column) / 2) or values[0] != 1 or np.any(values % 1):
        return False
    # Counts that fall from 1 on would have at least as many zeros. Two values are a code.
    falls = len(values) > 2 and np.isnan(column).sum() >= counts[0] >= max(
        counts.max(), counts.sum() / 10
    )
    return bool(len(values) == 1 or (falls and values[-1] > len(values)))


def mostly_empty(file: str, table: Table, gaps: Array) -> list[str]:
    """The columns that `missing: auto` leaves out. It stops where filling the rest is not safe."""
    incomplete, is_left_out = np.flatnonzero(gaps), gaps > table.rows / 2
    sample = table.take(sample_positions(table.rows, sample_size(len(incomplete))), incomplete)
    if ticks := [j for j, own in zip(incomplete, sample.T, strict=True) if _may_be_zero(own)]:
        names = listing([table.columns[j] for j in ticks], 4)
        raise refusal(file, table, gaps, f" In {names}, a blank may mean 0.")
    if is_left_out.mean() > 0.5:
        raise refusal(file, table, gaps, " Most columns are over half empty.")
    if (share := gaps[~is_left_out].mean() / table.rows) > MOST_FILLED:
        reason = f" That is {share:.0%} of the usable columns' cells: too many to fill unasked."
        raise refusal(file, table, gaps, reason)
    return [table.columns[j] for j in np.flatnonzero(is_left_out)]


def refuse_empty_columns(table: Table, moments: Moments) -> None:
    if empty := [table.columns[j] for j in np.flatnonzero(moments.counts == 0)]:
        raise EigenflowError(f"There is no value to fill from in {listing(empty)}. Use `exclude`.")


def choose_filler(table: Table, moments: Moments, method: str, rank: int | None) -> Filler | None:
    """The imputer for this `missing` method, or None if the method fills nothing.

    It is fitted even to a table without gaps, since new rows may have some.
    """
    if method == "mean" or (method == "iterative" and table.is_sparse):  # which has no gaps
        return Filler.of_means(moments)
    if method != "iterative":
        return None
    size = sample_size(len(table.columns), cost=8, fewest=500)
    rows, weights = table.sample(size), table.weights()
    varies = Scaling.of(moments, table.precision, True).varies
    if table.coding:  # a category's last indicator would only teach it that they add up to 1
        varies = varies & np.isin(np.arange(len(varies)), table.coding.free_columns)
    return fit_filler(
        table.take(rows), None if weights is None else weights[rows], moments, varies, rank
    )


def fill_table(table: Table, filler: Filler, store: Store) -> tuple[Table, Moments]:
    """The table with its gaps imputed, and its column moments after that."""

    def fill(block: Block) -> tuple[Block, Moments]:
        numbers = block.values()
        filled = filler.fill(numbers)
        if filled is not numbers:
            stored = store.keep_numbers(f"filled-{block.first_row}", filled)
            block = replace(block, numbers=stored, unfilled=block.numbers)
        return block, column_moments(filled, block.row_weights())

    filled = progress.track(ordered_map(fill, table.blocks), len(table.blocks), "filling gaps")
    blocks, moments = zip(*filled, strict=True)
    return replace(table, blocks=list(blocks)), merged(moments)


def with_fill_covariance(
    table: Table, moments: Moments, filler: Filler
) -> tuple[Moments, FillCovariance]:
    """A filled table's column moments, with the spread that its guesses lack."""
    varies, is_wide = Scaling.of(moments, table.precision, True).varies, table.is_wide

    def covariance_of(block: Block) -> FillCovariance:
        return filler.covariance(block.values(), block.row_weights(), varies, is_wide)

    fill_covariance = reduce(
        FillCovariance.merge, ordered_map(covariance_of, table.unfilled().blocks)
    )
    return replace(moments, products=moments.products + fill_covariance.by_column), fill_covariance


def measure_columns(table: Table) -> Moments:
    return merged(ordered_map(lambda b: column_moments(b.matrix(), b.row_weights()), table.blocks))


def measure_filled(cleaned: Cleaned) -> Cleaned:
    """The cleaned table with its moments taken again, after its weights have changed."""
    table, filler = cleaned.table, cleaned.recipe.filler
    moments = measure_columns(table)
    if not (cleaned.fill_covariance and filler):
        return replace(cleaned, moments=moments)
    moments, fill_covariance = with_fill_covariance(table, moments, filler)
    return replace(cleaned, moments=moments, fill_covariance=fill_covariance)
