"""A clean table: blocks of rows, in memory or on disk, with ids, labels and weights."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, listing
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments
from eigenflow.maths.sampling import sample_positions
from eigenflow.maths.scaling import (
    DOUBLE_PRECISION,
    LARGEST,
    SMALLEST,
    Scaling,
    out_of_range,
)
from eigenflow.maths.sparse import Matrix, dense, is_sparse
from eigenflow.tables.coding import Coding
from eigenflow.tables.stores import (
    Columns,
    Picked,
    Sparse,
    StoredColumns,
    StoredNumbers,
    columns_of,
    matrix_of,
    numbers_of,
)
from eigenflow.tables.timeline import Timeline

if TYPE_CHECKING:
    import polars as pl

COPIED_CELLS = 16_000_000


@dataclass(frozen=True, eq=False)
class Block:
    """A run of a table's rows: their stored numbers, labels and weights."""

    rows: int
    first_row: int
    numbers: StoredNumbers  # untouched numbers stay where parsing put them
    labels: StoredColumns | None = None  # the id, then the labels
    file: int = 0  # which input file it came from
    unfilled: StoredNumbers | None = None  # the numbers before their gaps were filled
    weights: StoredNumbers | None = None  # one column; without it, all rows count alike
    positions: StoredNumbers | None = None  # one column: the rows' places in the input, from 0
    target: Array | None = None  # as numbers or class codes, for a block without labels
    groups: Array | None = None  # likewise

    def values(self, rows: Any = slice(None), columns: Any = slice(None)) -> Array:
        """These rows and columns as a dense array."""
        return dense(self.matrix(rows, columns))

    def matrix(self, rows: Any = slice(None), columns: Any = slice(None)) -> Matrix:
        """These rows and columns, sparse if the table is.

        A whole block of such a table is too large for `values`.
        """
        return matrix_of(self.numbers, rows, columns)

    def row_weights(self) -> Array | None:
        return None if self.weights is None else numbers_of(self.weights)[:, 0].astype(float)


@dataclass(frozen=True)
class Table:
    """Blocks of rows that share their columns, with ids, labels and any weights."""

    columns: list[str]
    blocks: list[Block]
    id: str = "row"
    labels: dict[str, str] = field(default_factory=dict)  # each one's kind: "category" or "number"
    target: str | None = None
    classes: list[Any] = field(default_factory=list)  # of a class target, sorted
    bases: dict[str, int] = field(default_factory=dict)  # these columns are stored less this
    precisions: dict[str, float] = field(default_factory=dict)  # where it is less than double
    groups: str | None = None  # the label, or the id, whose rows are not independent
    coding: Coding | None = None  # if some of `columns` are the indicators of categories
    is_normalized: bool = False
    order: Array | None = None  # the rows' positions, in an order that follows from their content
    time: str | None = None  # the label, or the id, that orders the rows in time
    timeline: Timeline | None = None  # only if neighbours in time are alike
    copies: Array | None = None  # if rows were repeated: a key for each, which its copies share

    @property
    def variables(self) -> list[str]:
        """The analysed columns as the user knows them: a category is one."""
        return self.coding.variables if self.coding else self.columns

    @property
    def owners(self) -> Array:
        """For each of `columns`, its position in `variables`."""
        return self.coding.owners if self.coding else np.arange(len(self.columns))

    def scaling(self, moments: Moments, scale: bool) -> Scaling:
        """The centres and scales of the matrix that is decomposed."""
        scaling = Scaling.of(moments, self.precision, scale)
        return replace(scaling, spread=self.coding.spread(moments.mean)) if self.coding else scaling

    def constant_variables(self, scaling: Scaling) -> list[str]:
        varying = np.bincount(self.owners, scaling.varies)
        return [self.variables[j] for j in np.flatnonzero(varying == 0)]

    def with_rows(
        self, numbers: Array, weights: Array | None = None, positions: Array | None = None
    ) -> Table:
        """Other rows of the same columns, without ids or labels.

        If they stand for the rows at `positions`, they keep those rows' order in time.
        """
        timeline = (
            self.timeline.of_rows(positions) if self.timeline and positions is not None else None
        )
        rows = table_of(numbers, self.columns, self.precisions, weights)
        return replace(rows, coding=self.coding, timeline=timeline)

    def sample(self, size: int, among: Array | None = None) -> Array:
        """The positions of a seeded sample of the rows, or of those that `among` marks.

        It is drawn and listed by `order`, so the rows' order in their file makes no difference.
        """
        order = np.arange(self.rows) if self.order is None else self.order
        order = order if among is None else order[among[order]]
        return order[sample_positions(len(order), size)]

    def fitted_sample(self, size: int) -> Array:
        """A `sample` of the rows that have any weight."""
        weights = self.weights()
        return self.sample(size, None if weights is None else weights > 0)

    def id_of(self, block: Block, row: int) -> str:
        """A row's id, after the id column's name, as text for a message."""
        return f"{self.id} {self.labels_of(block)[self.id][row]}"

    @property
    def rows(self) -> int:
        return sum(block.rows for block in self.blocks)

    @property
    def precision(self) -> Array:
        """Each column's relative floating-point precision."""
        if not self.precisions:
            return np.full(len(self.columns), DOUBLE_PRECISION)
        return np.array([self.precisions.get(name, DOUBLE_PRECISION) for name in self.columns])

    @property
    def base_values(self) -> Array:
        """For each column, the base that was subtracted from its stored values, or 0."""
        if not self.bases:
            return np.zeros(len(self.columns))
        return np.array([float(self.bases.get(name, 0)) for name in self.columns])

    def copy(self) -> Table:
        """A copy of a table in memory, with numbers that its caller cannot change."""
        blocks = [replace(b, numbers=_held(b.matrix().copy())) for b in self.blocks]
        return replace(self, blocks=blocks)

    @property
    def is_wide(self) -> bool:
        return is_wide(self.rows, len(self.columns))

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, len(self.columns)

    @property
    def is_sparse(self) -> bool:
        return is_sparse(self.blocks[0].matrix(slice(0)))

    @property
    def is_large(self) -> bool:
        """Whether both its rows and its columns are too many for a full spectrum."""
        return min(self.shape) > limits.FULL_SPECTRUM_SIDE

    @property
    def has_matrix(self) -> bool:
        """Whether its cross-products, or its Gram matrix, are computed."""
        return not self.is_large or self.affords_matrix(self.is_sparse)

    def affords_matrix(self, is_sparse: bool) -> bool:
        """Whether its cross-products, or its Gram matrix, are affordable."""
        side, work = min(self.shape), self.rows * len(self.columns) * min(self.shape)
        is_too_sparse = self.is_large and work > limits.SPARSE_MATRIX_WORK and is_sparse
        return side <= limits.MATRIX_SIDE and not is_too_sparse

    def __len__(self) -> int:
        return self.rows

    def __getitem__(self, index: tuple[slice, Any]) -> Array:
        """`table[:, columns]` reads a strip of columns, as it would from an array."""
        if len(self.blocks) == 1:
            return self.blocks[0].values(columns=index[1])
        width = self.blocks[0].values(slice(0), index[1]).shape[1]
        strip, first = np.empty((self.rows, width)), 0
        for block in self.blocks:  # one at a time, so that only its file is mapped
            strip[first : first + block.rows] = block.values(columns=index[1])
            first += block.rows
        return strip

    def only(self, positions: Array) -> Table:
        """These rows and their weights. They are copied if they are few, and else read in place."""
        weights = self.weights()
        if len(positions) * len(self.columns) <= COPIED_CELLS:
            return self.with_rows(
                self.take(positions), None if weights is None else weights[positions], positions
            )
        order, positions = np.argsort(np.argsort(positions)), np.sort(positions)
        blocks, first = list[Block](), 0
        for block, rows in self.locate(positions):
            own = None if weights is None else weights[block.first_row + rows, None]
            blocks.append(Block(len(rows), first, Picked(block.numbers, rows), weights=own))
            first += len(rows)
        timeline = self.timeline and self.timeline.of_rows(positions)
        picked = Table(self.columns, blocks, precisions=self.precisions, coding=self.coding)
        return replace(picked, order=order, timeline=timeline)

    def of_files(self, files: list[int]) -> Table:
        """The table with only the blocks that came from these files."""
        return replace(self, blocks=[block for block in self.blocks if block.file in files])

    @property
    def is_filled(self) -> bool:
        return any(block.unfilled is not None for block in self.blocks)

    def unfilled(self) -> Table:
        """The table with its gaps as they were before imputation."""
        blocks = [b if b.unfilled is None else replace(b, numbers=b.unfilled) for b in self.blocks]
        return replace(self, blocks=blocks)

    def labels_of(self, block: Block) -> Columns:
        """The id, as text, and the labels."""
        labels = columns_of(block.labels, [self.id, *self.labels])
        return labels | {self.id: labels[self.id].cast(str)}

    def label_of(self, block: Block, name: str) -> pl.Series:
        return columns_of(block.labels, [self.id, *self.labels], only=name)[name]

    def label(self, name: str) -> pl.Series:
        """A label, or the id, in every row."""
        import polars as pl

        return pl.concat([self.label_of(block, name) for block in self.blocks])

    def runs(self, rows: int | None = None) -> Iterator[list[Block]]:
        """Neighbouring blocks, with so many rows, or enough to outweigh the cost per column."""
        rows = rows or min(len(self.columns), 5000)
        run: list[Block] = []
        for block in self.blocks:
            run.append(block)
            if block.first_row + block.rows - run[0].first_row >= rows:
                yield run
                run = []
        if run:
            yield run

    def stacked(self, blocks: list[Block] | None = None) -> Matrix:
        """Neighbouring blocks, or the whole table, as one matrix, which is sparse if they are."""
        blocks = blocks or self.blocks
        if len(blocks) == 1:
            return blocks[0].matrix()
        if is_sparse(blocks[0].matrix(slice(0))):
            from scipy.sparse import csr_array, vstack

            return vstack([csr_array(block.matrix()) for block in blocks], "csr")
        dtype = np.result_type(*{block.values(slice(0)).dtype for block in blocks})
        matrix = np.empty((sum(block.rows for block in blocks), len(self.columns)), dtype)
        for block in blocks:
            start = block.first_row - blocks[0].first_row
            matrix[start : start + block.rows] = block.values()
        return matrix

    def weights(self, blocks: list[Block] | None = None) -> Array | None:
        """The row weights of these blocks, or of the whole table, to go with `stacked`."""
        own = [block.row_weights() for block in blocks or self.blocks]
        return None if own[0] is None else np.concatenate(own)  # type: ignore[arg-type]

    def locate(self, positions: Array) -> Iterator[tuple[Block, Array]]:
        """The blocks that hold these sorted row positions, with the positions inside each."""
        for block in self.blocks:
            ends = [block.first_row, block.first_row + block.rows]
            start, stop = np.searchsorted(positions, ends)
            if stop > start:
                yield block, positions[start:stop] - block.first_row

    def take(self, positions: Array, columns: Any = slice(None)) -> Array:
        """The rows at these sorted positions, as a dense array."""
        rising = np.argsort(positions, kind="stable")
        found = self.locate(positions[rising])
        rows = np.vstack([block.values(inside, columns) for block, inside in found])
        return rows if np.all(np.diff(rising) > 0) else rows[np.argsort(rising)]


def is_wide(rows: int, columns: int) -> bool:
    return columns > rows


def _held(numbers: Matrix) -> StoredNumbers:
    if is_sparse(numbers):
        return Sparse([numbers.data, numbers.indices, numbers.indptr], numbers.shape[1])
    return numbers


def table_of(
    numbers: Matrix, columns: list[str], precisions: dict[str, float], weights: Array | None = None
) -> Table:
    """A table of an array as it is, without ids or labels."""
    block = Block(
        numbers.shape[0], 0, _held(numbers), weights=None if weights is None else weights[:, None]
    )
    return Table(columns, [block], precisions=precisions)


def joined(first: Table, second: Table) -> Table:
    """The rows of two tables that have the same columns."""
    later = [replace(block, first_row=first.rows + block.first_row) for block in second.blocks]
    return replace(
        first, blocks=[*first.blocks, *later], precisions=first.precisions | second.precisions
    )


def check_range(columns: list[str], mean: Array, deviation: Array) -> None:
    """Refuse columns whose values are too large or too small to square."""
    if len(outside := out_of_range(mean, deviation)):
        raise EigenflowError(
            f"The values of {listing([columns[j] for j in outside])} are too large or too small "
            f"to square (outside {SMALLEST:g} to {LARGEST:g}). Express them in other units."
        )
