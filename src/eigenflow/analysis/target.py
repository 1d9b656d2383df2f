"""A table's target as numbers, block by block."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenflow.maths.blocks import SEED, Array
from eigenflow.maths.sparse import Matrix, beside
from eigenflow.tables.table import Block, Table
from eigenflow.tables.timeline import Timeline


def target_values(table: Table, block: Block) -> Array:
    """The value, or the class's position in `table.classes`; NaN where it is unknown."""
    if block.target is not None:
        return block.target
    column = table.label_of(block, str(table.target))
    if table.classes:
        column = column.replace_strict(table.classes, range(len(table.classes)), default=None)
    return column.cast(float).to_numpy()


def as_columns(values: Array, classes: int) -> Array:
    """A target's values as one column, or as indicators of all but one of the classes present."""
    return (values[:, None] == np.unique(values)[1:]).astype(float) if classes else values[:, None]


def group_codes(table: Table) -> Array | None:
    """A number for each row's group: that of `groups`, or else a row and its copies.

    A row whose label is missing is a group of its own.
    """
    if not table.groups:
        return table.copies if table.blocks[0].groups is None else table.blocks[0].groups

    def codes_of(block: Block) -> Array:
        column = table.label_of(block, str(table.groups)).cast(str)
        own = np.arange(block.rows, dtype=np.uint64) + np.uint64(block.first_row)
        return np.where(column.is_null().to_numpy(), own, column.hash(0).to_numpy())

    return np.concatenate([codes_of(block) for block in table.blocks])


def with_target(table: Table, target: Array, classes: int, groups: Array | None = None) -> Table:
    """A table of one block, with a target that is given as numbers or as class codes."""
    blocks = [replace(table.blocks[0], target=target.astype(float), groups=groups)]
    return replace(table, blocks=blocks, target="target", classes=list(range(classes)))


@dataclass(frozen=True)
class TargetSample:
    """A sample of rows with their target values, weights and groups."""

    positions: Array
    values: Array
    weights: Array | None
    groups: Array | None  # numbered from 0, in order of first appearance
    group_size: float  # the mean, in the whole table
    timeline: Timeline | None  # of these rows


def _numbered(codes: Array) -> Array:
    _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def target_sample(table: Table, size: int) -> TargetSample:
    """A seeded sample of the rows that have a target, and any weight."""
    values = np.concatenate([target_values(table, block) for block in table.blocks])
    weights, codes = table.weights(), group_codes(table)
    known = ~np.isnan(values) & (True if weights is None else weights > 0)
    positions = table.sample(size, known)
    groups, group_size = None, 1.0
    if codes is not None:
        groups, group_size = _numbered(codes[positions]), known.sum() / len(np.unique(codes[known]))
    weights = None if weights is None else weights[positions] / weights[positions].mean()
    timeline = table.timeline and table.timeline.of_rows(positions)
    return TargetSample(positions, values[positions], weights, groups, group_size, timeline)


def independent_rows(sample: TargetSample, effective_rows: float) -> Array | slice:
    """Rows of the sample that can stand for independent ones: as few of a group as may be."""
    if sample.timeline and effective_rows < len(sample.values) / 2:
        return sample.timeline.thinned(max(round(effective_rows / 2), 2))
    if sample.groups is None and sample.weights is None:
        return slice(None)
    keys = np.random.default_rng(SEED).exponential(size=len(sample.values))
    order = np.argsort(keys if sample.weights is None else keys / sample.weights, kind="stable")
    if sample.groups is not None:
        is_repeat = np.ones(len(order), bool)
        is_repeat[np.unique(sample.groups[order], return_index=True)[1]] = False
        order = order[np.argsort(is_repeat, kind="stable")]
    return np.sort(order[: max(round(effective_rows), 2)])


def design_effect(sample: TargetSample, classes: int) -> float:
    """How many rows are worth one independent row, given how alike a group's targets are (Kish)."""
    groups, values = sample.groups, sample.values
    if groups is None:
        return 1.0
    if (count := groups.max() + 1) == len(groups):
        return sample.group_size
    targets = (values[:, None] == np.arange(classes)).astype(float) if classes else values[:, None]
    targets = targets - targets.mean(axis=0)
    between = sum(np.sum(np.bincount(groups, t) ** 2 / np.bincount(groups)) for t in targets.T)
    total = np.sum(targets**2)
    alike = 1 - (total - between) / (len(groups) - count) / (total / (len(groups) - 1))
    return 1 + (sample.group_size - 1) * float(np.clip(alike, 0, 1))


@dataclass(frozen=True, eq=False)
class _JointBlock(Block):
    """A block with its target as further columns.

    They are joined only when it is read, so that no copy of the table is held.
    """

    table: Table | None = None
    original: Block | None = None

    def _target(self) -> tuple[Array, Array | slice]:
        assert self.table and self.original
        target = target_values(self.table, self.original)
        return target, slice(None) if self.rows == len(target) else ~np.isnan(target)

    def matrix(self, rows: Any = slice(None), columns: Any = slice(None)) -> Matrix:
        assert self.table and self.original
        target, known = self._target()
        codes = np.arange(1, len(self.table.classes))
        extra = (target[:, None] == codes).astype(np.uint8) if len(codes) else target[:, None]
        chosen = rows if isinstance(known, slice) else np.flatnonzero(known)[rows]
        return beside(self.original.matrix(chosen), extra[chosen])[:, columns]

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
    blocks = list(_joint_blocks(table))
    return replace(
        table,
        columns=[*table.columns, *names],
        blocks=blocks,
        coding=None,
        order=None,
        timeline=None,
    )
