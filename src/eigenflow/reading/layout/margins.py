"""Titles and comments above a table, and remarks below it."""

import re

from eigenflow.base.errors import counted
from eigenflow.reading.layout.looks import Row, filled, is_amount, is_gap, is_number
from eigenflow.settings.keys import Read

COMMENT = re.compile(r"(#|!|%|//)(?!\d)")


def _past_comments(rows: list[Row]) -> int:
    """The position of the first row past the opening comments, whose last may be the header."""
    present = [i for i, row in enumerate(rows) if any(row)]
    count = next((n for n, i in enumerate(present) if not COMMENT.match(rows[i][0])), 0)
    if count < 2:
        return 0
    is_header_next = not any(map(is_number, rows[present[count]]))
    return present[count if is_header_next else count - 1]


def _past_titles(rows: list[Row]) -> int:
    """The position of the first row past any titles, which fill fewer cells than the header."""
    present = [i for i, row in enumerate(rows) if any(row)]
    lower = [rows[i] for i in present[len(present) // 2 :][:20]]
    width = len({j for row in lower for j, cell in enumerate(row) if cell})

    def fullness(i: int) -> int:
        """How many cells a row fills. An empty corner counts, and a comment counts for less."""
        has_corner = not rows[i][0] and filled(rows[i]) == width - 1
        return filled(rows[i]) + has_corner - width * rows[i][0].startswith("# ")

    start = next((i for i in present if max(filled(rows[i]), fullness(i)) > width / 2), present[0])
    # Among the rows of words between here and the first numbers, the fullest is the header.
    candidates = [start]
    for i in [i for i in present if i > start][:30]:
        if any(map(is_amount, rows[i])):
            if filled(rows[i]) > width / 2:
                return max(candidates, key=fullness)
        elif sum(not is_gap(cell) for cell in rows[i]) > width / 2:  # a row of NA is data
            candidates.append(i)
    return start


def table_start(rows: list[Row], read: Read) -> int:
    """The position of the table's first row, be it names or data."""
    if read.skip_rows is not None:
        return next(i for i, row in enumerate(rows) if any(row))
    start = _past_comments(rows)
    if (read.header_rows or 1) > 1:  # its upper rows may be as empty as a title
        return next((i for i in range(start, len(rows)) if any(rows[i][1:])), start)
    return start + _past_titles(rows[start:])


def is_remark(row: Row, width: int) -> bool:
    """Whether a row below the table is empty, a comment or a footnote."""
    if not (cells := [cell for cell in row if cell]):
        return True
    is_like_data = len(cells) > max(width / 2, 1) or any(map(is_number, cells[1:]))
    if width < 2 or (len(row) >= width and is_like_data):
        return False
    is_prose = re.match(r"[^\W\d][^:]*:(\s|$)|[*†©]", cells[0]) or len(cells[0].split()) > 5
    is_phrase = len(row) == 1 and " " in cells[0]
    return bool(COMMENT.match(cells[0]) or is_prose or is_phrase)


def skipped_note(rows: list[Row], side: str) -> list[str]:
    """The note on what stood "above" or "below" the table, if anything did."""
    lines = [" ".join(filter(None, row)) for row in rows if any(row)]
    if not lines:
        return []
    return [f"Skipped {counted(len(lines), 'line')} {side} the table: '{lines[0][:80]}'."]
