"""Choosing a file's decimal mark: a guess from its first block, which any other may contest."""

from dataclasses import replace
from functools import partial, reduce

from eigenflow.base.errors import listing
from eigenflow.reading.header import Header
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.marks import Marks, check_thousands, may_be_decimal
from eigenflow.reading.numbers import OTHER_MARK
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.reading.raw import Cells, RawBlock, RawTable, Request
from eigenflow.reading.walking import first_cells, walk

CELLS_FOR_A_GUESS = 5000


class DecimalMark:
    """A file's decimal mark, as a guess that its cells confirm or change.

    Measurements decide it; failing them, excluded columns; then labels. Keys have no say.
    """

    def __init__(self, raw: RawTable, header: Header, how: Instructions) -> None:
        self._raw, self._header, self._given = raw, header, how.read.decimal
        self._usual = "," if raw.comma_usual or how.comma_usual else "."
        self._silent = header.keys | header.labels
        first = first_cells(raw, header.as_text)
        self._marks = Marks.of(first, self._silent, most=CELLS_FOR_A_GUESS)
        self.decimal = self._given or self._marks.likeliest(self._usual)
        self.is_contested = False

    def watching(self, raw: RawTable) -> RawTable:
        """The same table, whose blocks are checked against the guess as they are read."""
        if self._given:
            return raw
        return replace(raw, blocks=(partial(self._watch, block) for block in raw.blocks))

    def _watch(self, block: RawBlock, request: Request) -> Cells:
        cells = block(request)
        if not self.is_contested:
            silent = self._silent if self._marks.sure[self.decimal] else self._header.keys
            if may_be_decimal(OTHER_MARK[self.decimal], cells, silent):
                self.is_contested = True
        return cells

    def reconsider(self, raw: RawTable) -> bool:
        """Decide the mark from every cell of the file. True if that changes it."""
        header = self._header

        def marks_of(cells: Cells, _: int) -> list[Marks]:
            every = frozenset(cells.textual)
            free = every - self._silent
            kinds = (free - header.excluded, free & header.excluded, header.labels - header.keys)
            return [Marks.of(cells, silent=every - kind) for kind in kinds]

        found = (marks for marks, _ in walk(raw, Request(header.as_text), marks_of))
        measured, excluded, labels = (reduce(Marks.merge, own) for own in zip(*found, strict=True))
        if not measured.sure.total():
            measured = measured.merge(excluded)
        guess = self.decimal
        if measured or not raw.is_text:
            self._marks, self.decimal = measured, measured.settled(self._usual, raw.header)
        else:
            self._marks, self.decimal = labels, labels.likeliest(self._usual)
        return self.decimal != guess

    def confirm(self, file: ParsedFile) -> ParsedFile:
        """Checks the mark against the stored numbers, and adds it to the file's notes."""
        marks, other = self._marks, OTHER_MARK[self.decimal]
        if not self._given and (self._raw.is_text or marks.in_doubt(self.decimal)):
            check_thousands(file.blocks, file.numeric, self.decimal)
        shows_commas = self.decimal == "," and bool(marks or self._given)
        notes = ["Commas were read as decimal marks."] if shows_commas else []
        if grouped := [self._raw.header[j] for j in marks.in_doubt(other)]:
            notes.append(f"Read '{other}' as marking thousands in {listing(grouped)}.")
        return replace(file, notes=file.notes + notes, shows_commas=shows_commas)
