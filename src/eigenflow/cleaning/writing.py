"""The one pass that prepares every block, stores it, and counts what happened."""

import os
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenflow import limits, progress, storage
from eigenflow.cleaning.parsed import Piece
from eigenflow.cleaning.preparation import Preparation
from eigenflow.cleaning.rows import prepare_rows
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.moments import Moments, column_moments
from eigenflow.table import Block

NAMED_ROWS = 20


@dataclass
class Tally:
    moments: Moments  # of the analysed columns
    others: Moments  # of the excluded numbers, then the numeric labels
    gaps: Array  # per analysed column, before any row is dropped for them
    rows: Counter[str]  # "filtered", "unmatched" and "incomplete"
    label_gaps: Counter[str]
    incomplete_ids: list[str]
    target_values: set[Any]  # until there are too many to be classes
    blocks: list[Block] = field(default_factory=list)

    def add(self, other: "Tally") -> None:
        self.moments = self.moments.merge(other.moments)
        self.others = self.others.merge(other.others)
        self.gaps = self.gaps + other.gaps
        self.rows += other.rows
        self.label_gaps += other.label_gaps
        self.incomplete_ids = (self.incomplete_ids + other.incomplete_ids)[:NAMED_ROWS]
        if len(self.target_values) <= limits.TARGET_CLASSES:
            self.target_values |= other.target_values


def write_blocks(
    plan: Preparation, folder: Path, target: str | None, drop_incomplete: bool
) -> Tally:
    width, parsed = len(plan.columns), plan.parsed
    measured = {part.folder: part.moments() for part in parsed.parts}
    nothing = column_moments(np.empty((0, width)))

    def store(piece: Piece) -> tuple[Piece, str, int, Tally]:
        rows = prepare_rows(plan, piece)
        numbers = rows.numbers
        labels = rows.labels
        others = rows.others
        known = measured[piece.part.folder]
        may_drop = drop_incomplete and bool(np.any(known.counts < piece.part.rows))
        if numbers is None and may_drop:
            numbers = storage.load_numbers(piece.numbers_path)
        dropped = labels[:0]
        if numbers is None:  # untouched: `parse` stored it, and measured its whole file
            path = os.path.relpath(piece.numbers_path, folder)
            moments = known if piece.first_in_file == 0 else nothing
            gaps = piece.part.rows - known.counts if piece.first_in_file == 0 else nothing.counts
        else:
            path, is_gap = f"{piece.first_row}.npy", np.isnan(numbers)
            gaps, complete = is_gap.sum(axis=0), np.asarray(~is_gap.any(axis=1))
            if drop_incomplete and not complete.all():
                dropped = labels.filter(~complete)
                numbers = numbers[complete]
                labels = labels.filter(complete)
                others = others[complete]
            moments = column_moments(numbers)
            storage.save_numbers(folder / path, numbers)
        labels.write_ipc(folder / f"{piece.first_row}.arrow")
        values: Any = (
            labels[target].drop_nulls().unique().head(limits.TARGET_CLASSES + 1) if target else []
        )
        tally = Tally(
            moments=moments,
            others=column_moments(others),
            gaps=gaps,
            rows=Counter(filtered=rows.filtered, unmatched=rows.unmatched, incomplete=len(dropped)),
            label_gaps=Counter({column.name: column.null_count() for column in labels}),
            incomplete_ids=dropped[plan.id].head(NAMED_ROWS).cast(pl.String).to_list(),
            target_values=set(values),
        )
        return piece, path, len(labels), tally

    total, first_row = None, 0
    for piece, path, rows, tally in progress.track(
        ordered_map(store, parsed.pieces), len(parsed.pieces), "cleaning"
    ):
        if total is None:
            total = tally
        else:
            total.add(tally)
        if rows:
            total.blocks.append(
                Block(path, f"{piece.first_row}.arrow", rows, first_row, piece.part_number)
            )
            first_row += rows
    assert total is not None
    return total
