"""A table's target as numbers, block by block."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenflow.maths.blocks import Array, sample_positions
from eigenflow.tables.table import Block, Table


def target_values(table: Table, block: Block) -> Array:
    """The value, or the class's position in `table.classes`; NaN where it is unknown."""
    if block.target is not None:
        return block.target
    column = table.label_of(block, str(table.target))
    if table.classes:
        column = column.replace_strict(table.classes, range(len(table.classes)), default=None)
    return column.cast(float).to_numpy()


def with_target(table: Table, target: Array, classes: int) -> Table:
    """A table of one block, with a target that is given as numbers or as class codes."""
    blocks = [replace(table.blocks[0], target=target.astype(float))]
    return replace(table, blocks=blocks, target="target", classes=list(range(classes)))


@dataclass(frozen=True)
class TargetSample:
    positions: Array
    values: Array
    known_rows: int  # of the whole table


def target_sample(table: Table, size: int) -> TargetSample:
    """A seeded sample of the rows that have a target."""
    counts = [int(np.sum(~np.isnan(target_values(table, block)))) for block in table.blocks]
    chosen, positions, values = sample_positions(sum(counts), size), [], []
    for block, count, end in zip(table.blocks, counts, np.cumsum(counts), strict=True):
        if len(own := chosen[(chosen >= end - count) & (chosen < end)] - (end - count)):
            target = target_values(table, block)
            rows = np.flatnonzero(~np.isnan(target))[own]
            positions.append(block.first_row + rows)
            values.append(target[rows])
    return TargetSample(np.concatenate(positions), np.concatenate(values), sum(counts))


@dataclass(frozen=True, eq=False)
class _JointBlock(Block):
    """Joined only when it is read, so that no copy of the table is held."""

    table: Table | None = None
    original: Block | None = None

    def _target(self) -> tuple[Array, Array | slice]:
        assert self.table and self.original
        target = target_values(self.table, self.original)
        return target, slice(None) if self.rows == len(target) else ~np.isnan(target)

    def values(self, rows: Any = slice(None), columns: Any = slice(None)) -> Array:
        assert self.table and self.original
        target, known = self._target()
        codes = np.arange(1, len(self.table.classes))
        extra = (target[:, None] == codes).astype(np.uint8) if len(codes) else target[:, None]
        return np.hstack([self.original.values(), extra])[known][rows][:, columns]

    def row_weights(self) -> Array | None:
        assert self.original
        weights = self.original.row_weights()
        return None if weights is None else weights[self._target()[1]]


def _joint_blocks(table: Table) -> Iterator[Block]:
    first_row = 0
    for block in table.blocks:
        if rows := int(np.sum(~np.isnan(target_values(table, block)))):
            yield _JointBlock(rows, first_row, block.numbers, table=table, original=block)
            first_row += rows


def joint_table(table: Table) -> Table:
    """The rows that have a target, with it as further columns: itself, or indicators of classes."""
    names = [f"{table.target}={name}" for name in table.classes[1:]] or [str(table.target)]
    return replace(table, columns=[*table.columns, *names], blocks=list(_joint_blocks(table)))
