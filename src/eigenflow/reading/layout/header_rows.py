"""Which rows are the header. A row that fits the body's columns is data, and one that clashes
with them is header. Where it is only odd, the user is asked."""

import re
from enum import Enum
from itertools import pairwise

from eigenflow.base.errors import EigenflowError, listing
from eigenflow.base.names import shape_of
from eigenflow.reading.layout.looks import Row, is_amount, is_gap, is_number, value_of

MOST_ROWS = 6  # under the names
JUDGED_COLUMNS, JUDGED_ROWS = 300, 60
FEWEST_TO_COMPARE = 6
# A cell is like its column's, or is something that no sample could have, or is only unlike them.
Fit = Enum("Fit", "FITS CLASHES ODD_WORD ODD_NUMBER UNKNOWN")


def _decimals(number: str) -> int:
    return len(re.sub(r"^[^.,]*[.,]?|[eE].*", "", number))


class Column:
    """The profile of a column's cells. `answers` are words that stand for numbers."""

    def __init__(self, cells: list[str], answers: set[str]) -> None:
        self.answers, self.words = answers, {cell for cell in cells if not is_gap(cell)}
        known = [cell for cell in cells if not is_gap(cell) or cell.lower() in answers]
        self.numbers = list(filter(is_number, known[:JUDGED_ROWS]))
        self.is_numeric = 2 * sum(map(self.is_value, known)) > len(known)
        self.is_plain = self.is_numeric and all(map(is_number, known))
        self.is_category = 0 < 3 * len(self.words) <= len(known)
        self.shapes = {shape_of(word) for word in self.words}
        self.is_full = all(cells)
        self.names_rows = self.is_full and all(map(str.isdigit, self.numbers))

    def is_value(self, cell: str) -> bool:
        return is_amount(cell) or cell.lower() in self.answers

    def _is_far(self, number: str) -> bool:
        if len(self.numbers) < FEWEST_TO_COMPARE:
            return False
        low, high = min(map(value_of, self.numbers)), max(map(value_of, self.numbers))
        is_outside = abs(value_of(number) - (low + high) / 2) > 3 * (high - low)
        return is_outside or _decimals(number) > max(map(_decimals, self.numbers)) + 1

    def fit(self, cell: str) -> Fit:
        if is_gap(cell) or not self.words:
            return Fit.UNKNOWN
        if is_number(cell) and self._is_far(cell):
            return Fit.ODD_NUMBER
        if self.is_numeric:
            return Fit.FITS if self.is_value(cell) or cell in self.words else Fit.CLASHES
        if shape_of(cell) in self.shapes:
            return Fit.FITS
        is_numbered = "0" not in shape_of(cell) and all("0" in shape for shape in self.shapes)
        return Fit.ODD_WORD if self.is_category or is_numbered else Fit.UNKNOWN


def _profiles(body: list[Row], answers: set[str]) -> list[Column]:
    width = min(max(map(len, body)), JUDGED_COLUMNS)
    return [Column([row[j] for row in body if j < len(row)], answers) for j in range(width)]


def _numbers(row: Row) -> list[float]:
    return [value_of(cell) for cell in row[:JUDGED_COLUMNS] if is_number(cell)]


def _direction(numbers: list[float]) -> int:
    """1 if the numbers rise throughout, -1 if they fall, and else 0."""
    signs = {(a < b) - (a > b) for a, b in pairwise(numbers)}
    return signs.pop() if len(signs) == 1 else 0


def _axis_signs(numbers: list[float], body: list[Row]) -> int:
    """How unlike the samples these numbers are as a series. Years or wavelengths score 3."""
    if not (direction := _direction(numbers)):
        return 0
    below = [_numbers(row) for row in body[:JUDGED_ROWS]]
    values = [value for row in below for value in row]
    is_apart = not values or min(numbers) > max(values) or max(numbers) < min(values)
    is_alone = 2 * sum(_direction(row) == direction for row in below) <= len(below)
    steps = {round(b - a, 9) for a, b in pairwise(numbers)}
    is_even = steps == {1} or (len(steps) == 1 and len(numbers) > 2)
    # The longer a series, the less can its order or its even steps be chance.
    is_long_enough = len(numbers) > 3 or is_apart or not any(number % 1 for number in numbers)
    order = (is_alone and is_long_enough) * (3 if len(numbers) > 10 else 1)
    return 2 * is_apart + order + is_even * (3 if len(numbers) > 4 or numbers[0] == 1 else 1)


def _fits(row: Row, columns: list[Column]) -> list[Fit]:
    return [column.fit(cell) for column, cell in zip(columns, row, strict=False)]


def is_header(row: Row, body: list[Row]) -> bool:
    """Whether the first row holds names. If it could be names or data, an error asks which."""
    numbers = _numbers(row)
    words = [j for j, cell in enumerate(row) if not (is_number(cell) or is_gap(cell))]
    if not body:
        return bool(words)
    fits = _fits(row, columns := _profiles(body, set()))
    has_corner = not row[0] and columns[0].names_rows
    # As a name, even 10% clashes with plain numbers.
    clashes = Fit.CLASHES in fits or any(columns[j].is_plain for j in words if j < len(fits))
    if clashes or has_corner or (numbers and numbers == list(range(len(numbers)))):
        return True
    if not numbers:  # questions may be named like an answer, but never like each other
        unlike = len(fits) - fits.count(Fit.FITS)
        are_questions = unlike >= max(3, len(fits) / 4) and len(set(row)) == len(row)
        return 2 * unlike >= len(fits) or are_questions
    has_name = any(fits[j] is Fit.FITS for j in words if j < len(fits))
    if has_name or len(set(numbers)) < len(numbers):
        return False
    if (signs := _axis_signs(numbers, body)) >= 3 and words:
        return True
    may_be_codes = words and not any(number % 1 for number in numbers)
    is_far = fits.count(Fit.ODD_NUMBER) >= max(0.75 * len(numbers), 2)
    if not (signs or may_be_codes or is_far or Fit.ODD_WORD in fits):
        return False
    raise EigenflowError(
        f"The first row ({listing(row, 5)}) could be column names or data. Add "
        "`read: {header: true}` or `read: {header: false}` (on the command line, --header "
        "or --no-header)."
    )


def rows_under_header(body: list[Row], answers: set[str]) -> int:
    """How many of the body's first rows belong to the header: units, types, questions or flags.

    They reach to the last row that clashes, above the first that fits.
    """
    if len(body) < 2:
        return 0
    columns, count = _profiles(body[min(len(body) // 2, MOST_ROWS) :], answers), 0
    categories = sum(column.is_category for column in columns)
    for position, row in enumerate(body[: min(MOST_ROWS, len(body) - 1)]):
        fits, cells = _fits(row, columns), [cell for cell in row if cell not in ("", "-")]
        is_unnamed = not row[0] and columns[0].is_full and not columns[0].is_numeric
        if Fit.FITS in fits:
            break
        if is_unnamed and fits.count(Fit.ODD_NUMBER) > 1 and any(body[position + 1][1:]):
            raise EigenflowError(
                f"The row {listing(row[1:], 4)} has no name, and could be data or a part of the "
                f"header. Set `read: {{header_rows: {position + 1}}}` if it is data, and "
                f"{position + 2} if not (on the command line, --header-rows)."
            )
        # Where all answers are words, a row clashes if it has none of any column's.
        fewest = 2 if any("?" in cell or len(cell) > 15 for cell in cells) else 4
        are_questions = fits.count(Fit.ODD_WORD) >= categories >= fewest
        # A row with no value is a sample only if it could have a sample's name.
        is_blank = len(cells) <= len(row) / 2 and not any(is_gap(c) or is_number(c) for c in cells)
        is_odd = is_unnamed or Fit.ODD_WORD in fits or (position and "-" not in row)
        if Fit.CLASHES in fits or are_questions or (is_blank and is_odd):
            count = position + 1
    return count
