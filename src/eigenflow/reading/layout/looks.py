"""What a cell or a row looks like, before the file's decimal mark is known."""

import re

from eigenflow.reading.numbers import MISSING

Row = list[str]  # of trimmed cells
JUDGED_COLUMNS = 1000
FEWEST_TO_COMPARE = 8
_NUMBER = re.compile(r"[+−-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_DRESSED = re.compile(r"[<>≤≥$€£¥(+−-]*\s*\d[\d.,'’\s]*([%$€£¥)*-]|\s[a-z])?")
_GAPS = frozenset(MISSING)


def filled(row: Row) -> int:
    return sum(map(bool, row))


def is_gap(cell: str) -> bool:
    return cell.lower() in _GAPS


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def is_amount(cell: str) -> bool:
    """Whether the cell is a number, however it is dressed: $5, <0.5, 104 b."""
    return is_number(cell) or bool(_DRESSED.fullmatch(cell))


def has_digit(cell: str) -> bool:
    return bool(re.search(r"\d", cell))


def value_of(number: str) -> float:
    return float(number.replace(",", ".").replace("−", "-"))


def column_of(rows: list[Row], position: int) -> list[str]:
    """The filled cells of one column."""
    return [row[position] for row in rows if position < len(row) and row[position]]


def _decimals(number: str) -> int:
    return len(re.sub(r"^[^.,]*[.,]?|[eE].*", "", number))


def is_unlike_data(row: Row, body: list[Row]) -> bool:
    """Whether most of the row's numbers lie far outside their columns, or have many more digits."""
    verdicts = []
    for j, cell in enumerate(row[:JUDGED_COLUMNS]):
        below = list(filter(is_number, column_of(body[:60], j)))
        if is_number(cell) and len(below) >= FEWEST_TO_COMPARE:
            low, high = min(map(value_of, below)), max(map(value_of, below))
            is_far = abs(value_of(cell) - (low + high) / 2) > 3 * (high - low)
            verdicts.append(is_far or _decimals(cell) > max(map(_decimals, below)) + 1)
    return len(verdicts) > 1 and sum(verdicts) >= 0.75 * len(verdicts)
