"""Which columns follow from earlier ones: exactly, up to rounding, or nearly."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf, lgamma, log

import numpy as np

from eigenflow.maths.blocks import Array, slices
from eigenflow.maths.correlations import Correlate
from eigenflow.maths.equations import MOST_TERMS, Equation, fit_equation, long_equation
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import rank_tolerance

ROUNDING_R2 = 0.99
ROUNDING_FACTOR = 3  # how far the residual variance may exceed the rounding variance
REAL_NOISE = 25  # times the rounding variance: noise that few rows must not pass off as rounding
SHORT = 4  # equations of up to this many terms are tried one length at a time
LONG = 30  # the most terms in a near equation
LEEWAYS = (1, 10, 100, 1000, 10_000)  # for the error that an exact relation may have
CHANCE = 0.001  # how often a table of pure noise may show any inexact dependency
EXTRA_COLUMNS = 1000  # a wide table is searched this far past its number of rows
MOST_ERROR = 1e-7  # nearly dependent terms make the error bound useless, not the relation exact
PANEL = 64
MOST_TRIALS = 150  # in a large table, the columns for which an inexact equation is sought


@dataclass(frozen=True)
class Dependency:
    """A column that follows from others: exactly, up to rounding, or nearly."""

    column: int
    kind: str
    equation: Equation


@dataclass(frozen=True)
class _Regression:
    """One standardized column on the columns kept before it."""

    column: int
    kept: list[int]
    combination: Array  # over all columns up to this one: minus the coefficients, then 1
    residual: float
    inverse_diagonal: Array

    def losses(self) -> Array:
        """How much the residual would grow without each kept column."""
        return self.combination[self.kept] ** 2 / self.inverse_diagonal[self.kept]


def _sweep(
    matrix: Array,
    skip: Callable[[_Regression], bool],
    most: int,
    is_over: Callable[[], bool] = lambda: False,
) -> list[int]:
    """Regress each column on those kept before it, until `most` are kept.

    This is Gram-Schmidt on the correlations, a panel at a time so that BLAS does the work.
    """
    kept: list[int] = []
    orthonormal = np.zeros((min(most, len(matrix)), len(matrix)))
    inverse_diagonal = np.zeros(len(matrix))
    for panel in slices(len(matrix), PANEL):
        earlier = orthonormal[: len(kept), : panel.start]
        along = earlier @ matrix[: panel.start, panel]
        residuals = matrix[panel, panel] - along.T @ along
        combinations = np.hstack([-along.T @ earlier, np.eye(len(residuals))])
        for i, column in enumerate(range(panel.start, panel.stop)):
            if len(kept) == most or is_over():
                return kept
            combination, residual = combinations[i, : column + 1], residuals[i, i]
            if skip(_Regression(column, kept, combination, max(residual, 0), inverse_diagonal)):
                continue
            residual = max(residual, 1e-16 * combination @ combination)
            orthonormal[len(kept), : column + 1] = combination / np.sqrt(residual)
            inverse_diagonal[: column + 1] += combination**2 / residual
            kept.append(column)
            shares = residuals[i + 1 :, i] / residual
            combinations[i + 1 :] -= np.outer(shares, combinations[i])
            residuals[i + 1 :] -= np.outer(shares, residuals[i])
    return kept


def _stepwise(
    matrix: Array, column: int, kept: list[int], most: int
) -> tuple[list[int], list[float]]:
    """Kept columns, each the best addition to those before it, and the residual after each."""
    shared, own = matrix[column, kept], np.ones(len(kept))
    directions = np.zeros((0, len(kept)))
    chosen, residuals, among = list[int](), [1.0], np.array(kept)
    for _ in range(min(most, len(kept))):
        best = int(np.argmax(np.where(own > 1e-12, shared**2 / np.maximum(own, 1e-12), -1)))
        if own[best] <= 1e-12:
            break
        direction = (matrix[kept[best], among] - directions[:, best] @ directions) / own[
            best
        ] ** 0.5
        residuals.append(residuals[-1] - shared[best] ** 2 / own[best])
        shared = shared - direction * shared[best] / own[best] ** 0.5
        own = own - direction**2
        directions = np.vstack([directions, direction])
        chosen.append(kept[best])
    return chosen, residuals[1:]


def _log_choices(choices: int, terms: int) -> float:
    return lgamma(choices + 1) - lgamma(terms + 1) - lgamma(choices - terms + 1)


def _log_chance_of_rounding(squares: float, terms: int, choices: int, rows: int) -> float:
    """A bound on the log probability that real noise leaves so little for some choice of terms.

    `squares` is the residual sum of squares in units of the rounding variance.
    """
    half = (rows - 1 - terms) / 2  # the lower tail of chi-squared is under its series' first term
    tail = half * log(max(squares / REAL_NOISE / 2, 1e-300)) - lgamma(half + 1)
    return _log_choices(choices, terms) + tail


def _log_chance(residual: float, terms: int, choices: int, rows: int) -> float:
    """A bound on the log probability that any `terms` of `choices` noise columns fit this well."""
    a, b = (rows - 1 - terms) / 2, terms / 2
    if a <= 0 or residual >= 1:
        return inf
    subsets = _log_choices(choices, terms)
    tail = a * log(max(residual, 1e-300)) + min(b - 1, 0) * log(1 - residual)
    return subsets + tail + lgamma(a + b) - lgamma(a + 1) - lgamma(b)


@dataclass
class _Search:
    """The search over one set of columns. Positions are into `columns`."""

    columns: Array
    matrix: Array
    scaling: Scaling
    means: Array
    found: list[Dependency]
    trials: int = 0

    def __post_init__(self) -> None:
        self.deviations = self.scaling.deviation[self.columns]
        # The largest row sum bounds the largest eigenvalue.
        tolerance = rank_tolerance(len(self.matrix), max(np.abs(row).sum() for row in self.matrix))
        self.error = (
            tolerance + self.scaling.noise[np.searchsorted(self.scaling.active, self.columns)]
        )

    def _solve(self, column: int, terms: list[int]) -> tuple[Array, float]:
        shared = self.matrix[terms, column]
        coefficients = np.linalg.solve(self.matrix[np.ix_(terms, terms)], shared)
        return coefficients, max(1 - float(coefficients @ shared), 0)

    def _equation(self, column: int, terms: list[int], exact: bool) -> Equation:
        involved = [*sorted(terms), column]
        positions = self.columns[involved]
        return fit_equation(
            positions[:-1].tolist(),
            self.matrix[np.ix_(involved, involved)],
            self.means[positions],
            self.deviations[involved],
            self.error[involved] if exact else None,
            self.scaling.rows,
        )

    def error_of(self, fit: _Regression) -> float:
        """The residual that floating-point error alone could leave."""
        return float(fit.combination**2 @ self.error[: fit.column + 1])

    def exact(self, fit: _Regression, leeway: float) -> bool:
        """Record an exact dependency if the fit is one, and return whether it is."""
        most = MOST_ERROR + 10 * self.error[: fit.column + 1].max()
        error = min(self.error_of(fit), most)
        if not fit.kept or fit.residual > min(error * leeway, most):
            return False
        terms = np.array(fit.kept)[fit.losses() > error].tolist()
        if len(terms) > MOST_TERMS:  # never printed whole, so not worth fitting again
            involved = [*terms, fit.column]
            positions, slopes = self.columns[involved], -fit.combination[terms]
            equation = long_equation(
                positions[:-1].tolist(), slopes, self.means[positions], self.deviations[involved]
            )
            self.found.append(Dependency(int(positions[-1]), "exact", equation))
            return True
        if not terms or self._solve(fit.column, terms)[1] > 10 * max(error, fit.residual):
            terms = fit.kept
        equation = self._equation(fit.column, terms, exact=True)
        self.found.append(Dependency(int(self.columns[fit.column]), "exact", equation))
        return True

    def _candidates(
        self, fit: _Regression, long_too: bool, near: float | None
    ) -> Iterator[list[int]]:
        """Sets of terms to try, shortest first."""
        stepwise, _ = _stepwise(self.matrix, fit.column, fit.kept, SHORT)
        # Stepwise search misses columns that matter only together, as in a difference.
        ranked = [fit.kept[i] for i in np.argsort(-fit.losses(), kind="stable")]
        for size in range(1, min(SHORT, len(ranked)) + 1):
            yield stepwise[:size]
            if set(ranked[:size]) != set(stepwise[:size]):
                yield ranked[:size]
        freedom = max(self.scaling.rows - 1 - len(ranked), 1)
        needed = int(np.sum(fit.losses() > 16 * fit.residual / freedom))
        if near:  # a sum of many parts, none of which could be spared
            parts = int(np.sum(fit.losses() > max(fit.residual, 16 * fit.residual / freedom)))
            if SHORT < parts <= LONG:
                yield ranked[:parts]
            longer, residuals = _stepwise(self.matrix, fit.column, fit.kept, LONG)
            enough = next((n for n, left in enumerate(residuals, 1) if left < (1 - near) / 2), 0)
            if enough > SHORT:
                yield longer[:enough]
        if long_too:
            if SHORT < needed < len(ranked):
                yield ranked[:needed]
            yield ranked

    def inexact(self, fit: _Regression, rounding: Array, near: float | None) -> bool:
        """Record a rounding or near dependency. True if the column adds no dimension."""
        rows, column = self.scaling.rows, fit.column
        if not fit.kept or 1 - fit.residual < min(near or 1, ROUNDING_R2):
            return False
        self.trials += 1

        def is_rounding(residual: float, terms: int, carried: float) -> bool:
            # The 2 allows for the scatter of a variance that rests on very few rows.
            allowed = ROUNDING_FACTOR * carried * (rows - 1 - terms + 2) / (rows - 1)
            return 1 - residual >= ROUNDING_R2 and residual < allowed

        def is_shown(terms: list[int], residual: float, carried: float) -> bool:
            """Whether the rows are enough to tell rounding from a little noise."""
            squares = residual * (rows - 1) / carried
            chance = _log_chance_of_rounding(squares, len(terms), len(fit.kept), rows)
            return len(terms) == 1 or chance + log(len(rounding)) < log(10 * CHANCE)

        carried = float(fit.combination**2 @ rounding[: column + 1])
        nearest = None
        for terms in self._candidates(fit, is_rounding(fit.residual, len(fit.kept), carried), near):
            coefficients, residual = self._solve(column, terms)
            chance = _log_chance(residual, len(terms), len(fit.kept), rows) + log(len(rounding))
            # A plain change of unit is believed on less evidence: very few rows can give no more.
            if chance > log(50 * CHANCE if len(terms) == 1 else CHANCE):
                continue
            carried = rounding[column] + float(coefficients**2 @ rounding[terms])
            if is_rounding(residual, len(terms), carried) and is_shown(terms, residual, carried):
                equation = self._equation(column, terms, exact=False)
                self.found.append(Dependency(int(self.columns[column]), "rounding", equation))
                return True
            is_short = len(terms) <= LONG and chance <= log(CHANCE)
            if near and not nearest and is_short and 1 - residual > near:
                equation = self._equation(column, terms, exact=False)
                adjusted = 1 - (1 - equation.r2) * (rows - 1) / (rows - 1 - len(terms))
                nearest = equation if adjusted > near else None
        if nearest:
            self.found.append(Dependency(int(self.columns[column]), "near", nearest))
        return False


@dataclass(frozen=True)
class Dependencies:
    """The dependencies that a search found, and the dimension that they leave."""

    found: list[Dependency]  # in column order
    dimension: int
    rows_ran_out: bool  # the rows, not the columns, bound the rank
    searched: int | None = None  # how many columns were tried for inexact ones, if not all


def _find_exact(search: _Search, rank: int | None, leeway: float) -> tuple[list[int], bool]:
    """The independent columns, and whether the search ended because the rows ran out."""
    scaling, found = search.scaling, search.found
    spare, freedom = len(scaling.active) - (rank or 0), scaling.rows - 1
    is_wide, ran_out = len(scaling.origin) >= scaling.rows, False

    def is_exact(fit: _Regression) -> bool:
        nonlocal ran_out
        full = len(fit.kept) == (rank or freedom)
        if (
            ran_out
            or len(found) == spare
            or not search.exact(fit, leeway * len(search.matrix) if is_wide and full else leeway)
        ):
            return ran_out
        # Repeated rows run out before rows - 1. From there on, every column needs all the others.
        needs_all = len(found[-1].equation.terms) > max(0.9 * len(fit.kept), min(freedom / 2, 10))
        if is_wide and needs_all and (full or not rank) and len(search.columns) - fit.column > 10:
            ran_out = bool(found.pop())
        return True

    kept = _sweep(search.matrix, is_exact, freedom if is_wide else len(search.columns))
    return kept, ran_out or (is_wide and len(kept) == freedom)


def _are_independent(matrix: Array, scaling: Scaling) -> bool:
    """Whether a Cholesky factorization shows the columns to be linearly independent.

    This spares the search in most tables. The last few always come close, so they are left out.
    """
    from scipy.linalg import cholesky  # slow to import, but twice as quick as NumPy's

    try:
        residuals = cholesky(matrix[:-10, :-10].T, check_finite=False).diagonal() ** 2
    except np.linalg.LinAlgError:
        return False
    return bool(residuals.min() > 1e-9 + 1000 * scaling.noise.max())


def find_dependencies(
    correlate: Correlate,
    scaling: Scaling,
    means: Array,
    rounding_variance: Callable[[Array], Array],
    rank: int | None = None,
    near: float | None = None,
    is_large: bool = False,
) -> Dependencies:
    """Find the columns that are linear in earlier ones: exactly, up to rounding, or nearly.

    `rounding_variance` is asked about the columns that need it.

    A known `rank` settles borderline cases, so that the exact dependencies agree with it.
    """
    found: list[Dependency] = []
    columns = scaling.active[: scaling.rows + EXTRA_COLUMNS]
    if len(columns) < 2:
        return Dependencies(found, len(columns), False)
    matrix, all_searched = correlate(columns, columns), len(columns) == len(scaling.active)
    kept, ran_out = list(range(len(columns))), False
    is_plain = rank == len(scaling.active)
    if is_large and rank == scaling.rows - 1 and _are_independent(matrix[:rank, :rank], scaling):
        kept, ran_out, is_plain = kept[:rank], rank < len(columns), True
    # A borderline relation may lower the rank and yet just miss being exact. The same leeway for
    # all columns then finds that one, and not whichever column comes last.
    for leeway in () if is_plain else LEEWAYS:
        found.clear()
        kept, ran_out = _find_exact(_Search(columns, matrix, scaling, means, found), rank, leeway)
        if ran_out or not rank or len(kept) <= rank:
            break
    independent, last_listed = len(kept), columns[kept[-1] if ran_out else -1]
    if ran_out:
        # The later columns follow trivially and are not listed. They may still supply the
        # dimensions that rounding takes from the earlier ones.
        kept += range(kept[-1] + 1, len(columns))
    if len(kept) < len(columns):
        columns, matrix = columns[kept], matrix[np.ix_(kept, kept)]
    search = _Search(columns, matrix, scaling, means, found)
    rounding = rounding_variance(columns) / search.deviations**2

    reached = 0

    def is_over() -> bool:
        return is_large and search.trials >= MOST_TRIALS

    def adds_nothing(fit: _Regression) -> bool:
        nonlocal reached
        reached = fit.column + 1
        listed = columns[fit.column] <= last_listed
        if not listed and fit.residual <= search.error_of(fit):
            return True
        return search.inexact(fit, rounding, near if listed else None)

    left = independent
    if near or rounding.any():
        left = len(_sweep(matrix, adds_nothing, independent, is_over))
        left = min(left + len(columns) - reached, independent) if is_over() else left
    if rank:  # columns that were not searched count in full
        left = min(left, rank) if all_searched else rank - (independent - left)
    listed = sorted((d for d in found if d.column <= last_listed), key=lambda d: d.column)
    return Dependencies(listed, left, ran_out, reached if is_over() else None)
