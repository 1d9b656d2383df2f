"""Eigenvalues and eigenvectors, up to the rank and no further."""

from dataclasses import dataclass, replace

import numpy as np

from eigenflow.maths import correlations
from eigenflow.maths.blocks import Array, ordered_map, single_thread, slices, thread_shares
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import Scaling

TIE = 1e-9
# A symmetric eigensolver errs by epsilon times the largest eigenvalue, so it is trusted down to
# this share of it. An SVD works on square roots and is trusted down to the square of this share.
TRUSTED = 1e-6
GRAM_COLUMNS = 2048


@dataclass(frozen=True)
class Spectrum:
    """Eigenvalues in falling order, and an eigenvector per row over the non-constant columns."""

    eigenvalues: Array
    eigenvectors: Array
    total: float  # the variance of all components, of which `eigenvalues` may be only the first
    rank: int | None  # if it is known
    scores: Array | None = None  # of the fitted rows, where the decomposition gave them for free

    @property
    def is_complete(self) -> bool:
        return len(self.eigenvalues) == self.rank

    @property
    def shares(self) -> Array:
        return self.eigenvalues / self.total

    def left_after(self, count: int) -> float:
        """The variance beyond the first `count` components."""
        unheld = 0 if self.is_complete else max(self.total - self.eigenvalues.sum(), 0)
        return float(self.eigenvalues[count:].sum() + unheld)

    def padded(self, length: int) -> Array:
        """At least this many eigenvalues. Those not held share the remaining variance equally."""
        lacking = max(length - len(self.eigenvalues), 0)
        left = self.left_after(len(self.eigenvalues))
        return np.append(self.eigenvalues, np.full(lacking, left / max(lacking, 1)))


def rank_tolerance(size: int, largest: float) -> float:
    """The smallest correlation eigenvalue that cross-products can tell from zero."""
    return max(size, 32) * float(np.finfo(np.float64).eps) * largest


def _signed(
    eigenvalues: Array,
    eigenvectors: Array,
    scaling: Scaling,
    rank: int | None,
    scores: Array | None = None,
) -> Spectrum:
    """The entry of largest magnitude is positive; in a tie the first column decides."""
    eigenvectors, signs = np.ascontiguousarray(eigenvectors), np.ones(len(eigenvalues))
    for k, vector in enumerate(eigenvectors):
        sizes = np.abs(vector)
        signs[k] = np.sign(vector[np.argmax(sizes >= sizes.max() - TIE)])
        vector *= signs[k]
    # The two sums differ only by rounding, but the first makes all the shares add up to 1.
    total = np.cumsum(eigenvalues)[-1] if len(eigenvalues) == rank else scaling.variances.sum()
    scores = None if scores is None else scores * signs
    return Spectrum(eigenvalues, eigenvectors, float(total), rank, scores)


def orthonormal(spectrum: Spectrum) -> Spectrum:
    """For the vectors of a Gram matrix that holds more than its rows do."""
    q, r = np.linalg.qr(spectrum.eigenvectors.T)
    vectors = (q * np.where(r.diagonal() < 0, -1, 1)).T
    return replace(spectrum, eigenvectors=np.ascontiguousarray(vectors), scores=None)


def _eigh(matrix: Array, wanted: int | None = None) -> tuple[Array, Array]:
    """In falling order, with the vectors as rows: all of them, or at least the `wanted` first."""
    size = len(matrix)
    if wanted and size > max(200, 8 * wanted):
        from scipy.linalg import eigh  # slow to import, and only the estimator asks for a few

        with single_thread():  # SciPy has its own BLAS, whose idle threads would slow NumPy's
            values, vectors = eigh(
                matrix, subset_by_index=(size - wanted, size - 1), check_finite=False
            )
    else:
        values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors.T[::-1]


def _trusted(values: Array, count: int, scaling: Scaling) -> bool:
    """Whether the first `count` eigenvalues of unscaled columns stand clear of all error."""
    floor = max(TRUSTED * values[0], float(scaling.noise @ scaling.variances))
    return count <= len(values) and bool(values[count - 1] > floor)


def _graded(factor: Array, scaling: Scaling) -> Spectrum:
    """Unscaled components from a full-rank factor of the correlation matrix.

    Units enter only as a scaling of the factor's columns, which does not disturb the relative
    accuracy of a Jacobi SVD. That one is slow, so it runs only where it is needed.
    """
    graded = factor * scaling.deviation[scaling.active]
    _, singular, vectors = np.linalg.svd(graded, full_matrices=False)
    if singular[-1] < TRUSTED * singular[0]:
        from scipy.linalg.lapack import dgejsv

        # Options: scaled rows and columns; left vectors only; no clipping, no perturbation.
        singular, left, _, work, _, failed = dgejsv(
            graded.T, joba=2, jobu=0, jobv=3, jobr=0, jobp=0
        )
        if failed:
            raise np.linalg.LinAlgError("the Jacobi SVD did not converge")
        singular, vectors = singular * work[0] / work[1], left.T
    # A trace of a large component, below a unit vector's rounding, can still swamp a tiny
    # component's scores. Making the scores orthogonal takes it out.
    overlaps = np.linalg.qr(graded @ vectors.T).R
    vectors = np.linalg.solve(overlaps.T / overlaps.diagonal(), vectors)
    return _signed(singular**2, vectors, scaling, len(singular))


def decomposed_matrix(moments: Moments, scaling: Scaling) -> Array:
    """Correlations of the non-constant columns if scaled, else their covariances."""
    if scaling.scale:
        matrix = correlations.from_moments(moments)(scaling.active, scaling.active)
        if np.ndim(scaling.spread):
            matrix *= np.sqrt(np.outer(scaling.variances, scaling.variances))
        return matrix
    return moments.take(scaling.active).products / moments.divisor[0]


def from_moments(moments: Moments, scaling: Scaling, wanted: int | None = None) -> Spectrum:
    """Every component of a tall table, or, with `wanted`, at least that many if it has them."""
    values, vectors = _eigh(decomposed_matrix(moments, scaling), wanted)
    if scaling.scale:
        unit_values, unit_vectors = values, vectors
    else:
        count = wanted or len(values)
        if count < scaling.rows and _trusted(values, count, scaling):
            rank = count if count == len(scaling.active) else None
            return _signed(values[:count], vectors[:count], scaling, rank)
        correlate = correlations.from_moments(moments)
        unit_values, unit_vectors = _eigh(correlate(scaling.active, scaling.active))
    floor = rank_tolerance(len(scaling.active), unit_values[0]) + unit_vectors**2 @ scaling.noise
    real = np.flatnonzero(unit_values > floor)[: scaling.rows - 1]
    if scaling.scale:
        saw_the_end = len(values) == len(scaling.active) or len(real) < len(values)
        rank = len(real) if saw_the_end else None
        return _signed(values[real[:wanted]], vectors[real[:wanted]], scaling, rank)
    if _trusted(values, len(real), scaling):
        return _signed(values[: len(real)], vectors[: len(real)], scaling, len(real))
    return _graded(np.sqrt(unit_values[real, None]) * unit_vectors[real], scaling)


def row_factors(rows: int, weights: Array | None) -> Array:
    """Multipliers for centred rows that make their products covariances."""
    weights = np.ones(rows) if weights is None else weights
    return np.sqrt(weights / (weights.sum() - weights @ weights / weights.sum()))


def gram_matrix(table: Array, roots: Array, scaling: Scaling, scale: bool) -> Array:
    """Products of the centred rows times their `row_factors`. It has the same eigenvalues."""
    factors = scaling.factors(scale)
    everything_counts = (factors == 1).all()

    def products(share: slice) -> Array:
        total = np.zeros((len(table), len(table)))
        step = max(GRAM_COLUMNS, len(table))
        for start in range(share.start, share.stop, step):
            columns = slice(start, min(start + step, share.stop))
            block = scaling.centred(table, columns)
            if not everything_counts:
                block *= factors[columns]
            total += block @ block.T
        return total

    shares = thread_shares(table.shape[1], len(table))
    return np.asarray(sum(ordered_map(products, shares))) * roots * roots[:, None]


def _combine_rows(weights: Array, table: Array, scaling: Scaling, scale: bool) -> Array:
    """weights @ (centred table), over the non-constant columns."""
    weights = np.ascontiguousarray(weights)

    origin = np.zeros(table.shape[1]) if scaling.near_zero else scaling.origin

    def combine(share: slice) -> Array:
        part, own = table[:, share], origin[share]
        pieces = slices(part.shape[1], GRAM_COLUMNS)
        blocks = (part[:, c] if scaling.near_zero else part[:, c] - own[c] for c in pieces)
        return np.hstack([weights @ block for block in blocks])

    combined = np.hstack(list(ordered_map(combine, thread_shares(table.shape[1], len(table)))))
    combined -= np.outer(weights.sum(axis=1), scaling.origin - origin + scaling.offset)
    combined *= scaling.factors(scale)
    return combined if scaling.varies.all() else combined[:, scaling.active]


def from_gram(
    gram: Array, table: Array, roots: Array, scaling: Scaling, wanted: int | None = None
) -> Spectrum:
    """As `from_moments`, for a wide table and its `gram_matrix`."""
    rows, rank = scaling.rows, None
    values, vectors = _eigh(gram)
    count = min(wanted or rows, rows - 1)
    if scaling.scale or not _trusted(values, count, scaling):
        unit_gram = None if scaling.scale else gram_matrix(table, roots, scaling, True)
        unit_values, unit_vectors = (values, vectors) if unit_gram is None else _eigh(unit_gram)
        # Rounding error spreads over all the rows' directions, the largest getting up to 4 shares.
        floor = rank_tolerance(table.shape[1], unit_values[0]) + 4 * scaling.noise.sum() / rows
        rank = int(np.clip(np.sum(unit_values > floor), 1, rows - 1))
        count = min(count, rank)
        if not scaling.scale and not _trusted(values, count, scaling):
            return _graded(
                _combine_rows(unit_vectors[:rank] * roots, table, scaling, True), scaling
            )
    lengths = np.sqrt(values[:count, None])
    eigenvectors = _combine_rows(vectors[:count] / lengths * roots, table, scaling, scaling.scale)
    # A row of little weight has lost its digits in the matrix, and must be scored afresh.
    scores = None if np.ptp(roots) else (vectors[:count] * lengths).T / roots[0]
    rank = count if count == rows - 1 else rank
    return _signed(values[:count], eigenvectors, scaling, rank, scores)
