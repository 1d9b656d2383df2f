"""What a PCA has seen so far, and the components that follow from it."""

import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from eigenflow.analysis.decomposition import cross_products, measure, reduce_table
from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling
from eigenflow.tables.table import Table, is_wide, joined


@dataclass(frozen=True)
class FittedRows:
    """What a PCA keeps of its rows: their cross-products or, if it needs none, the rows."""

    table: Table  # without blocks, once the cross-products can stand for them
    moments: Moments
    rows: int
    is_borrowed: bool = False  # the blocks are the caller's own array, which `fit` does not copy
    weightless_rows: int | None = None  # None if there are no weights

    @property
    def is_weighted(self) -> bool:
        return self.weightless_rows is not None

    @property
    def counted_rows(self) -> int:
        return self.rows - (self.weightless_rows or 0)

    @classmethod
    def of(cls, table: Table, components: int | float | str, is_borrowed: bool) -> FittedRows:
        moments, weights = measure(table, components), table.weights()
        weightless = None if weights is None else int(np.sum(weights == 0))
        if moments.has_products and weights is None and components != "auto":  # noise needs rows
            return cls(replace(table, blocks=[]), moments, table.rows)
        own = table if is_borrowed else table.copy()
        return cls(own, moments, table.rows, is_borrowed, weightless)

    def _own_table(self) -> Table:
        if self.moments.has_products:
            return replace(self.table, blocks=[])
        if not self.is_borrowed:
            return self.table
        now, then = measure(self.table, 1).diagonal(), self.moments
        if not np.allclose([now.mean, now.variance], [then.mean, then.variance], atol=0):
            raise EigenflowError(
                "To add rows to a wide or large table, its earlier rows are needed, "
                "and those given to fit have been changed. Use partial_fit for the first rows too."
            )
        return self.table.copy()

    def plus(self, table: Table) -> FittedRows:
        rows = self.rows + table.rows
        if is_wide(rows, len(table.columns)):
            moments = self.moments.merge(measure(table))
            return FittedRows(joined(self._own_table(), table.copy()), moments, rows)
        whole = joined(self._own_table(), table)
        moments = cross_products(whole)
        if self.moments.has_products:
            moments = self.moments.merge(moments)
        return FittedRows(replace(whole, blocks=[]), moments, rows)


Seen = FittedRows  # its name in pickles of version 0.2.0


@dataclass(frozen=True)
class Solved:
    projection: Projection
    left_over: float  # the variance that the kept components leave
    scores: Array | None = None  # of the fitted rows, where they came for free


@dataclass(frozen=True)
class Solution:
    seen: FittedRows | None
    components: int | float | str
    scale: bool
    whiten: bool
    is_partial: bool

    def __getstate__(self) -> dict[str, Any]:
        """The state to pickle: only what scoring needs, unless more rows are to come."""
        if self.is_partial:
            return vars(self)
        projection = self.solved.projection
        bare = replace(projection, scaling=replace(projection.scaling))  # without cached arrays
        return vars(self) | {"seen": None, "solved": Solved(bare, self.solved.left_over)}

    @cached_property  # so that many calls of partial_fit cost one decomposition
    def solved(self) -> Solved:
        assert self.seen
        table, moments = self.seen.table, self.seen.moments
        scaling = Scaling.of(moments, table.precision, self.scale)
        if not scaling.varies.any():
            raise EigenflowError(
                f"Every column is constant over the {scaling.rows} sample(s) seen."
            )
        spectrum, count = reduce_table(table, moments, scaling, self.components)
        if isinstance(self.components, int) and count < self.components:
            message = f"n_components={self.components} is past the table's rank; keeping {count}."
            warnings.warn(message, stacklevel=2)
        projection = Projection.of(scaling, spectrum, count, self.whiten)
        scores = spectrum.scores
        scores = None if scores is None else scores[:, :count] / projection.score_units
        return Solved(projection, spectrum.left_after(count), scores)
