"""Finding the header among a file's first rows, and telling remarks from rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from eigenflow.base.errors import EigenflowError, counted, listing
from eigenflow.base.names import shape_of
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.numbers import MISSING

SAMPLE_ROWS = 200
MOST_ROWS_UNDER_HEADER = 6
JUDGED_COLUMNS = 1000
FEWEST_TO_COMPARE = 8
COMMENT = re.compile(r"(#|!|%|//)(?!\d)")
_NUMBER = re.compile(r"[+−-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_NAMES_ROWS = re.compile(r"(?i)sample|name|label|wave|spectr|m/?z|\bid\b")
# A number, however it is dressed.
_MEASURED = re.compile(r"[<>≤≥$€£¥(+−-]*\s*\d[\d.,'’\s]*([%$€£¥)*-]|\s[a-z])?")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    header: int | None  # its row in the sample
    rows_before: int  # of the sample, before the first row of data
    cells_per_row: int  # as saved: trailing separators make it more than len(names)
    notes: list[str]
    descriptions: dict[int, str]


def _filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _extent(row: list[str]) -> int:
    return next((j + 1 for j in reversed(range(len(row))) if row[j]), 0)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell))


def _value(number: str) -> float:
    return float(number.replace(",", ".").replace("−", "-"))


def _first_table_row(rows: list[list[str]]) -> int:
    """Titles and comments fill fewer cells than the header below them."""
    present = [i for i, row in enumerate(rows) if any(row)]
    lower = [rows[i] for i in present[len(present) // 2 :][:20]]
    width = len({j for row in lower for j, cell in enumerate(row) if cell})

    def fullness(i: int) -> int:
        """An empty corner counts as a name, and a comment for less than its words."""
        has_corner = not rows[i][0] and _filled(rows[i]) == width - 1
        return _filled(rows[i]) + has_corner - width * rows[i][0].startswith("# ")

    start = next((i for i in present if max(_filled(rows[i]), fullness(i)) > width / 2), present[0])
    # Among the rows of words between here and the first numbers, the fullest is the header.
    below = [i for i in present if i > start][:30]
    numeric = [i for i in below if any(is_number(c) or _MEASURED.fullmatch(c) for c in rows[i])]
    first_data = next((i for i in numeric if _filled(rows[i]) > width / 2), start)
    words = [i for i in below if i < first_data and i not in numeric]
    # A row name beside nothing but NA is data, and makes a row no fuller than R's short header.
    words = [i for i in words if any(cell.lower() not in MISSING for cell in rows[i][1:])]
    return max([start, *words], key=fullness)


def _decimals(number: str) -> int:
    return len(re.sub(r"^[^.,]*[.,]?|[eE].*", "", number))


def _is_unlike_data(row: list[str], body: list[list[str]]) -> bool:
    """Whether most of its numbers lie far outside their columns, or have many more digits."""
    verdicts = []
    for j, cell in enumerate(row[:JUDGED_COLUMNS]):
        below = [line[j] for line in body[:60] if j < len(line) and is_number(line[j])]
        if is_number(cell) and len(below) >= FEWEST_TO_COMPARE:
            low, high = min(map(_value, below)), max(map(_value, below))
            is_far = abs(_value(cell) - (low + high) / 2) > 3 * (high - low)
            verdicts.append(is_far or _decimals(cell) > max(map(_decimals, below)) + 1)
    return len(verdicts) > 1 and sum(verdicts) >= 0.75 * len(verdicts)


def _is_header(row: list[str], body: list[list[str]]) -> bool:
    """Whether the first row names the columns. Years and wavelengths can be names too."""
    numbers = [_value(cell) for cell in row if is_number(cell)]
    words = [j for j, c in enumerate(row) if not is_number(c) and c.lower() not in MISSING]
    if not body:
        return bool(words)
    below = {}
    for j in words:
        below[j] = [line[j] for line in body[:20] if j < len(line) and line[j]]
        if below[j] and all(map(is_number, below[j])):
            return True
    if not row[0] and not any(is_number(line[0]) and not line[0].isdigit() for line in body):
        return True  # an empty corner above row names, not a gap above measurements
    if not numbers:  # names, unless most are amounts, or answers that come again below
        alike = sum(row[j] in below[j] or bool(re.match(r"[$€£]\d", row[j])) for j in words)
        # Questions are often named like one of their answers, but never like each other.
        are_questions = len(set(row)) == len(row) and len(words) - alike >= max(3, len(words) / 4)
        return alike <= len(words) / 2 or are_questions
    if any(re.sub(r"\d", "0", row[j]) in {re.sub(r"\d", "0", c) for c in below[j]} for j in words):
        return False
    steps = [b - a for a, b in pairwise(numbers)]
    ordered = all(step > 0 for step in steps) or all(step < 0 for step in steps)
    whole = all(number.is_integer() for number in numbers)
    evenly = len({round(step, 9) for step in steps}) == 1
    values = [_value(c) for line in body[:20] for c in line if is_number(c)]
    unlike_data = not values or min(numbers) > max(values) or max(numbers) < min(values)
    series = (
        len(steps) > (3 if evenly else 9)
        or numbers[0] == 1 == numbers[-1] - len(steps)
        or 1900 <= min(numbers) <= 2100
    )
    if numbers == list(range(len(numbers))) or (words and ordered and (unlike_data or series)):
        return True
    distinct = len(set(numbers)) == len(numbers)
    # A word unlike any below it, such as "sample" above s01 and s02, may head any numbers.
    is_unlike = words == [0] and all(re.search(r"\d", cell) for cell in below[0])
    may_be_names = whole or is_unlike or (words == [0] and _NAMES_ROWS.search(row[0]))
    may_be_names = (words and may_be_names) or _is_unlike_data(row, body)
    if not (ordered and (whole or len(steps) > 2)) and not (may_be_names and distinct):
        return False
    raise EigenflowError(
        f"The first row ({listing(row, 5)}) could be column names or data. Add "
        "`read: {header: true}` or `read: {header: false}` (on the command line, --header "
        "or --no-header)."
    )


def is_remark(row: list[str], width: int) -> bool:
    """Whether a row below the table is a comment or a footnote."""
    filled = [cell for cell in row if cell]
    if not filled or width < 2 or any(map(is_number, filled[1:])) and len(row) >= width:
        return not filled
    if len(row) >= width and len(filled) > max(width / 2, 1):
        return False
    is_prose = re.match(r"[^\W\d][^:]*:(\s|$)|[*†©]", filled[0]) or len(filled[0].split()) > 5
    is_phrase = len(row) == 1 and " " in filled[0]
    return bool(COMMENT.match(filled[0]) or is_prose or is_phrase)


def _is_value(cell: str, answers: set[str]) -> bool:
    return is_number(cell) or bool(_MEASURED.fullmatch(cell)) or cell.lower() in answers


def _is_named_alike(name: str, others: Sequence[str]) -> bool:
    """As S0 is like S1 and S12."""
    return bool(re.search(r"\d", name)) and shape_of(name) in map(shape_of, others)


def _question_rows(body: list[list[str]]) -> int:
    """Above answers in words: the rows of long texts that no later row repeats in any column."""
    later = body[MOST_ROWS_UNDER_HEADER:]
    columns = map(set, zip(*(row[:JUDGED_COLUMNS] for row in later), strict=False))
    answers = {j: own for j, own in enumerate(columns) if len(own) <= len(later) / 3}
    for count, row in enumerate(body[:MOST_ROWS_UNDER_HEADER] if len(answers) > 1 else []):
        cells = [row[j] for j in answers if j < len(row) and row[j] not in answers[j]]
        is_wordy = any("?" in cell or len(cell) > 15 for cell in cells)
        if len(cells) < len(answers) or not is_wordy:
            return count
    return 0


def _past_numeric_names(body: list[list[str]], count: int, names: Sequence[str]) -> int:
    """Where the data starts, if the first row with numbers, at `count`, may hold years or codes."""
    row, later = body[count], body[count + 1 :]
    # pandas ends a header of several rows with one that names only the index.
    ends = [
        end
        for end, line in enumerate(later[:2], count + 2)
        if line[0] and _filled(line) == 1 and not re.search(r"\d", line[0])
    ]
    is_only_unnamed = not row[0] and all(names[count + 1 :])
    if not (ends or is_only_unnamed) or not _is_unlike_data(row, later):
        return count
    if ends:
        return ends[0]
    raise EigenflowError(
        f"The row {listing(row[1:], 4)} has no name, and could be data or a part of the header. "
        f"Set `read: {{header_rows: {count + 1}}}` if it is data, and {count + 2} if not (on the "
        "command line, --header-rows)."
    )


def _rows_under_header(body: list[list[str]], answers: set[str]) -> int:
    """How many rows of units, question texts or types come before the data."""
    columns = list(zip_longest(*(row[:JUDGED_COLUMNS] for row in body[:60]), fillvalue=""))
    numeric = []
    for j, column in enumerate(columns):
        lower = [cell for cell in column[min(len(column) // 2, MOST_ROWS_UNDER_HEADER) :] if cell]
        if 2 * sum(_is_value(cell, answers) for cell in lower) > len(lower):
            numeric.append(j)
    if not numeric:
        return _question_rows(body)
    for count, row in enumerate(body[: MOST_ROWS_UNDER_HEADER + 1]):
        cells = {j: columns[j][count] for j in numeric}
        words = {j: cell for j, cell in cells.items() if cell.lower() not in MISSING}
        if any(_is_value(cell, answers) for cell in words.values()):
            return count if 0 in numeric else _past_numeric_names(body, count, columns[0])
        if 0 not in numeric and _is_named_alike(row[0], columns[0][count + 1 :]):
            return count
        # A word like "absent" comes again further down, and a row of gaps is data too.
        if any(cell in columns[j][MOST_ROWS_UNDER_HEADER:] for j, cell in words.items()):
            return count
        is_word = 0 not in numeric and row[0] and not re.search(r"\d", row[0])
        names_the_index = is_word and re.search(r"\d", columns[0][-1])
        has_no_units = 0 not in numeric and set(row) == {"", "-"} and not row[0]
        if not (words or names_the_index or has_no_units):
            return count
    return 0


def _first_uncommented(rows: list[list[str]]) -> int:
    """Past a run of comments, though the last of them may be the header."""
    present = [i for i, row in enumerate(rows) if any(row)]
    count = next((n for n, i in enumerate(present) if not COMMENT.match(rows[i][0])), 0)
    if count < 2:
        return 0
    is_header_next = not any(map(is_number, rows[present[count]]))
    return present[count if is_header_next else count - 1]


def _joined_levels(levels: list[list[str]]) -> list[str]:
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


def find_layout(rows: list[list[str]], how: Instructions) -> Layout:
    """`rows` are the file's first rows, with trimmed cells."""
    read = how.read
    if not any(map(any, rows)):
        raise EigenflowError("The file is empty: it has no header and no rows.")
    if read.skip_rows is not None:
        start = next(i for i, row in enumerate(rows) if any(row))
    else:
        start = _first_uncommented(rows)
        if (read.header_rows or 1) > 1:  # its upper rows may be as empty as a title
            start = next((i for i in range(start, len(rows)) if any(rows[i][1:])), start)
        else:
            start += _first_table_row(rows[start:])
    first, body = rows[start], [row for row in rows[start + 1 :] if any(row)]
    notes = []
    if titles := [" ".join(filter(None, row)) for row in rows[:start] if any(row)]:
        notes.append(f"Skipped {counted(len(titles), 'line')} above the table: '{titles[0][:80]}'.")

    given, others = read.column_names, [row for row in body if row != first]
    has_header = True if read.header_rows and read.header is None else read.header
    if has_header is None:
        has_header = first == given if given else _is_header(first, others)
    rows_before, descriptions, count = start + has_header, {}, 0
    if not has_header:
        body = [first, *body]
    elif read.header_rows:
        count = min(read.header_rows - 1, max(len(body) - 1, 0))
    elif not how.transpose:
        first_file = body[: body.index(first)] if first in body[3:] else body
        count = _rows_under_header(first_file, how.answers)
    if count:
        shown = listing([" ".join(filter(None, row))[:60] for row in body[:count]])
        notes.append(f"Skipped {counted(count, 'row')} under the header as a part of it: {shown}.")
        descriptions = {j: cell for j, cell in enumerate(body[0]) if cell}
        rows_before = [i for i in range(rows_before, len(rows)) if any(rows[i])][count]
        first, body = _joined_levels([first, *body[:count]]), body[count:]
    length = Counter(map(len, body or [first])).most_common(1)[0][0]
    width = max((_extent(row) for row in body if len(row) == length), default=0)
    if given:
        names = list(given)
    elif has_header:
        names = first[: max(_extent(first), width)]
        if names[0] == "#" and len(names) == width + 1 == length + 1:
            names = names[1:]  # numpy.savetxt writes its header as a comment
        names[0] = names[0].removeprefix("# ")
        is_one_short = len(first) == length - 1 and _extent(first) == width - 1
        row_names = {row[0] for row in body if row[0].isdigit() or not is_number(row[0])}
        if is_one_short and len(row_names) == len(body):
            notes.append("The header is one name short, so the first column names the rows.")
            names = ["", *first[: width - 1]]  # R gives the row names no header cell
    else:
        names = [f"V{number}" for number in range(1, width + 1)]
        notes.append(f"The file has no header, so its columns are named V1 to V{width}.")
    descriptions = {j: text for j, text in descriptions.items() if j < len(names)}
    header = start if has_header else None
    return Layout(names, header, rows_before, max(length, len(names)), notes, descriptions)
