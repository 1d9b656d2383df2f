"""Headers that come again in a text file, because it was joined from several."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from typing import Any

from eigenflow.reading.layout.finding import repeats_note
from eigenflow.reading.layout.looks import Row

QUOTINGS = (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)


def _written(row: Row, separator: str, quoting: Any) -> bytes:
    line = io.StringIO()
    csv.writer(line, delimiter=separator, quoting=quoting, lineterminator="\n").writerow(row)
    return line.getvalue().encode()


def _pattern(row: Row, separator: str) -> bytes:
    """A regular expression for the row's line, however the cells are quoted or padded."""
    cells = [re.escape(cell.strip('" ')).replace('"', '"+') for cell in row]
    if separator == " ":
        return ('[ \t"]*+' + '[ \t"]++'.join(filter(None, cells)) + '[ \t"]*+\n').encode()
    padded = (f'[ "]*+{cell}[ "]*+' for cell in cells)
    return (re.escape(separator).join(padded) + "\n").encode()


def without_repeats(
    blocks: Iterator[bytes], header: list[Row], line: bytes, separator: str, notes: list[str]
) -> Iterator[bytes]:
    """The blocks, with the lines of each repeated header emptied.

    A repeat is the names, and the header's lower rows that directly follow them. `line` is how the
    file first wrote the names.
    """
    spellings = {line, *(_written(header[0], separator, quoting) for quoting in QUOTINGS)}
    count, is_unfinished = 0, False
    for block in blocks:
        sought = (own for own in spellings if b'"' not in own or b'"' in block)
        if is_unfinished or any(own in block for own in sought):  # far quicker than the pattern
            names, *lower = (_pattern(row, separator) for row in header)
            start = b"(^(?:%s)?%s)" % (BOM_UTF8, names) + (rb"|\A" if is_unfinished else b"")
            pattern = re.compile(b"(?m)(?:%s)" % start + b"".join(b"(?:%s)?" % p for p in lower))
            found = list(pattern.finditer(block))
            count += sum(bool(repeat[1]) for repeat in found)
            is_unfinished = any(repeat.end() == len(block) for repeat in found)
            block = pattern.sub(lambda repeat: b"\n" * repeat[0].count(b"\n"), block)
        yield block
    notes += repeats_note(count)
