"""From a reader's cells to a parsed file.

The first block suggests the decimal mark and which columns are numbers. If any other block puts
that in doubt, the whole file decides and is read again, so the order of rows never matters.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce
from itertools import chain

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, listing
from eigenflow.maths.blocks import ordered_map
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.marks import Marks, check_thousands
from eigenflow.reading.numbers import OTHER_MARK, Style
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.reading.raw import Cells, LineError, RawBlock, RawTable, Request
from eigenflow.reading.storing import Header, Pass
from eigenflow.reading.transposition import transposed
from eigenflow.tables.stores import Store

CELLS_FOR_A_GUESS = 5000


def _peek(raw: RawTable, request: Request) -> Cells:
    """The first block that has rows. It stays in `raw`, and is not read twice."""
    seen: list[RawBlock] = []
    lines = raw.lines_before
    for block in raw.blocks:
        try:
            cells = block(request)
        except LineError as error:
            raise error.after(lines) from None
        if cells.rows:
            break
        seen.append(block)
        lines += cells.line_count
    else:
        raise EigenflowError("The table is empty: it has column names but no rows.")

    def first(wanted: Request) -> Cells:
        is_alike = cells.is_typed is None or wanted.decimal == (request.decimal or ".")
        return cells if is_alike and wanted.as_text <= set(cells.textual) else block(wanted)

    raw.blocks = chain(seen, [first], raw.blocks)
    return cells


class _Parser:
    def __init__(
        self, opener: Callable[[], RawTable], name: str, how: Instructions, store: Store
    ) -> None:
        self.opener, self.name, self.how, self.store = opener, name, how, store
        self.raw = raw = opener()
        self.turns = how.transpose and not raw.is_turned
        self.usual = "," if raw.comma_usual or how.comma_usual else "."
        # Keys have no say in the decimal mark, and labels only where no measurement has one.
        self.keys, self.silent = {0}, {0}
        if not self.turns:
            header = Header.of(raw, how)
            limits.check_width(len(header.names))
            self.keys, self.silent = header.keys, header.keys | header.labels
        self.request = Request(frozenset(self.silent), decimal=how.read.decimal)
        self.is_contested = False

    def _pass(self, raw: RawTable, decimal: str, as_text: set[int]) -> Pass:
        style = Style(decimal, self.how.recode)
        if self.turns:
            raw = transposed(raw, style, self.how)
        header = Header.of(raw, self.how)
        limits.check_width(len(header.names))
        return Pass(raw, self.name, header, style, as_text, self.store)

    def _watch(self, decimal: str, silent: set[int], block: RawBlock, request: Request) -> Cells:
        cells = block(request)
        if not self.is_contested and Marks.of(cells, silent, OTHER_MARK[decimal]).contest(decimal):
            self.is_contested = True
        return cells

    def _survey(self) -> tuple[str, Marks]:
        """The decimal mark by every cell of the file."""

        def marks_of(block: RawBlock) -> tuple[Marks, Marks]:
            cells = block(self.request)
            others = set(cells.textual) - self.silent
            return Marks.of(cells, self.silent), Marks.of(cells, self.keys | others)

        found = zip(*ordered_map(marks_of, self.opener().blocks), strict=True)
        measured, labels = (reduce(Marks.merge, blocks) for blocks in found)
        if measured or not self.raw.is_text:
            return measured.settled(self.usual, self.raw.header), measured
        return labels.likeliest(self.usual), labels

    def parse(self) -> ParsedFile:
        raw, first = self.raw, _peek(self.raw, self.request)
        marks = Marks.of(first, self.silent, most=CELLS_FOR_A_GUESS)
        given = self.how.read.decimal
        guess = decimal = given or marks.likeliest(self.usual)
        if not given:
            silent = self.silent if marks.sure[guess] else self.keys
            raw.blocks = (partial(self._watch, guess, silent, block) for block in iter(raw.blocks))
        del first
        done = self._pass(raw, guess, set())
        if self.is_contested:
            decimal, marks = self._survey()
        if decimal != guess:
            done = self._pass(self.opener(), decimal, set())
        if done.in_doubt:
            done = self._pass(self.opener(), decimal, done.in_doubt)
        file = done.file
        if not given and (raw.is_text or marks.in_doubt(decimal)):
            check_thousands(file.blocks, file.numeric, decimal)
        notes = []
        if decimal == "," and (marks or given):
            notes.append("Commas were read as decimal marks.")
        if grouped := [raw.header[j] for j in marks.in_doubt(OTHER_MARK[decimal])]:
            notes.append(
                f"Read '{OTHER_MARK[decimal]}' as marking thousands in {listing(grouped)}."
            )
        shows_commas = decimal == "," and bool(marks or given)
        return replace(file, notes=file.notes + notes, shows_commas=shows_commas)


def parse(opener: Callable[[], RawTable], name: str, how: Instructions, store: Store) -> ParsedFile:
    """`opener` starts the table from its beginning."""
    return _Parser(opener, name, how, store).parse()
