"""CSV, TSV and space-separated text."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from eigenflow.base.errors import counted
from eigenflow.reading.formats.repeats import without_repeats
from eigenflow.reading.formats.streams import record_blocks, record_end
from eigenflow.reading.formats.text_cells import END_MARK, BlockParser, records_of, tabbed
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.layout.finding import SAMPLE_ROWS, find_layout
from eigenflow.reading.layout.looks import Row, is_number
from eigenflow.reading.layout.margins import COMMENT, is_remark, skipped_note
from eigenflow.reading.raw import RawTable

SPACES = "whitespace"
SEPARATORS = ["\t", ";", "|", ","]  # in a tie the comma loses, as it may be a decimal mark
SAMPLE_BYTES = 2 << 20


def _find_separator(sample: bytes) -> str:
    """The separator that cuts the most rows into equally many cells, and those into numbers."""

    def merit(separator: str) -> float:
        text, mark = (tabbed(sample), "\t") if separator == SPACES else (sample, separator)
        rows = [row for row, _ in records_of(text, mark) if row]
        lower = rows[len(rows) // 2 :] or [[""]]
        usual = Counter(map(len, lower)).most_common(1)[0][0]
        if usual == 1:
            return 0
        # A header may be one cell short (R) or long (a trailing separator), but is never uncut.
        even = sum(
            1 if n == usual else 0.9 for n in map(len, rows) if n > 1 and abs(n - usual) <= 1
        )
        cells = [cell.strip() for row in lower[:20] for cell in row[:50] if cell.strip()]
        numbers = sum(map(is_number, cells)) / max(len(cells), 1)
        return even / len(rows) + numbers / 2

    merits = {s: merit(s) for s in SEPARATORS if s.encode() in sample}
    best = max(merits, key=merits.__getitem__, default=",")
    # Spaces also pad cells and part words, so they need a clear lead. Over commas that stand
    # only between digits, and so may be decimal marks, any lead will do.
    only_decimal = best == "," and not re.search(rb"[^\d],|,[^\d]", sample)
    lead = merit(SPACES) - merits.get(best, 0) if b" " in sample else 0
    return SPACES if lead > (0 if only_decimal else 0.5) else best


def _after_lines(block: bytes, count: int) -> bytes:
    return b"".join(block.split(b"\n", count)[count:])


def _quoted_codes(body: bytes, separator: str, names: list[str]) -> frozenset[int]:
    """Columns of quoted whole numbers beside unquoted numbers, which is how R writes a factor."""
    if b'"' not in body or not re.search(rb"\d", re.sub(rb'"[^"]*"', b"", body)):
        return frozenset()
    marked = re.sub(rb'"(\d+)"', END_MARK.encode() + rb"\1", body)
    rows = [row for row, _ in records_of(marked, separator) if len(row) >= len(names)]
    columns = [[row[j] for row in rows if row[j] not in ("", "NA")] for j in range(len(names))]
    quoted = (
        j for j, cells in enumerate(columns) if cells and all(c[0] == END_MARK for c in cells)
    )
    return frozenset(j for j in quoted if names[j])


def _sample(head: bytes) -> bytes:
    """The first lines, and at least as far as the end of a quoted cell that starts in them."""
    size = 0
    for number, line in enumerate(islice(io.BytesIO(head), SAMPLE_ROWS)):
        if size > SAMPLE_BYTES and number > 3:
            break
        size += len(line)
    return head[:size] if record_end(head[:size]) == size else head


def _leading_comments(head: bytes) -> int:
    """How many opening comment lines to skip. The last two are left for the layout to judge."""
    lines = (line.decode().strip() for line in io.BytesIO(head))
    count = next((n for n, line in enumerate(lines) if line and not COMMENT.match(line)), 0)
    return max(count - 2, 0)


def _without_doubled_tabs(rows: list[list[str]]) -> list[list[str]]:
    """The rows without the empty cells of tabs that only line the columns up.

    The sign of such tabs is that the fullest rows have different numbers of them.
    """
    filled = [[cell for cell in row if cell] for row in rows]
    most = max(map(len, filled), default=0)
    fullest = [row for row, cells in zip(rows, filled, strict=True) if len(cells) == most]
    extents = {len("\t".join("x" if c else "" for c in row).rstrip("\t")) for row in fullest}
    if len(extents) < 2 or len(set(map(len, fullest))) < 2:
        return rows
    return [cells if len(cells) == most else row for row, cells in zip(rows, filled, strict=True)]


def _without_footer(
    blocks: Iterator[bytes], parser: BlockParser, notes: list[str]
) -> Iterator[bytes]:
    """The blocks without the remarks below the table.

    Remarks at a block's end are held back, and dropped if no row follows them.
    """
    held, remarks = b"", list[Row]()
    for block in blocks:
        block, remarks = held + block if held else block, []
        end = len(block)
        while end:
            start = block.rfind(b"\n", 0, end - 1) + 1
            line = tabbed(block[start:end]) if parser.spaces else block[start:end]
            row = [c.strip() for cells, _ in records_of(line, parser.separator) for c in cells]
            is_comment = parser.spaces and row and COMMENT.match(row[0])
            if line.count(b'"') % 2 or not (is_comment or is_remark(row, parser.width)):
                break
            remarks.append(row)
            end = start
        held = block[end:]
        yield block[:end] if held else block
    notes += skipped_note(remarks[::-1], "below")


def read_delimited(path: Path, how: Instructions) -> RawTable:
    read, notes = how.read, list[str]()
    blocks = record_blocks(path, read.encoding, notes)
    head = next(blocks, b"")
    skipped = _leading_comments(head) if read.skip_rows is None else read.skip_rows
    if skipped and read.skip_rows is None:
        notes.append(f"Skipped {counted(skipped, 'line')} of comments at the top.")
    head = _after_lines(head, skipped)
    sample = _sample(head)
    separator = read.separator or _find_separator(sample)
    spaces = separator in (SPACES, " ")
    if spaces:
        sample, separator = tabbed(sample), "\t"
    records = list(islice(records_of(sample, separator), SAMPLE_ROWS))
    rows = [[cell.strip() for cell in row] for row, _ in records]
    layout = find_layout(_without_doubled_tabs(rows) if separator == "\t" else rows, how)
    notes += layout.notes
    starts = [0, *(end for _, end in records)]  # each row's first line
    header_lines = starts[layout.rows_before]
    *lines, rest = head.split(b"\n", header_lines)
    parser = BlockParser(separator, spaces, len(layout.names), layout.cells_per_row)
    body: Iterator[bytes] = chain([rest], blocks)
    if header := [records[i][0] for i in layout.repeatable]:
        top = layout.repeatable[0]
        line = b"\n".join(lines[starts[top] : starts[top + 1]]) + b"\n"
        body = without_repeats(body, header, line, " " if spaces else separator, notes)
    return RawTable(
        layout.names,
        (partial(parser, block) for block in _without_footer(body, parser, notes) if block),
        lines_before=skipped + header_lines,
        codes=_quoted_codes(_after_lines(sample, header_lines), separator, layout.names),
        comma_usual=separator == ";",
        is_text=True,
        descriptions=layout.descriptions,
        notes=notes,
    )
