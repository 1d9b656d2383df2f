"""Small result tables, as CSV that is safe to open in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

# An apostrophe goes in front of text that a spreadsheet would run, unless it is just a number.
FORMULA = r"^\s*[=+\-@]|^[\t\r]"
NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if re.search(FORMULA, value) and not re.search(NUMBER, value) else value
    if isinstance(value, bool):
        return str(value).lower()
    return None if value != value else value


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def unguarded(cell: str) -> str:
    """A name as it was before a quote was added to guard it from spreadsheets."""
    return cell[1:] if cell.startswith("'") and _cell(cell[1:]) == cell else cell
