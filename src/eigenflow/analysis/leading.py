"""Only the leading components: how many are wanted, and when that is the cheaper way."""

from functools import cache, partial
from math import inf

import numpy as np

from eigenflow.base import limits
from eigenflow.maths import spectrum
from eigenflow.maths.blocks import Array, single_thread, slices, thread_count, thread_shares
from eigenflow.maths.components import is_all
from eigenflow.maths.gram import row_factors
from eigenflow.maths.implicit import ImplicitMatrix, Piece
from eigenflow.maths.lanczos import BLOCK, GIVE_UP, Wanted, leading_eigenpairs
from eigenflow.maths.noise import count_above_noise, first_levels
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.sparse import entry_slices, for_products, row_range
from eigenflow.maths.spectrum import Spectrum
from eigenflow.tables.table import Table

Setting = int | float | str  # the value of `components`

FEWEST, MOST_BY_NOISE = 10, 100
# What a pass costs for each number, in the operations that a large matrix product does meanwhile.
DENSE_COST, SPARSE_COST = 60, 100
MOST_PASSES = 5000
HELD_CELLS = 130_000_000  # a larger table on disk is read again for each pass


def to_keep(components: Setting, scaling: Scaling) -> Wanted:
    """A function that says, from estimated eigenvalues, how many components to keep.

    The estimates rise towards the eigenvalues, so the answers settle as they do.
    """
    if components == "auto":
        levels = first_levels(scaling)
        return lambda values: min(
            count_above_noise(values[: len(levels)], levels) + 2, MOST_BY_NOISE
        )
    if isinstance(components, int) or float(components) > 1:
        return lambda _: int(components)
    needed = (float(components) - spectrum.TIE) * scaling.variances.sum()
    return lambda values: int(np.searchsorted(np.cumsum(values), needed)) + 1


def to_report(components: Setting, scaling: Scaling) -> Wanted:
    """A function that says, from estimated eigenvalues, how many components to find.

    That is one more than is kept, and enough to see where the noise begins.
    """
    kept, real = to_keep(components, scaling), to_keep("auto", scaling)
    extra = components != "auto"
    return lambda values: max(kept(values) + extra, real(values), FEWEST)


def _pass_cost(table: Table) -> float:
    if table.is_sparse:
        return SPARSE_COST * sum(block.matrix().nnz + len(table.columns) for block in table.blocks)
    return DENSE_COST * table.rows * len(table.columns)


def passes_allowed(table: Table, components: Setting) -> float:
    """How many passes over the table an iterative solver may take.

    As many as would cost what the whole matrix does; 0 if those would hardly be enough.
    """
    side = min(table.shape)
    if is_all(components):
        return 0
    if not table.has_matrix:
        return inf
    if side < 500:
        return 0
    is_count = isinstance(components, int)
    direct = side * (table.rows * len(table.columns) + (1 if is_count else 10) * side**2)
    passes = direct / _pass_cost(table)
    return passes if passes > 25 + (int(components) / 2 if is_count else 25) else 0


def _pieces(table: Table) -> list[Piece]:
    """Runs of rows for the threads to share."""
    roots, pieces = row_factors(table.rows, table.weights()), list[Piece]()
    is_held = table.rows * len(table.columns) <= HELD_CELLS or len(table.blocks) == 1
    for block in table.blocks:
        own = roots[block.first_row : block.first_row + block.rows]
        if not is_held:
            pieces.append((block.matrix, own))
            continue
        matrix = block.matrix()
        runs = thread_shares(*matrix.shape) if len(table.blocks) == 1 else [slice(0, block.rows)]
        pieces += [(partial(row_range, matrix, run), own[run]) for run in runs]
    return pieces


def _sparse_pieces(table: Table) -> list[Piece]:
    """Two for each thread: every piece pays for a copy of the vectors, and of its result."""
    roots, pieces, first = row_factors(table.rows, table.weights()), list[Piece](), 0
    step, matrices = max(500_000, 20 * len(table.columns)), (b.matrix() for b in table.blocks)
    runs = [row_range(matrix, run) for matrix in matrices for run in entry_slices(matrix, step)]
    for own in slices(len(runs), -(-len(runs) // (2 * thread_count()))):
        count = sum(run.shape[0] for run in runs[own])
        pieces.append((cache(partial(for_products, *runs[own])), roots[first : first + count]))
        first += count
    return pieces


def _unless_noise(wanted: Wanted, scaling: Scaling, passes: float) -> Wanted:
    """`wanted`, but giving up once it shows that a block or more of them are noise.

    Those lie so close together that they take some 40 passes, and one more each.
    """
    real = to_keep("auto", scaling)

    def count(values: Array) -> int:
        asked, above = wanted(values), real(values)
        has_seen_noise = above < MOST_BY_NOISE and len(values) >= above + 2 * BLOCK
        is_slow = has_seen_noise and asked - above >= BLOCK and 40 + asked - above > passes
        return GIVE_UP if is_slow else asked

    return count


def of_table(table: Table, scaling: Scaling, wanted: Wanted, passes: float) -> Spectrum | None:
    """The leading components by Lanczos iteration over the table, or None if that fails."""
    pieces = _sparse_pieces(table) if table.is_sparse and scaling.near_zero else _pieces(table)
    multiply = ImplicitMatrix(pieces, scaling, thread_count())
    has_other_way = min(table.shape) <= limits.SMALLER_SIDE
    passes, size = min(passes, MOST_PASSES), len(scaling.active)
    wanted = _unless_noise(wanted, scaling, passes) if passes < MOST_PASSES else wanted
    with single_thread():  # BLAS's own threads would spin while ours take the products
        found = leading_eigenpairs(multiply, size, wanted, passes, _pass_cost(table))
    return spectrum.from_leading(found, scaling, has_other_way)
