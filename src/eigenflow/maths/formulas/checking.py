"""Whether a formula holds within its columns' rounding, and whether that could be chance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, log10

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.rounding import FEWEST_DIGITS, written_digits

STORED = 2e-7  # the relative error of numbers that have once been float32
SPARE_BITS = 20  # of evidence, beyond what the search could find in any table
FEWEST_ROWS, QUICK_ROWS = 8, 40
FEWEST_STEPS = 3  # of rounding, that a rounded column's spread must span


@dataclass(frozen=True)
class Formula:
    """A column, and how it is computed. `text` has {0} for the first of `sources`, and so on."""

    column: int
    sources: list[int]
    text: str
    r2: float = 1.0


@dataclass(frozen=True)
class Shape:
    """A formula but for any factor and offset. `compute` takes each source's values."""

    sources: list[int]
    text: str
    compute: Callable[..., Array]
    offset: float = 0  # an estimate, if one is needed


class Columns:
    """A sample of a table, with NaN in its gaps. `whole` gives a column's value in every row."""

    def __init__(self, sample: Array, whole: Callable[[int], Array]) -> None:
        self.sample, self.whole = np.asfortranarray(sample), whole
        self.values = [np.unique(column[~np.isnan(column)]) for column in self.sample.T]
        self._digits: dict[int, tuple[int, int]] = {}

    @cached_property
    def first_errors(self) -> Array:
        first = self.sample[:QUICK_ROWS].T
        return np.column_stack([self.error(j, own, False) for j, own in enumerate(first)])

    def is_whole(self, column: int) -> bool:
        return not np.any(self.values[column] % 1)

    def error(self, column: int, values: Array, is_source: bool) -> Array:
        """How far these values of a column may lie from what they were before rounding."""
        if column not in self._digits:
            self._digits[column] = written_digits(
                self.values[column][:: len(self.values[column]) // 200 + 1]
            )
        (decimals, digits), sizes = self._digits[column], np.abs(values)
        places = np.full(len(values), float(decimals))
        if digits >= FEWEST_DIGITS:
            places = np.minimum(places, digits - 1 - np.floor(np.log10(np.maximum(sizes, 1e-300))))
        # Zeros and small whole numbers that go into a formula are counts or codes.
        is_exact = is_source & ((sizes == 0) | ((decimals == 0) & (sizes < 100)))
        return np.where(is_exact, 0, 0.5 * 10.0**-places + STORED * sizes)

    def known(self, columns: list[int], everywhere: bool = False) -> list[Array]:
        """These columns, in the rows that have them all."""
        parts = [self.whole(j) if everywhere else self.sample[:, j] for j in columns]
        is_known = ~np.any([np.isnan(part) for part in parts], axis=0)
        return parts if is_known.all() else [part[is_known] for part in parts]


def roundest(low: float, high: float) -> float:
    """The number of fewest digits from `low` to `high`."""
    if low <= 0 <= high:
        return 0.0
    top = floor(log10(max(abs(low), abs(high))))
    for unit in (step * 10.0**k for k in range(top, top - 15, -1) for step in (1, 0.5)):
        if ceil(low / unit - 1e-9) <= floor(high / unit + 1e-9):
            nearest = round((low + high) / 2 / unit)
            return float(f"{nearest * unit:.15g}")
    return (low + high) / 2


def number(value: float) -> str:
    return np.format_float_positional(value + 0.0, 12, fractional=False, trim="-")


def _reach(table: Columns, shape: Shape, parts: list[Array], value: Array) -> Array:
    """How far the rounding of its sources can move a shape's value."""
    reach = STORED * np.abs(value)
    for k, (source, part) in enumerate(zip(shape.sources, parts, strict=True)):
        error = table.error(source, part, is_source=True)
        ends = [shape.compute(*parts[:k], part + e, *parts[k + 1 :]) for e in (-error, error)]
        reach += np.nan_to_num(np.fmax(*np.abs(np.array(ends) - value)), posinf=0)
    return reach


def _with_constants(text: str, factor: float, offset: float) -> str:
    if text.startswith("1 / ") and factor != 1:
        text = f"{number(factor)}{text[1:]}"
    elif (
        abs(factor) < 1
        and (abs(factor) < 0.01 or len(number(1 / factor)) <= len(number(factor)))
        and len(number(1 / factor)) < 10
    ):
        text = f"{text} / {number(1 / factor)}"
    elif factor != 1:
        text = f"-{text}" if factor == -1 else f"{number(factor)} * {text}"
    return f"{text} {'-' if offset < 0 else '+'} {number(abs(offset))}" if offset else text


def _constants(
    shape: Shape, z: Array, value: Array, own: Array, reach: Array
) -> Iterator[tuple[float, float]]:
    """Factors and offsets with which the shape holds in these rows, the plainest first."""
    offsets = [0.0, *(float(f"{shape.offset:.{digits}g}") for digits in range(1, 10))]
    moves = np.abs(value) > reach
    for offset in dict.fromkeys(offsets) if moves.any() else ():
        guess = float(np.median((z - offset)[moves] / value[moves]))
        middles, slack = (z - offset)[moves] / value[moves], (own + abs(guess) * reach)[moves]
        slack = slack / np.abs(value[moves])
        low, high = float(np.max(middles - slack)), float(np.min(middles + slack))
        if low <= high and low * high > 0:
            factors = [roundest(low, high), 1 / roundest(1 / high, 1 / low)]
            factors.sort(key=lambda factor: min(len(number(factor)), len(number(1 / factor))))
            yield factors[0], offset
            # Other rows may rule the first out.
            yield roundest(0.55 * low + 0.45 * high, 0.45 * low + 0.55 * high), offset


def _evidence(z: Array, parts: list[Array], misses: Array, slack: Array, is_fitted: bool) -> float:
    """The bits by which so close a fit in these rows surprises.

    Constants that were fitted must beat a straight line, which correlated columns have anyway.
    """
    rows = np.unique(np.column_stack(parts), axis=0, return_index=True)[1]
    spread = np.abs(z - np.median(z))
    if is_fitted:
        design = np.column_stack([part - part.mean() for part in parts])
        spread = np.abs(z - z.mean() - design @ np.linalg.lstsq(design, z - z.mean())[0])
    steps = np.quantile(spread, 0.75) / slack[rows]
    bits = float(np.sum(np.log2(np.maximum(steps, 1))))
    if not is_fitted and np.all(misses <= 1e-9 * np.abs(z)):  # exact, so even codes can tell
        counts = np.unique(z, return_counts=True)[1]
        return max(bits, float(-counts @ np.log2(counts / len(z))))
    return bits if len(rows) >= FEWEST_ROWS and np.median(steps) >= FEWEST_STEPS else 0


def _holds_everywhere(
    table: Columns, column: int, shape: Shape, factor: float, offset: float
) -> bool:
    z, *parts = table.known([column, *shape.sources], everywhere=True)
    value = shape.compute(*parts)
    misses = np.abs(z - offset - factor * value)
    # The usual step of rounding settles most rows, at little cost.
    rest = np.flatnonzero(~(misses <= table.error(column, np.zeros(1), is_source=False)))
    reach = _reach(table, shape, [part[rest] for part in parts], value[rest])
    return bool(np.all(misses[rest] <= table.error(column, z[rest], False) + abs(factor) * reach))


def _may_hold(table: Columns, column: int, shape: Shape) -> bool:
    """A quick test on a few rows: whether the best factor and offset leave only rounding."""
    involved = [column, *shape.sources]
    first = table.sample[:QUICK_ROWS, involved]
    known = ~np.isnan(first).any(axis=1)
    (z, *parts), (own, *errors) = first[known].T, table.first_errors[np.ix_(known, involved)].T
    value = shape.compute(*parts)
    if len(z) < 3 or not np.ptp(value) > 0:
        return bool(np.isfinite(value).all())
    moved = (shape.compute(*parts[:k], parts[k] + e, *parts[k + 1 :]) for k, e in enumerate(errors))
    reach, centred = sum(np.abs(each - value) for each in moved), value - value.mean()
    factor = z @ centred / (centred @ centred)
    misses, slack = z - z.mean() - factor * centred, own + abs(factor) * reach
    return not misses @ misses > 2 * slack @ slack


@np.errstate(all="ignore")
def confirmed(table: Columns, column: int, shape: Shape) -> Formula | None:
    """The shape as the column's formula, if it holds in every row and not by chance."""
    if not _may_hold(table, column, shape):
        return None
    z, *parts = table.known([column, *shape.sources])
    value = shape.compute(*parts)
    if len(z) < FEWEST_ROWS or not np.isfinite(value).all():
        return None
    own, reach = table.error(column, z, False), _reach(table, shape, parts, value)
    for factor, offset in _constants(shape, z, value, own, reach):
        misses, slack = np.abs(z - offset - factor * value), own + abs(factor) * reach
        if np.any(misses > slack):
            continue
        slack = own if np.all(misses <= own) else slack  # the sources were not rounded
        is_fitted = bool(offset) or bool(round(log10(abs(factor)), 9) % 1)
        is_line = shape.text == "{0}"
        search = (len(parts) + 1) * np.log2(20 * table.sample.shape[1]) + 10 * is_fitted
        if _evidence(z, parts, misses, slack, is_fitted and not is_line) < search + SPARE_BITS:
            return None
        if _holds_everywhere(table, column, shape, factor, offset):
            r2 = 1 - float(np.mean(misses**2) / z.var())
            return Formula(column, shape.sources, _with_constants(shape.text, factor, offset), r2)
    return None
