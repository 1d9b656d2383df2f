"""Rows of units, question texts or types, between the header and the data.

The rule: a row with no number in any numeric column is no sample, unless it resembles the samples.
"""

from collections import Counter
from itertools import zip_longest

from eigenflow.base.errors import EigenflowError, listing
from eigenflow.base.names import shape_of
from eigenflow.reading.layout.looks import (
    JUDGED_COLUMNS,
    Row,
    column_of,
    has_digit,
    is_amount,
    is_gap,
    is_unlike_data,
)

MOST_ROWS = 6


def _names_the_index(row: Row, numeric: list[int]) -> bool:
    """Whether the row holds only the index's name, as pandas ends a header of several rows."""
    return bool(row[0]) and not has_digit(row[0]) and not any(row[j] for j in numeric)


def _resembles_samples(body: list[Row], position: int, numeric: list[int]) -> bool:
    """Whether a row without numbers is like later ones, in its name's pattern or in a word."""
    row, later_names = body[position], column_of(body[position + 1 :], 0)
    if has_digit(row[0]) and shape_of(row[0]) in map(shape_of, later_names):
        return True
    return any(not is_gap(row[j]) and row[j] in column_of(body[MOST_ROWS:], j) for j in numeric)


def _is_sample_of_gaps(body: list[Row], position: int, numeric: list[int]) -> bool:
    """Whether a row without numbers is a sample whose values are all missing.

    A header's row may be as empty, where it names the index or has dashes for "no unit".
    """
    row, cells = body[position], {body[position][j] for j in numeric}
    if 0 in numeric or not cells <= {"", "-"}:
        return all(map(is_gap, cells))
    if not row[0]:
        return cells == {""}
    is_named_apart = not has_digit(row[0]) and has_digit(body[-1][0])  # as "unit" is above s01
    return not (is_named_apart or (position and _names_the_index(row, numeric)))


def _past_numeric_names(body: list[Row], position: int, numeric: list[int]) -> int:
    """Where the data starts, if the first row with numbers may hold years or codes."""
    row, later = body[position], body[position + 1 :]
    ends = [
        end for end, line in enumerate(later[:2], position + 2) if _names_the_index(line, numeric)
    ]
    is_only_unnamed = not row[0] and all(line[0] for line in later)
    if not ((ends or is_only_unnamed) and is_unlike_data(row, later)):
        return position
    if ends:
        return ends[0]
    raise EigenflowError(
        f"The row {listing(row[1:], 4)} has no name, and could be data or a part of the header. "
        f"Set `read: {{header_rows: {position + 1}}}` if it is data, and {position + 2} if not (on "
        "the command line, --header-rows)."
    )


def _question_rows(body: list[Row]) -> int:
    """How many rows of question texts stand above answers in words.

    They have long texts, and no later row repeats any of their cells.
    """
    later = body[MOST_ROWS:]
    columns = map(set, zip(*(row[:JUDGED_COLUMNS] for row in later), strict=False))
    answers = {j: own for j, own in enumerate(columns) if len(own) <= len(later) / 3}
    for count, row in enumerate(body[:MOST_ROWS] if len(answers) > 1 else []):
        cells = [row[j] for j in answers if j < len(row) and row[j] not in answers[j]]
        is_wordy = any("?" in cell or len(cell) > 15 for cell in cells)
        if len(cells) < len(answers) or not is_wordy:
            return count
    return 0


def rows_under_header(body: list[Row], answers: set[str]) -> int:
    """How many of the body's first rows belong to the header.

    `answers` are the words that stand for numbers, in lower case.
    """

    def is_value(cell: str) -> bool:
        return is_amount(cell) or cell.lower() in answers

    width = min(max(map(len, body), default=0), JUDGED_COLUMNS)
    rows = [row + [""] * (width - len(row)) for row in body[:60]]
    lower = rows[min(len(rows) // 2, MOST_ROWS) :]
    columns = (column_of(lower, j) for j in range(width))
    numeric = [j for j, cells in enumerate(columns) if 2 * sum(map(is_value, cells)) > len(cells)]
    if not numeric:
        return _question_rows(body)
    count = 0
    for position, row in enumerate(rows[: MOST_ROWS + 1]):
        if any(is_value(row[j]) and not is_gap(row[j]) for j in numeric):
            may_be_names = 0 not in numeric and position == count
            return _past_numeric_names(rows, position, numeric) if may_be_names else count
        if _resembles_samples(rows, position, numeric):
            return count
        if not _is_sample_of_gaps(rows, position, numeric):
            count = position + 1
    return count if count <= min(MOST_ROWS, len(rows) - 1) else 0


def joined_levels(levels: list[Row]) -> Row:
    """The first row's names. One that heads several columns gets their lower cells added."""
    columns = list(zip_longest(*levels, fillvalue=""))
    tops: list[str] = []
    for top, below, *_ in columns:  # a merged cell has its text in its first column
        tops.append(top or (tops[-1] if tops and below else ""))
    counts = Counter(filter(None, tops))
    if max(counts.values(), default=1) == 1:
        return levels[0]
    return [
        top if counts[top] == 1 else " ".join(filter(None, [top, *lower]))
        for top, (_, *lower) in zip(tops, columns, strict=True)
    ]
