"""Arithmetic that might give a column: proposed from a few rows, and the simplest first."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations, islice
from math import prod

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.formulas.checking import FEWEST_ROWS, Columns, Shape, number, roundest

SCREENED_ROWS = 60
LEFT_OVER = 0.01  # of the variance: a proposal that leaves more is not checked
TRIED = 4  # proposals of each kind
EXPONENTS = np.array([1, 2, 3, 4, 5, 6, 0.5, 1.5, 0.25, 0.75, 1 / 3, 2 / 3])
FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "log({0})": np.log,
    "log1p({0})": np.log1p,
    "exp({0})": np.exp,
    "10 ** {0}": lambda x: 10.0**x,
    "abs({0})": np.abs,
    "{0} ** 2": np.square,
    "sqrt({0})": np.sqrt,
    "1 / {0}": np.reciprocal,
}
BASES = {"log": 1.0, "log10": np.log(10), "log2": np.log(2)}


def _complete(table: Columns, z: Array, usable: Array, most: int) -> tuple[Array, Array]:
    """Rows that have `z`, and usable columns that have no gap in them. The gappiest give way."""
    rows, columns = np.flatnonzero(np.isfinite(z))[: 10 * most], usable
    gaps = np.isnan(table.sample[np.ix_(rows, columns)])
    while len(columns) and np.sum(~gaps.any(axis=1)) < min(2 * FEWEST_ROWS, len(rows) / 2):
        kept = np.arange(len(columns)) != gaps.sum(axis=0).argmax()
        columns, gaps = columns[kept], gaps[:, kept]
    return rows[~gaps.any(axis=1)][:most], columns


def _units(columns: Array) -> tuple[Array, Array]:
    """The columns about their means and of length 1, or zero if they cannot be; and the lengths."""
    centred = np.nan_to_num(columns - columns.mean(axis=0), posinf=0, neginf=0)
    lengths = np.linalg.norm(centred, axis=0)
    is_usable = np.isfinite(columns).all(axis=0) & (lengths > 1e-9 * np.abs(columns).max(axis=0))
    return np.where(is_usable, centred / lengths, 0), lengths


def _best(left: Array) -> list[int]:
    """Where the least is left over. In a tie, as between a column and its copy, the earlier."""
    close = np.flatnonzero(left < LEFT_OVER)
    return close[np.argsort(left[close].round(7), kind="stable")][:TRIED].tolist()


def _functions(z: Array, x: Array, columns: Array, with_lines: bool) -> Iterator[Shape]:
    """One column's logarithm, root, square or the like."""
    unit = _units(z[:, None])[0][:, 0]
    # A curve must leave much less than a line does, or the columns are only correlated.
    most = 1 if with_lines else (1 - (unit @ _units(x)[0]) ** 2) / 2
    for text, function in ({"{0}": np.asarray} if with_lines else FUNCTIONS).items():
        units, lengths = _units(values := function(x))
        left = 1 - (unit @ units) ** 2
        for j in _best(np.where(left < most, left, 1)):
            slope = z @ units[:, j] / lengths[j]
            offset = z.mean() - slope * values[:, j].mean()
            for name, unit_of in BASES.items() if text == "log({0})" else ():
                if abs(slope * unit_of - 1) < 0.01:
                    yield Shape([columns[j]], f"{name}({{0}})", getattr(np, name), offset)
            yield Shape([columns[j]], text, function, offset)


def _about_a_centre(z: Array, x: Array, columns: Array) -> Iterator[Shape]:
    """The square of a column's distance from some value."""
    unit, (lines, lengths) = _units(z[:, None])[0][:, 0], _units(x)
    squares = _units(lines**2)[0]
    bends = _units(squares - lines * np.sum(squares * lines, axis=0))[0]
    straight = 1 - (unit @ lines) ** 2
    for j in _best((straight - (unit @ bends) ** 2) / (straight + 1e-12)):
        a, b, _ = np.linalg.lstsq(np.vander(lines[:, j], 3), z)[0]
        centre = x[:, j].mean() - lengths[j] * b / a / 2
        for digits in (2, 4, 8) if np.isfinite(centre) else ():
            if at := roundest(
                centre - np.ptp(x[:, j]) / 10**digits, centre + np.ptp(x[:, j]) / 10**digits
            ):
                text = f"({{0}} {'-' if at > 0 else '+'} {number(abs(at))}) ** 2"
                yield Shape([columns[j]], text, partial(lambda x, at: (x - at) ** 2, at=at))


def _close_sets(y: Array, logs: Array) -> Iterator[list[int]]:
    """Sets of up to four columns of which `y` is nearly a linear function, the smallest first."""
    units, unit = _units(logs)[0], _units(y[:, None])[0][:, 0]
    shared, among = unit @ units, units.T @ units
    yield from ([j] for j in _best(1 - shared**2))
    added = (shared - among * shared[:, None]) ** 2 / np.maximum(1 - among**2, 1e-9)
    left = np.where(np.tri(len(shared), dtype=bool), np.inf, 1 - shared[:, None] ** 2 - added)
    yield from (list(divmod(pair, len(shared))) for pair in _best(left.ravel()))
    for pair in np.argsort(left, axis=None)[: 2 if len(shared) > 2 else 0]:
        chosen = list(divmod(int(pair), len(shared)))
        while len(chosen) < min(4, len(shared)):
            basis = np.linalg.qr(units[:, chosen])[0]
            rest, others = unit - basis @ (unit @ basis), units - basis @ (basis.T @ units)
            gains = (rest @ others) ** 2 / np.maximum(np.sum(others**2, axis=0), 1e-9)
            chosen = [*chosen, int(gains.argmax())]
            if rest @ rest - gains.max() < min(LEFT_OVER, rest @ rest / 10):
                yield sorted(set(chosen))


def _product(sources: list[int], exponents: list[float]) -> Shape:
    def factor(k: int) -> str:
        size = abs(exponents[k])
        thirds = f"({round(3 * size)} / 3)" if len(number(size)) > 4 else number(size)
        return {1: f"{{{k}}}", 0.5: f"sqrt({{{k}}})"}.get(size, f"{{{k}}} ** {thirds}")

    above, below = ([factor(k) for k, e in enumerate(exponents) if e * s > 0] for s in (1, -1))
    text = " / ".join([" * ".join(above) or "1", *below])
    return Shape(sources, text, lambda *x: np.asarray(prod(map(pow, x, exponents, strict=True))))


def _products(y: Array, logs: Array, columns: Array) -> Iterator[Shape]:
    """The products of powers whose logarithm is `y`, but for a constant."""
    is_usable = _units(logs)[0].any(axis=0)
    logs, columns = logs[:, is_usable], columns[is_usable]
    for chosen in _close_sets(y, logs) if is_usable.any() else ():
        design = logs[:, chosen] - logs[:, chosen].mean(axis=0)
        slopes = np.linalg.lstsq(design, y - y.mean())[0]
        nearest = EXPONENTS[np.abs(np.abs(slopes)[:, None] - EXPONENTS).argmin(axis=1)]
        if np.all(np.abs(np.abs(slopes) / nearest - 1) < 0.05):
            yield _product(columns[chosen].tolist(), (nearest * np.sign(slopes)).tolist())


def _gated(table: Columns, column: int, shape: Shape, usable: Array) -> Iterator[Shape]:
    """The shape times any columns of 0, 1 and -1 that explain the column's zeros and signs."""
    z = table.sample[:, column]
    value = shape.compute(*table.sample[:, shape.sources].T)
    unexplained = (z == 0) & (np.abs(value) > 0)
    if shape.sources:
        yield shape
        for j in usable.tolist() if np.any(z * value < 0) and np.any(z * value > 0) else ():
            if table.values[j].tolist() in ([-1, 1], [-1, 0, 1]):
                text = f"{{{len(shape.sources)}}} * {shape.text}"
                yield Shape([*shape.sources, j], text, lambda *x: x[-1] * shape.compute(*x[:-1]))
    gates = []
    for j in usable.tolist() if unexplained.any() else ():
        x = table.sample[:, j]
        for text, shut in (
            (("{}", 0), ("(1 - {})", 1)) if table.values[j].tolist() == [0, 1] else ()
        ):
            if not np.any((np.abs(z) > 0) & (x == shut)):
                gates.append((j, text, shut, ~(x[unexplained] == 1 - shut)))
    for count in (1, 2) if shape.sources else (2,):
        sets = (
            own
            for own in combinations(gates[:30], count)
            if np.any([g[3] for g in own], axis=0).all()
        )
        for own in islice(sets, TRIED):
            # Each must matter in several rows, or it only mends a near copy.
            if count == 2 and min(np.sum(~gate[3]) for gate in own) < 5:
                continue
            start = len(shape.sources)
            texts = [gate[1].format(f"{{{start + k}}}") for k, gate in enumerate(own)]
            shuts = [gate[2] for gate in own]

            def compute(*x: Array, shuts: list[int] = shuts, start: int = start) -> Array:
                opened = (x[start + k] != shut for k, shut in enumerate(shuts))
                return np.asarray(prod(opened) * shape.compute(*x[:start]))

            text = " * ".join([*texts, *filter(None, [shape.text])])
            yield Shape([*shape.sources, *(gate[0] for gate in own)], text, compute)


def _signed_sums(total: Array, x: Array, fitted: Array | None) -> Iterator[Array]:
    """Coefficients of 0, 1 and -1 with which the columns may add up to a multiple of `total`."""
    weights = 1 / (np.abs(total) + np.median(np.abs(total)))
    x, unit = x * weights[:, None], total * weights / np.linalg.norm(total * weights)
    shared, products = unit @ x, x.T @ x
    for sign in (1, -1):
        squares = products.diagonal()[:, None] + products.diagonal() + 2 * sign * products
        left = 1 - (shared[:, None] + sign * shared) ** 2 / np.maximum(squares, 1e-300)
        for pair in _best(100 * np.where(np.tri(len(shared), dtype=bool), 1, left).ravel())[:2]:
            (a, b), signs = divmod(pair, len(shared)), np.zeros(len(shared))
            signs[[a, b]] = np.array([1, sign]) * np.sign(shared[a] + sign * shared[b])
            yield signs
    if fitted is not None and fitted.any():
        largest = fitted[np.argmax(np.abs(fitted) * np.linalg.norm(x, axis=0))]
        signs = np.rint(fitted / abs(largest))
        if np.abs(signs).max() == 1 and 2 < np.count_nonzero(signs) <= 20:
            yield signs


def _ratio(one: int, terms: list[int], signs: Array, is_above: bool) -> Shape:
    sources = list(dict.fromkeys([one, *terms]))
    order = np.argsort(-signs, kind="stable")
    text = "".join(f" {'+' if signs[k] > 0 else '-'} {{{sources.index(terms[k])}}}" for k in order)
    text = f"({text.removeprefix(' + ').strip()})"

    def compute(*x: Array) -> Array:
        total = sum(sign * x[sources.index(j)] for j, sign in zip(terms, signs, strict=True))
        return np.asarray(x[0] / total if is_above else total / x[0])

    return Shape(sources, f"{{0}} / {text}" if is_above else f"{text} / {{0}}", compute)


def _ratios_of_sums(z: Array, x: Array, columns: Array) -> Iterator[Shape]:
    """A column over a sum, or a sum over a column: then x / z or x * z is linear in the columns."""
    x, columns = x[:, x.any(axis=0)], columns[x.any(axis=0)]
    totals, width = np.hstack([x / z[:, None], x * z[:, None]]), len(columns)
    sizes, tried, fitted = np.maximum(np.linalg.norm(x, axis=0), 1e-300), range(2 * width), None
    if len(z) > width + FEWEST_ROWS:
        products = (x.T @ x) / np.outer(sizes, sizes) + 1e-10 * np.eye(width)
        fitted = np.linalg.solve(products, (x / sizes).T @ totals) / sizes[:, None]
        # A column times a constant is linear too, so the measure is how much of z is matched.
        own = np.hstack([x * np.mean(1 / z), x * z.mean()])
        left = np.sum((totals - x @ fitted) ** 2, axis=0) / np.sum((totals - own) ** 2, axis=0)
        tried = _best(np.nan_to_num(left, nan=1))  # type: ignore[assignment]
    for k in tried if fitted is not None or width <= 30 else ():
        for signs in _signed_sums(totals[:, k], x, None if fitted is None else fitted[:, k]):
            terms = columns[signs != 0].tolist()
            yield _ratio(int(columns[k % width]), terms, signs[signs != 0], k < width)


def lines(table: Columns, column: int, usable: Array) -> Iterator[Shape]:
    """The column as another one in other units."""
    rows, columns = _complete(table, z := table.sample[:, column], usable, SCREENED_ROWS)
    if len(rows) >= FEWEST_ROWS:
        yield from _functions(z[rows], table.sample[np.ix_(rows, columns)], columns, True)


def shapes(table: Columns, column: int, usable: Array) -> Iterator[Shape]:
    """The arithmetic on `usable` columns that may give this one, roughly the simplest first."""
    z = table.sample[:, column]
    # Zeros have no logarithm and say little, so proposals come from the other rows.
    rows, columns = _complete(
        table, np.where(z == 0, np.nan, z), usable, 2 * len(usable) + SCREENED_ROWS
    )
    if len(rows) < 5 or not len(columns):
        return
    z, x = z[rows], table.sample[np.ix_(rows, columns)]
    if len(table.values[column]) <= 2:
        yield from _gated(table, column, Shape([], "", lambda: np.ones(1)), usable)
        return
    few, logs = slice(SCREENED_ROWS), np.log(np.abs(x[:SCREENED_ROWS]))
    products = list(_products(np.log(np.abs(z[few])), logs, columns))
    gated = [own for shape in products for own in _gated(table, column, shape, usable)]
    gated = [shape for shape in gated if shape.text != "{0}"]
    yield from (shape for shape in gated if len(shape.sources) == 1)
    yield from _functions(z[few], x[few], columns, False)
    yield from (shape for shape in gated if len(shape.sources) == 2)
    yield from _about_a_centre(z[few], x[few], columns)
    yield from _ratios_of_sums(z, x, columns)
    yield from (shape for shape in gated if len(shape.sources) > 2)
    for inner in () if table.is_whole(column) else _products(z[few], logs, columns):
        logarithm = partial(lambda *x, inner: np.log(inner.compute(*x)), inner=inner)
        yield Shape(inner.sources, f"log({inner.text})", logarithm)
