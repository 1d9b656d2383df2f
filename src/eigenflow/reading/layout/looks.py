"""What a cell or a row looks like, before the file's decimal mark is known."""

import re

from eigenflow.reading.numbers import MISSING

Row = list[str]  # of trimmed cells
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


def value_of(number: str) -> float:
    return float(number.replace(",", ".").replace("−", "-"))
