"""A linear relation as a short equation in the columns' own units."""

from dataclasses import dataclass, replace

import numpy as np

from eigenflow.maths.blocks import Array

FEWEST_DIGITS = 4
MOST_TERMS = 50  # that are printed
SPARE_ROWS = 5  # beyond one for each term, which any equation can be made to fit
WEIGHTY_ROWS = 3
PRINTING_LOSS = 1e-5  # the share of variance that shortening the numbers may cost


@dataclass(frozen=True)
class Equation:
    """A column as a linear function of others, with the R squared of the fit."""

    terms: list[int]
    coefficients: list[float]
    intercept: float
    r2: float  # of the numbers as printed


def _shortened(value: float, digits: int) -> float:
    """The value rounded to `digits`, unless it is a short decimal already, like 273.15."""
    natural = float(f"{value:.7g}")
    if digits < 7 and abs(natural - value) <= 1e-11 * abs(value):
        return natural
    return float(f"{value:.{digits}g}")


def fit_equation(
    terms: list[int], matrix: Array, means: Array, deviations: Array, error: Array | None, rows: int
) -> Equation:
    """Least squares for the last column of the correlation `matrix` on the others.

    `error` is each column's floating-point error if the relation is exact, else None.
    """
    inner, shared, centres = matrix[:-1, :-1], matrix[:-1, -1], means / deviations
    best, lever = np.linalg.solve(inner, np.column_stack([shared, centres[:-1]])).T
    residual = max(1 - float(best @ shared), 0)

    def loss(slopes: Array, constant: float) -> float:
        """Variance lost against the best fit, in standard units."""
        bias = centres[-1] - slopes @ centres[:-1] - constant
        return float((slopes - best) @ inner @ (slopes - best) + bias**2)

    slopes, constant = best, float(centres[-1] - best @ centres[:-1])
    # Leave the intercept out where the data cannot tell it from zero.
    leverage = 1 + float(centres[:-1] @ lever)
    if error is None:
        negligible = residual * min(0.5, 6 / rows)
    else:
        negligible = float(np.append(best, 1) ** 2 @ error)
    if constant**2 / leverage <= negligible:
        slopes, constant = best + lever * constant / leverage, 0.0

    units = deviations[-1] / deviations[:-1]
    allowed = loss(slopes, constant) + PRINTING_LOSS + 0.01 * residual
    for digits in range(FEWEST_DIGITS, 16):
        coefficients = [_shortened(value, digits) for value in (slopes * units).tolist()]
        intercept = _shortened(constant * deviations[-1], digits)
        lost = loss(np.array(coefficients) / units, intercept / deviations[-1])
        if lost <= allowed:
            break
    return Equation(terms, coefficients, intercept, 1 - residual - lost)


def abridged(equation: Equation) -> Equation:
    """The equation with only the coefficients that are printed, if it is a long one."""
    if len(equation.terms) <= MOST_TERMS:
        return equation
    first = [_shortened(value, 7) for value in equation.coefficients[:MOST_TERMS]]
    return replace(equation, coefficients=first)


def long_equation(terms: list[int], slopes: Array, means: Array, deviations: Array) -> Equation:
    """An exact equation in the columns' own units, from its standardized `slopes`.

    The subject's mean and deviation come last.
    """
    coefficients = (slopes * deviations[-1] / deviations[:-1]).tolist()
    intercept = float(means[-1] - means[:-1] @ coefficients)
    is_zero = abs(intercept) < 1e-6 * deviations[-1]
    return Equation(terms, coefficients, 0.0 if is_zero else _shortened(intercept, 10), 1.0)


@dataclass(frozen=True)
class Check:
    """How well an equation fits actual rows, with and without the most extreme ones."""

    rows: int  # the complete ones
    r2: float
    usual_r2: float  # without the few rows that weigh most
    is_anecdotal: bool  # the columns differ from their usual values in too few rows


def _r2(errors: Array, values: Array) -> float:
    spread = np.sum((values - values.mean()) ** 2)
    return float(1 - errors @ errors / spread) if spread else 0.0


def check_equation(equation: Equation, departures: Array, usual: Array) -> Check:
    """Measure how well an equation fits some rows.

    The rows hold its terms and then its subject, given as departures from `usual` values.
    """
    signs = np.append(np.negative(equation.coefficients), 1)
    errors = departures @ signs + (usual @ signs - equation.intercept)
    is_complete = ~np.isnan(errors)
    errors, values = errors[is_complete], departures[is_complete, -1]
    if (rows := len(errors)) < 2:
        return Check(rows, np.nan, np.nan, False)
    telling = int(np.sum(departures.any(axis=1) & is_complete))
    is_anecdotal = telling < min(rows / 2, len(equation.terms) + SPARE_ROWS)
    count = rows - min(WEIGHTY_ROWS, rows // 10)
    rest = np.argpartition(np.abs(values), count - 1)[:count]
    return Check(rows, _r2(errors, values), _r2(errors[rest], values[rest]), is_anecdotal)
