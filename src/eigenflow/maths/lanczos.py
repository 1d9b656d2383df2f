"""The leading eigenvalues of a symmetric matrix that is known only by its products.

Block Lanczos with full reorthogonalisation and thick restarts (Wu and Simon), from a fixed start.
"""

from collections.abc import Callable
from math import inf

import numpy as np

from eigenflow.maths.blocks import SEED, Array

Multiply = Callable[[Array], Array]  # vectors are rows, going in and coming out
Wanted = Callable[[Array], int]  # how many eigenvalues to find, given the estimates so far

BLOCK = 8
MOST_WANTED = 1000
GIVE_UP = -1  # what `Wanted` says if another way would be quicker
# A vector errs by at most its residual over its eigenvalue's distance from the others.
ACCURACY = 5e-9
ROUNDING = 3e-15  # of the largest eigenvalue; no residual can be trusted below it
REPEAT = 1e-9
BASIS_CELLS, BASIS_VECTORS = 30_000_000, 320


def _next_block(product: Array, basis: Array, jitter: Array) -> tuple[Array, Array]:
    """Orthonormal rows, and the product's coordinates in them. It is orthogonal to `basis`.

    Where the product has nothing new, as past a matrix's rank, `jitter` gives a fresh direction.
    """
    block, first = np.linalg.qr((product + jitter).T)
    block, second = np.linalg.qr(block - basis.T @ (basis @ block))
    return block.T, second @ first


def _excess(values: Array, residuals: Array, count: int) -> float:
    """How many times too large the worst residual still is."""
    steps = np.concatenate([[inf], -np.diff(values), [0]])
    gaps = np.minimum(steps[:-1], steps[1:])
    allowed = np.maximum(ACCURACY * np.minimum(gaps, values), ROUNDING * values[0])
    return float(np.max(residuals[:count] / allowed[:count]))


def _iterate(
    multiply: Multiply, size: int, wanted: Wanted, passes: float, width: int, check_cost: float
) -> tuple[Array, Array] | None:
    rng = np.random.default_rng(SEED)
    block = np.linalg.qr(rng.standard_normal((size, width)))[0].T
    room = max(min(BASIS_VECTORS, BASIS_CELLS // size), 4 * width)
    basis, small = np.empty((room, size)), np.zeros((room, room))
    used, done, checked = 0, 0, 0
    progress: list[tuple[int, float]] = []
    while done < passes and used + 2 * width <= size:
        new = slice(used, used := used + width)
        basis[new], product, done = block, multiply(block), done + 1
        small[new, :used] = product @ basis[:used].T
        product -= small[new, :used] @ basis[:used]
        jitter = 1e-20 * np.abs(small[:used, :used]).max() * np.roll(block, 1, axis=1)
        block, link = _next_block(product, basis[:used], jitter)
        is_full = used + width > len(basis)
        is_last = done + 1 > passes or used + 2 * width > size
        if not (is_full or is_last) and done - checked < min(check_cost * used**3, done / 4):
            continue
        values, turn = np.linalg.eigh(small[:used, :used])
        values, turn, checked = values[::-1], turn[:, ::-1], done
        count = wanted(values)
        if count == GIVE_UP or min(count, used) > MOST_WANTED:
            return None
        if count < used and done > 1:
            excess = _excess(values, np.linalg.norm(link @ turn[new], axis=0), count)
            if excess <= 1:
                return values[:count], turn[:, :count].T @ basis[:used]
            if used >= count + 3 * width:
                progress.append((done, np.log(excess)))
            if _is_too_slow(progress, passes):
                return None
        if is_full and 2 * count + 6 * width > used:
            basis, small = np.vstack([basis, np.empty_like(basis)]), np.pad(small, (0, len(small)))
        elif is_full:
            kept = count + (used - count) // 3
            basis[:kept] = turn[:, :kept].T @ basis[:used]
            small[:], used = 0, kept
            small[:kept, :kept] = np.diag(values[:kept])
    return None


def _is_too_slow(progress: list[tuple[int, float]], passes: float) -> bool:
    """Whether the iteration is unlikely to converge within so many `passes`.

    Convergence speeds up as it goes, so this allows for three times the pace so far.
    """
    if not progress or progress[-1][0] - progress[0][0] < 3:
        return False
    (start, first), (now, last) = progress[0], progress[-1]
    return last > 3 * max((first - last) / (now - start), 0.09) * passes


def leading_eigenpairs(
    multiply: Multiply,
    size: int,
    wanted: Wanted,
    passes: float,
    pass_cost: float,
    width: int = BLOCK,
) -> tuple[Array, Array] | None:
    """The leading eigenvalues and eigenvectors, by block Lanczos iteration.

    In falling order, with the vectors as rows. None if it takes more than so many `passes`.

    `pass_cost` is in operations. A block sees no more copies of an eigenvalue than it is wide, so
    if it sees that many, a wider one looks again.
    """
    while found := _iterate(multiply, size, wanted, passes, width, 100 / pass_cost):
        values = found[0]
        starts = np.flatnonzero(-np.diff(values) > REPEAT * values[1:] + 100 * ROUNDING * values[0])
        if np.diff(starts, prepend=-1).max(initial=0) < width:
            return found
        width, passes = 4 * width, passes / 2
    return None


def of_matrix(matrix: Array, wanted: Wanted) -> tuple[Array, Array] | None:
    """The leading eigenpairs of a symmetric matrix in memory, by Lanczos iteration.

    None if reducing the whole matrix would be quicker.
    """
    size = len(matrix)
    return leading_eigenpairs(
        lambda vectors: vectors @ matrix, size, wanted, max(size / 12, 100), 30 * size**2
    )
