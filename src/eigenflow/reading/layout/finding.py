"""Finding the header among a file's first rows, and the columns' names in it."""

from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest

from eigenflow.base.errors import EigenflowError, counted, listing
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.layout.header_rows import is_header, rows_under_header
from eigenflow.reading.layout.looks import Row, is_number
from eigenflow.reading.layout.margins import skipped_note, table_start

SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Layout:
    names: list[str]
    rows_before: int  # of the sample, before the first row of data
    repeatable: list[int]  # the header's rows, which joined files have more than once
    cells_per_row: int  # as saved: trailing separators make it more than len(names)
    notes: list[str]
    descriptions: dict[int, str]


def repeats_note(count: int) -> list[str]:
    return [f"Skipped the header where it comes again, {counted(count, 'time')}."] if count else []


def _extent(row: Row) -> int:
    return next((j + 1 for j in reversed(range(len(row))) if row[j]), 0)


def _header_size(rows: list[Row], how: Instructions) -> int:
    """How many of the table's rows make up its header."""
    (first, *body), read = rows, how.read
    has_header = True if read.header_rows and read.header is None else read.header
    if has_header is None and read.column_names:
        has_header = first == read.column_names
    if has_header is None:
        has_header = is_header(
            first, [row for row in body if row[1:] != first[1:] or not row[0].endswith(first[0])]
        )
    if not has_header:
        return 0
    if read.header_rows:
        return min(read.header_rows, max(len(body), 1))
    if how.transpose:  # its rows of words become labels
        return 1
    first_file = body[: body.index(first)] if first in body[3:] else body
    return 1 + rows_under_header(first_file, how.answers)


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


def _names(header: Row, body: list[Row], length: int, notes: list[str]) -> list[str]:
    """The columns' names, from the header or, without one, made up.

    `length` is the usual number of cells in a row.
    """
    width = max((_extent(row) for row in body if len(row) == length), default=0)
    if not header:
        notes.append(f"The file has no header, so its columns are named V1 to V{width}.")
        return [f"V{number}" for number in range(1, width + 1)]
    is_one_short = len(header) == length - 1 and _extent(header) == width - 1
    row_names = {row[0] for row in body if row[0].isdigit() or not is_number(row[0])}
    if is_one_short and len(row_names) == len(body):
        notes.append("The header is one name short, so the first column names the rows.")
        return ["", *header[: width - 1]]  # R gives the row names no header cell
    names = header[: max(_extent(header), width)]
    if names[0] == "#" and len(names) == width + 1 == length + 1:
        names = names[1:]  # numpy.savetxt writes its header as a comment
    return [names[0].removeprefix("# "), *names[1:]]


def _could_be_a_sample(names: Row, body: list[Row]) -> bool:
    """Whether a sample could equal the header: a few small whole numbers, among rows of such."""
    is_small = len(names) <= 8 and all(n.isdigit() and len(n) < 3 for n in names[: _extent(names)])
    return is_small and any(row != names and "".join(row).isdigit() for row in body)


def find_layout(rows: list[Row], how: Instructions) -> Layout:
    """Find the header, the columns' names and the start of the data in a file's first `rows`."""
    if not any(map(any, rows)):
        raise EigenflowError("The file is empty: it has no header and no rows.")
    start = table_start(rows, how.read)
    notes = skipped_note(rows[:start], "above")
    positions = [i for i in range(start, len(rows)) if any(rows[i])]
    table = [rows[i] for i in positions]
    size = _header_size(table, how)
    levels, body = table[:size], table[size:]
    header, descriptions = levels[0] if levels else [], list[str]()
    if size > 1:
        shown = listing([" ".join(filter(None, row))[:60] for row in levels[1:]])
        notes.append(
            f"Skipped {counted(size - 1, 'row')} under the header as a part of it: {shown}."
        )
        header, descriptions = joined_levels(levels), levels[1]
    length = Counter(map(len, body or [header])).most_common(1)[0][0]
    names = list(how.read.column_names or _names(header, body, length, notes))
    return Layout(
        names,
        rows_before=positions[size - 1] + 1 if size else start,
        repeatable=[] if _could_be_a_sample(table[0], body) else positions[:size],
        cells_per_row=max(length, len(names)),
        notes=notes,
        descriptions={j: text for j, text in enumerate(descriptions[: len(names)]) if text},
    )
