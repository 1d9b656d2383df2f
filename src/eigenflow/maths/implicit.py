"""Products with the decomposed matrix, taken from the table, centred and scaled implicitly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import Array, cached_rows, ordered_map, slices
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.sparse import Matrix, is_sparse

Piece = tuple[Callable[[], Matrix], Array]  # gives rows, or `SparseRows`; and their `row_factors`


@dataclass(frozen=True)
class ImplicitMatrix:
    """The covariance or correlation matrix of the non-constant columns, as a linear operator."""

    pieces: Sequence[Piece]
    scaling: Scaling
    threads: int

    def _of_piece(self, piece: Piece, columns: Array) -> Array:
        """One piece's part of the matrix product with `columns`.

        Both products are taken while a run of rows is in the cache.
        """
        scaling, rows, squares = self.scaling, piece[0](), piece[1][:, None] ** 2
        if hasattr(rows, "there_and_back"):
            total, sums = rows.there_and_back(columns, scaling.mean @ columns, squares[:, 0])
            return np.asarray(total - np.outer(scaling.mean, sums))
        mean = scaling.mean if scaling.near_zero else scaling.offset
        centre, sums = mean @ columns, np.zeros(columns.shape[1])
        # `@` keeps Python's lock for a small result, and `dot` would copy a strided block.
        is_strided = not is_sparse(rows) and not rows.flags.c_contiguous
        product: Callable[[Array, Array], Array] = np.matmul if is_strided else np.dot
        least = 128 if is_strided else 24
        total, step = np.zeros(columns.shape), cached_rows(len(columns) // 4 + 1, least)
        columns = np.asfortranarray(columns)
        buffer = np.empty(
            (min(step, rows.shape[0]), len(columns)), order="F" if is_strided else "C"
        )
        for run in slices(rows.shape[0], step):
            block = rows[run].toarray() if is_sparse(rows) else rows[run]
            if not scaling.near_zero:
                block = np.subtract(block, scaling.origin, out=buffer[: len(block)])
            elif block.dtype != float:
                buffer[: len(block)] = block
                block = buffer[: len(block)]
            scores = (product(block, columns) - centre) * squares[run]
            total += product(block.T, scores)
            sums += scores.sum(axis=0)
        return total - np.outer(mean, sums)

    def __call__(self, vectors: Array) -> Array:
        active = self.scaling.active
        factors = self.scaling.factors(self.scaling.scale)[active]
        columns = np.zeros((len(self.scaling.origin), len(vectors)))
        columns[active] = (vectors * factors).T
        total = np.asarray(
            sum(ordered_map(lambda p: self._of_piece(p, columns), self.pieces, self.threads))
        )
        return np.ascontiguousarray(total[active].T * factors)
