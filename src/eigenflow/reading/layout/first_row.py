"""Whether a table's first row is names or data. Its words decide, and failing that its numbers."""

import re
from itertools import pairwise

from eigenflow.base.errors import EigenflowError, listing
from eigenflow.reading.layout.looks import (
    Row,
    column_of,
    has_digit,
    is_gap,
    is_number,
    is_unlike_data,
    value_of,
)

COMPARED_ROWS = 20
_HEADS_NAMES = re.compile(r"(?i)sample|name|label|wave|spectr|m/?z|\bid\b")


def _numbers(row: Row) -> list[float]:
    return [value_of(cell) for cell in row if is_number(cell)]


def _is_ordered(numbers: list[float]) -> bool:
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))


def _masked(cell: str) -> str:
    return re.sub(r"\d", "0", cell)


def _by_words(row: Row, words: list[int], body: list[Row]) -> bool | None:
    """Whether the row is a header, judged by its words. None if they do not tell."""
    compared = body[:COMPARED_ROWS]
    for j in words:
        if (below := column_of(compared, j)) and all(map(is_number, below)):
            return True
    if not row[0] and not any(is_number(line[0]) and not line[0].isdigit() for line in body):
        return True  # an empty corner above row names, not a gap above measurements
    if any(map(is_number, row)):
        is_alike = any(_masked(row[j]) in map(_masked, column_of(compared, j)) for j in words)
        return False if is_alike else None
    # Words alone are names, unless most are amounts, or answers that come again below.
    alike = [j for j in words if row[j] in column_of(compared, j) or re.match(r"[$€£]\d", row[j])]
    # Questions are often named like one of their answers, but never like each other.
    are_questions = len(set(row)) == len(row) and len(words) - len(alike) >= max(3, len(words) / 4)
    return len(alike) <= len(words) / 2 or are_questions


def _is_axis(numbers: list[float], body: list[Row]) -> bool:
    """Whether ordered numbers are years, wavelengths or the like, and no sample's measurements."""
    below = [_numbers(line) for line in body[:COMPARED_ROWS]]
    values = [value for line in below for value in line]
    steps = {round(b - a, 9) for a, b in pairwise(numbers)}
    is_apart = not values or min(numbers) > max(values) or max(numbers) < min(values)
    counts = numbers[0] == 1 and numbers[-1] == len(numbers)
    is_even = len(numbers) > 4 and len(steps) == 1
    # Order shows nothing where samples have it too, as spectra and running totals do.
    is_long = len(numbers) > 10 and not any(len(line) > 10 and _is_ordered(line) for line in below)
    return is_apart or counts or is_even or is_long or 1900 <= min(numbers) <= 2100


def _stands_out(word: str, below: list[str]) -> bool:
    """Whether a word is unlike the cells below it.

    "site" is, above s01 and s02, or above a few classes that come again and again.
    """
    is_category = word not in below and 3 * len(set(below)) <= len(below)
    return is_category or all(map(has_digit, below))


def _by_numbers(row: Row, words: list[int], body: list[Row]) -> bool | None:
    """Whether the row is a header, judged by its numbers. None if they could be either."""
    numbers = _numbers(row)
    is_ordered, is_whole = _is_ordered(numbers), all(number.is_integer() for number in numbers)
    if numbers == list(range(len(numbers))) or (words and is_ordered and _is_axis(numbers, body)):
        return True
    if is_ordered and (is_whole or len(numbers) > 3):
        return None
    if len(set(numbers)) < len(numbers):  # names are distinct
        return False
    has_heading = bool(words) and (
        is_whole
        or (words == [0] and _HEADS_NAMES.search(row[0]))
        or all(_stands_out(row[j], column_of(body, j)) for j in words)
    )
    return None if has_heading or is_unlike_data(row, body) else False


def is_header(row: Row, body: list[Row]) -> bool:
    """Whether the first row holds names. If it could be names or data, an error asks which."""
    words = [j for j, cell in enumerate(row) if not (is_number(cell) or is_gap(cell))]
    if not body:
        return bool(words)
    for judge in (_by_words, _by_numbers):
        if (verdict := judge(row, words, body)) is not None:
            return verdict
    raise EigenflowError(
        f"The first row ({listing(row, 5)}) could be column names or data. Add "
        "`read: {header: true}` or `read: {header: false}` (on the command line, --header "
        "or --no-header)."
    )
