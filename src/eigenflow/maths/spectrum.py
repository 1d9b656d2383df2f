"""Eigenvalues and eigenvectors, up to the rank and no further."""

from dataclasses import dataclass, replace

import numpy as np

from eigenflow.maths import correlations
from eigenflow.maths.blocks import Array, single_thread
from eigenflow.maths.lanczos import of_matrix
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import Scaling

TIE = 1e-9
# A symmetric eigensolver errs by epsilon times the largest eigenvalue, so it is trusted down to
# this share of it. An SVD works on square roots and is trusted down to the square of this share.
TRUSTED = 1e-6


@dataclass(frozen=True)
class Spectrum:
    """Eigenvalues in falling order, and an eigenvector per row over the non-constant columns."""

    eigenvalues: Array
    eigenvectors: Array  # of a very wide table, only the first
    total: float  # the variance of all components, of which `eigenvalues` may be only the first
    rank: int | None  # if it is known
    scores: Array | None = None  # of the fitted rows, where the decomposition gave them for free

    @property
    def is_complete(self) -> bool:
        """Whether it holds every eigenvalue up to the rank."""
        return len(self.eigenvalues) == self.rank

    @property
    def shares(self) -> Array:
        """Each component's explained variance ratio."""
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


def signed(
    eigenvalues: Array,
    eigenvectors: Array,
    scaling: Scaling,
    rank: int | None,
    scores: Array | None = None,
) -> Spectrum:
    """A spectrum whose eigenvectors, and any scores, have a fixed sign.

    The entry of largest magnitude is positive; in a tie the first column decides.
    """
    eigenvectors, signs = np.ascontiguousarray(eigenvectors), np.ones(len(eigenvectors))
    for k, vector in enumerate(eigenvectors):
        sizes = np.abs(vector)
        signs[k] = np.sign(vector[np.argmax(sizes >= sizes.max() - TIE)])
        vector *= signs[k]
    # The two sums differ only by rounding, but the first makes all the shares add up to 1.
    total = np.cumsum(eigenvalues)[-1] if len(eigenvalues) == rank else scaling.variances.sum()
    scores = None if scores is None else scores[:, : len(signs)] * signs
    return Spectrum(eigenvalues, eigenvectors, float(total), rank, scores)


def orthonormal(spectrum: Spectrum) -> Spectrum:
    """The spectrum with its eigenvectors made orthonormal.

    This is for the vectors of a Gram matrix that holds more than its rows do.
    """
    q, r = np.linalg.qr(spectrum.eigenvectors.T)
    vectors = (q * np.where(r.diagonal() < 0, -1, 1)).T
    return replace(spectrum, eigenvectors=np.ascontiguousarray(vectors), scores=None)


def eigenpairs(matrix: Array, wanted: int | None = None) -> tuple[Array, Array]:
    """The eigenvalues and eigenvectors of a symmetric matrix.

    In falling order, with the vectors as rows: all of them, or at least the `wanted` first.
    """
    size = len(matrix)
    if wanted and size > max(1000, 20 * wanted):
        found = of_matrix(matrix, lambda _: wanted)
        if found:
            return found
    if wanted and size > max(200, 8 * wanted):
        from scipy.linalg import eigh  # slow to import, and only the estimator asks for a few

        with single_thread():  # SciPy has its own BLAS, whose idle threads would slow NumPy's
            values, vectors = eigh(
                matrix, subset_by_index=(size - wanted, size - 1), check_finite=False
            )
    else:
        values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors.T[::-1]


def is_trusted(values: Array, count: int, scaling: Scaling) -> bool:
    """Whether the first `count` eigenvalues of unscaled columns stand clear of all error."""
    floor = max(TRUSTED * values[0], float(scaling.noise @ scaling.variances))
    return count <= len(values) and bool(values[count - 1] > floor)


def graded_spectrum(factor: Array, scaling: Scaling) -> Spectrum:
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
    return signed(singular**2, vectors, scaling, len(singular))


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
    values, vectors = eigenpairs(decomposed_matrix(moments, scaling), wanted)
    if scaling.scale:
        unit_values, unit_vectors = values, vectors
    else:
        count = wanted or len(values)
        if count < scaling.rows and is_trusted(values, count, scaling):
            rank = count if count == len(scaling.active) else None
            return signed(values[:count], vectors[:count], scaling, rank)
        correlate = correlations.from_moments(moments)
        unit_values, unit_vectors = eigenpairs(correlate(scaling.active, scaling.active))
    floor = rank_tolerance(len(scaling.active), unit_values[0]) + unit_vectors**2 @ scaling.noise
    real = np.flatnonzero(unit_values > floor)[: scaling.rows - 1]
    if scaling.scale:
        saw_the_end = len(values) == len(scaling.active) or len(real) < len(values)
        rank = len(real) if saw_the_end else None
        return signed(values[real[:wanted]], vectors[real[:wanted]], scaling, rank)
    if is_trusted(values, len(real), scaling):
        return signed(values[: len(real)], vectors[: len(real)], scaling, len(real))
    return graded_spectrum(np.sqrt(unit_values[real, None]) * unit_vectors[real], scaling)


def from_leading(
    found: tuple[Array, Array] | None, scaling: Scaling, strict: bool
) -> Spectrum | None:
    """A spectrum from the leading eigenvalues and vectors, or None if they were not found.

    If `strict`, None where unscaled ones are so small that only a full decomposition has all their
    digits.
    """
    if not found:
        return None
    (values, vectors), size = found, len(scaling.active)
    if strict and not scaling.scale and not is_trusted(values, len(values), scaling):
        return None
    floor = rank_tolerance(size, values[0]) + vectors**2 @ (scaling.noise * scaling.variances)
    count = int(np.clip(np.sum(values > floor), 1, scaling.rows - 1))
    is_all = count < len(values) or values.sum() > (1 - 1e-12) * scaling.variances.sum()
    return signed(values[:count], vectors[:count], scaling, count if is_all else None)


def cholesky_rank(unit_matrix: Array, scaling: Scaling) -> int:
    """The numerical rank, by pivoted Cholesky factorization.

    It takes the correlations or the standardized rows' Gram matrix, and overwrites it.
    """
    from scipy.linalg.lapack import dpstrf  # slow to import

    size, largest = len(unit_matrix), float(np.linalg.norm(unit_matrix))  # a close upper bound
    # A pivot carries the rounding errors of all the columns that it was reduced by.
    noise = 100 * scaling.noise.max() * unit_matrix.diagonal().max()
    tolerance = rank_tolerance(size, largest) + min(noise, 1e-3)
    rank = dpstrf(unit_matrix.T, tol=tolerance, overwrite_a=True)[2]
    return int(np.clip(rank, 1, scaling.rows - 1))
