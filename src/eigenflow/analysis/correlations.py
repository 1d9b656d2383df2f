"""Correlations between chosen columns of a table."""

import numpy as np

from eigenflow.maths import correlations
from eigenflow.maths.blocks import Array, ordered_map, slices
from eigenflow.maths.correlations import Correlate
from eigenflow.maths.gram import row_factors
from eigenflow.maths.moments import Moments
from eigenflow.maths.sparse import dense, for_products, row_range
from eigenflow.tables.table import Block, Table

RUN_CELLS = 4_000_000
FEW_COLUMNS = 100  # so few are quicker made dense


def correlations_of(table: Table, moments: Moments) -> Correlate:
    """A function that gives the correlations between two sets of the table's columns.

    It uses the cross-products if there are any, and else a pass over just those columns.
    """
    if moments.has_products:
        return correlations.from_moments(moments)
    roots = row_factors(table.rows, table.weights())[:, None]

    def centred(rows: Array, columns: Array) -> Array:
        return (rows - moments.origin[columns]) - moments.offset[columns]

    def unit(columns: Array) -> Array:
        is_run = len(columns) and np.array_equal(columns, np.arange(len(columns)) + columns[0])
        values = table[:, slice(columns[0], columns[-1] + 1) if is_run else columns]
        values = centred(values, columns) * roots
        return values / np.sqrt(np.einsum("ij,ij->j", values, values))

    def by_strips(left: Array, right: Array) -> Array:
        second, strips = unit(right), slices(len(left), max(RUN_CELLS // table.rows, 1))
        products = ordered_map(lambda strip: unit(left[strip]).T @ second, strips)
        return np.vstack([np.empty((0, len(right))), *products])

    def of_block(block: Block, left: Array, right: Array) -> Array:
        matrix, total = block.matrix(), np.zeros((len(left), len(right)))
        squares = roots[block.first_row : block.first_row + block.rows] ** 2
        for run in slices(block.rows, max(RUN_CELLS // len(left), 64)):
            rows = row_range(matrix, run)
            second = centred(dense(rows[:, right]), right) * squares[run]
            total += centred(dense(rows[:, left]), left).T @ second
        return total

    def of_sparse(blocks: list[Block], left: Array, right: Array) -> Array:
        rows, first = for_products(*(block.matrix() for block in blocks)), blocks[0].first_row
        chosen = np.arange(len(table.columns))[:, None] == right
        squares = roots[first : first + rows.shape[0], 0] ** 2
        total, sums = rows.there_and_back(chosen, moments.mean[right], squares)
        return total[left] - np.outer(moments.mean[left], sums)

    def correlate(left: Array, right: Array) -> Array:
        if len(left) < len(right):
            return correlate(right, left).T
        if table.rows * len(left) <= RUN_CELLS or (table.is_wide and not table.is_sparse):
            return by_strips(left, right)
        if table.is_sparse and len(left) > FEW_COLUMNS:
            total = sum(ordered_map(lambda run: of_sparse(run, left, right), table.runs()))
        else:
            total = sum(ordered_map(lambda block: of_block(block, left, right), table.blocks))
        deviations = np.sqrt(moments.variance)
        return total / np.outer(deviations[left], deviations[right])

    return correlate
