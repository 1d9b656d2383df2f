"""Refusing or filling missing values."""

from dataclasses import replace
from typing import Any

import numpy as np

from eigenflow import progress, storage
from eigenflow.errors import EigenflowError, counted, listing
from eigenflow.maths.blocks import Array, ordered_map, sample_positions
from eigenflow.maths.imputation import Filler, fit_filler, rows_to_fit
from eigenflow.maths.moments import Moments, column_moments, merged
from eigenflow.maths.scaling import Scaling
from eigenflow.table import Block, Table

FILLING = ("mean", "iterative")


def gap_counts(columns: list[str], gaps: Array) -> str:
    return listing([f"{columns[j]} ({gaps[j]:,})" for j in np.flatnonzero(gaps)], 12)


def refuse_gaps(file: str, table: Table, gaps: Array, fitted: bool) -> None:
    incomplete = ((b, np.isnan(table.numbers(b)).any(axis=1)) for b in table.blocks)
    first = next(
        table.read_labels(b)[int(rows.argmax()), 0] for b, rows in incomplete if rows.any()
    )
    remedy = (
        "The model was fitted with `missing: error`. Complete the rows, or fit it again with one of"
        if fitted
        else "Add one of these lines to the data set (on the command line, --missing):"
    )
    raise EigenflowError(
        f"{file} has {counted(int(gaps.sum()), 'missing value')}: "
        f"{gap_counts(table.columns, gaps)}. "
        f"The first is in {table.id} {first}.\n"
        f"{remedy}\n"
        "    missing: iterative   # predict each gap from the rest of its row\n"
        "    missing: mean        # use the column's mean\n"
        "    missing: drop_rows   # leave out incomplete rows"
    )


def choose_filler(table: Table, moments: Moments, settings: dict[str, Any]) -> Filler | None:
    """Fitted even to a table without gaps, since new rows may have some."""
    if settings["missing"] not in FILLING:
        return None
    if empty := [table.columns[j] for j in np.flatnonzero(moments.counts == 0)]:
        raise EigenflowError(f"There is no value to fill from in {listing(empty)}. Use `exclude`.")
    if settings["missing"] == "mean":
        return Filler.of_means(moments)
    sample = table.take(sample_positions(table.rows, rows_to_fit(len(table.columns))))
    varies = Scaling.of(moments, table.precision, True).varies
    return fit_filler(sample, moments, varies, settings["missing_rank"])


def fill_table(table: Table, filler: Filler) -> tuple[Table, Moments]:
    def fill(block: Block) -> tuple[Block, Moments]:
        numbers = table.numbers(block)
        filled = filler.fill(numbers)
        if filled is not numbers:
            block = replace(block, numbers=f"filled-{block.first_row}.npy", unfilled=block.numbers)
            storage.save_numbers(table.folder / block.numbers, filled)
        return block, column_moments(filled)

    filled = progress.track(ordered_map(fill, table.blocks), len(table.blocks), "filling gaps")
    blocks, moments = zip(*filled, strict=True)
    return replace(table, blocks=list(blocks)), merged(moments)
