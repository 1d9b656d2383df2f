"""Columns of few values that are bands of another column, or are looked up by its value."""

from collections.abc import Iterator
from math import lgamma, log

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.formulas.checking import SPARE_BITS, Columns, Formula, number, roundest

MOST_VALUES, MOST_KEYS = 12, 24  # of a column of bands, and of one that values are looked up by
SCREENED_ROWS = 300
NEIGHBOURS = 5
MOST_ABSENT = 12  # rows that a gap at a cut may lack. A wider gap parts two clusters
MANY_VALUES = 100


def _sum_of(terms: list[tuple[float, str]], constant: float) -> str:
    """A weighted sum of conditions. A single one of weight 1 needs no arithmetic."""
    if len(terms) == 1 and terms[0][0] == 1 and not constant:
        return terms[0][1]
    parts = [(constant, number(abs(constant)))] if constant else []
    parts += [(w, f"{number(abs(w))} * ({text})".removeprefix("1 * ")) for w, text in terms]
    text = "".join(f" {'-' if weight < 0 else '+'} {part}" for weight, part in parts)
    return text[3:] if text[1] == "+" else f"-{text[3:]}"


def _looked_up(table: Columns, column: int, source: int) -> str | None:
    z, x = table.known([column, source], everywhere=True)
    keys, first, which = np.unique(x, return_index=True, return_inverse=True)
    if len(keys) > MOST_KEYS or len(z) < 4 * len(keys) or np.any(z != z[first][which]):
        return None
    values, kinds = np.unique(z[first], return_inverse=True)
    # Any trait of a few firms tells them apart, and so fixes their others. A code runs evenly.
    is_code = np.diff(keys).max(initial=0) <= 5 * np.diff(keys).min(initial=1)
    if len(values) < 2 or not is_code:
        return None
    counts = np.bincount(kinds[which])
    evidence = (counts - np.bincount(kinds)) @ -np.log2(counts / len(z))
    if evidence < SPARE_BITS + 2 * np.log2(len(table.values)):
        return None
    usual = 0.0 if 0 in values or np.any(values % 1) else values[np.bincount(kinds).argmax()]
    terms = []
    for value in values[values != usual]:
        own = [number(key) for key in keys[z[first] == value]]
        condition = f"{{0}} == {own[0]}" if len(own) == 1 else f"{{0}} in [{', '.join(own)}]"
        terms.append((value - usual, condition))
    return _sum_of(terms, usual)


def _cut(below: float, above: float) -> tuple[str, float]:
    """The plainest comparison that parts two values."""
    margin = (above - below) / 1000
    from_above, past_below = roundest(below + margin, above), roundest(below, above - margin)
    return (
        (">=", from_above)
        if roundest(below, above) != below or below == above
        else (">", past_below)
    )


def _is_a_cut(values: Array, counts: Array, below: float, above: float) -> bool:
    """Whether the values run on across a cut, and are dense or it is round enough to be meant."""
    place, gap = int(np.searchsorted(values, above)), above - below
    beside = slice(max(place - NEIGHBOURS - 1, 0), place + NEIGHBOURS + 1)
    step = np.median(np.diff(values[beside]))
    if (gap / step - 1) * counts[beside].mean() > MOST_ABSENT:
        return False
    is_round = roundest(below - 2 * gap, above + 2 * gap) == _cut(below, above)[1]
    return bool(is_round or len(values) >= MANY_VALUES or counts.mean() >= 3)


def _bands(table: Columns, column: int, source: int) -> str | None:
    z, x = table.known([column, source], everywhere=True)
    levels = table.values[column]
    bands = sorted((x[z == v].min(), x[z == v].max(), v) for v in levels if np.any(z == v))
    if len(bands) == 2 and bands[1][1] < bands[0][1]:  # one value lies on both sides of the other
        (low, high, outer), inner = bands
        outside = x[z == outer]
        if np.any((outside > inner[0]) & (outside < inner[1])):
            return None
        ends = outside[outside <= inner[0]].max(), outside[outside >= inner[1]].min()
        bands = [(low, ends[0], outer), inner, (ends[1], high, outer)]
    pairs = list(zip(bands, bands[1:], strict=False))
    # A value that was rounded onto the cut may lie on either side.
    may_tie = not table.is_whole(source) and len(table.values[source]) >= MANY_VALUES
    is_apart = all(a[1] < b[0] or (may_tie and a[1] == b[0]) for a, b in pairs)
    if not (pairs and is_apart and np.isin(z, levels).all()):
        return None
    values, counts = np.unique(x, return_counts=True)
    sizes = [int(np.sum((values >= low) & (values <= high))) for low, high, _ in bands]
    orders = lgamma(len(values) + 1) - sum(lgamma(n + 1) for n in sizes) - lgamma(len(sizes) + 1)
    is_evident = bool(orders / log(2) >= SPARE_BITS / 2 + 2 * np.log2(len(table.values)))
    is_evident &= table.is_whole(source) and len(x) > 3 * len(values) or min(sizes) >= NEIGHBOURS
    if len(values) <= MOST_KEYS:
        is_evident = len(bands) < len(values) and bool(_looked_up(table, column, source))
    if not (is_evident and all(_is_a_cut(values, counts, a[1], b[0]) for a, b in pairs)):
        return None
    cuts = [_cut(a[1], b[0]) for a, b in pairs]
    signs = {">=": ("<", "<="), ">": ("<=", "<")}  # below a cut; and above it, written leftwards
    match [value for *_, value in bands]:
        case [0, 1] if sizes[1] == 1:
            return f"{{0}} == {number(bands[1][0])}"
        case [1, 0] if sizes[0] == 1:
            return f"{{0}} == {number(bands[0][0])}"
        case [1, 0]:
            return f"{{0}} {signs[cuts[0][0]][0]} {number(cuts[0][1])}"
        case [0, 1, 0] if bands[1][0] == bands[1][1]:
            return f"{{0}} == {number(bands[1][0])}"
        case [0, 1, 0]:
            (first, low), (second, high) = cuts
            return f"{number(low)} {signs[first][1]} {{0}} {signs[second][0]} {number(high)}"
    terms = [
        (b[2] - a[2], f"{{0}} {s} {number(at)}")
        for (a, b), (s, at) in zip(pairs, cuts, strict=True)
    ]
    return _sum_of(terms, bands[0][2])


def steps(table: Columns, column: int, usable: Array) -> Iterator[Formula]:
    """The column as bands of a usable one, or as looked up by one.

    Sorted by its source, such a column changes no more often than that has values or it has bands.
    """
    count = len(table.values[column])
    if count > MOST_KEYS:
        return
    z = table.sample[:, column]
    rows = np.flatnonzero(~np.isnan(z))[:SCREENED_ROWS]
    x = table.sample[np.ix_(rows, usable)]
    order = np.argsort(x, axis=0, kind="stable")
    rises = np.diff(np.take_along_axis(x, order, 0), axis=0)
    changes = np.diff(z[rows][order], axis=0) != 0
    between, within = np.sum(changes & (rises > 0), axis=0), np.sum(changes & (rises == 0), axis=0)
    sources = [
        (j, len(table.values[j]), table.is_whole(j)) for j in usable[within <= count].tolist()
    ]
    runs = dict(zip(usable.tolist(), between.tolist(), strict=True))
    for source, keys, is_whole in sorted(sources, key=lambda own: not own[2]):
        is_banded = count <= min(MOST_VALUES, keys - 1) and runs[source] <= max(count, 3)
        for find, applies in (
            (_bands, is_banded),
            (_looked_up, is_whole and 2 < keys <= MOST_KEYS),
        ):
            if applies and (text := find(table, column, source)):
                yield Formula(column, [source], text)
                break
