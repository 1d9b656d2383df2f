"""From a reader's cells to a parsed file.

The first block suggests the decimal mark and which columns are numbers. If any other block puts
that in doubt, the whole file decides and is read again, so the order of rows never matters.
"""

from collections.abc import Callable

from eigenflow.reading.decimal_mark import DecimalMark
from eigenflow.reading.header import BEFORE_TURNING, Header
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.numbers import Style
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.reading.raw import RawTable
from eigenflow.reading.storing import store_table
from eigenflow.reading.transposition import transposed
from eigenflow.tables.stores import Store


def parse(opener: Callable[[], RawTable], name: str, how: Instructions, store: Store) -> ParsedFile:
    """Settle a table's header and decimal mark, turn it if asked to, and store its blocks.

    `opener` starts the table from its beginning.
    """
    raw = opener()
    turns = how.transpose and not raw.is_turned
    header = BEFORE_TURNING if turns else Header.of(raw, how)
    mark = DecimalMark(raw, header, how)

    def stored(table: RawTable, as_text: set[int]) -> tuple[ParsedFile, set[int]]:
        style, own_header = Style(mark.decimal, how.recode), header
        if turns:
            table = transposed(table, style, how)
            own_header = Header.of(table, how)
        return store_table(table, name, own_header, style, as_text, store)

    file, may_be_labels = stored(mark.watching(raw), set())
    if mark.is_contested and mark.reconsider(opener()):
        file, may_be_labels = stored(opener(), set())
    if may_be_labels:
        file, _ = stored(opener(), may_be_labels)
    return mark.confirm(file)
