"""What an .xlsx sheet's XML says beyond its values: its extent, hidden rows and bare formulas."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError

_REMEDY = "Delete stray cells far from the table, or save the sheet as CSV."
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*><(?:v>|is>|f)')
_HIDDEN = re.compile(rb'<row r="(\d+)"[^>]* hidden="(?:1|true)"')
_UNSAVED = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]*t="str")[^>/]*><f[^>]*?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


@dataclass
class SheetFacts:
    hidden_rows: int = 0
    unsaved: list[tuple[int, int]] = field(default_factory=list)  # formulas' rows and columns
    has_merges: bool = False


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(reversed(letters)))


def _whole_rows(archive: zipfile.ZipFile, member: str) -> Iterator[bytes]:
    rest = b""
    with archive.open(member) as sheet:
        while data := sheet.read(1 << 22):
            rows, mark, rest = (rest + data).rpartition(b"</row>")
            yield rows + mark
    yield rest


def _check_extent(archive: zipfile.ZipFile, member: str) -> None:
    with archive.open(member) as sheet:
        corner = _LAST_CELL.search(sheet.read(4096))
    if not corner or _column_number(corner[1]) * int(corner[2]) <= limits.WORKBOOK_CELLS:
        return
    # The stated extent includes cells that are only coloured, and those take no room.
    letters, row = b"", 0
    for xml in _whole_rows(archive, member):
        cells = _FILLED.findall(xml)
        letters = max({letters, *(cell[0] for cell in cells)}, key=_column_number)
        row = int(cells[-1][1]) if cells else row
        if _column_number(letters) * row > limits.WORKBOOK_CELLS:
            raise EigenflowError(
                f"A sheet reaches cell {letters.decode()}{row}, and the limit is "
                f"{limits.WORKBOOK_CELLS:,} cells. {_REMEDY}"
            )


def check_size(path: Path) -> None:
    """Refuse a workbook that unpacks to too many bytes, or has a sheet of too many cells.

    A sheet is loaded whole, empty cells included, so this is checked beforehand.
    """
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > limits.WORKBOOK_BYTES:
            raise EigenflowError(
                f"The workbook unpacks to {unpacked:,} bytes, and the limit is "
                f"{limits.WORKBOOK_BYTES:,}. {_REMEDY}"
            )
        for member in archive.namelist():
            if member.startswith("xl/worksheets/"):
                _check_extent(archive, member)


def _member_of(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def facts_of(path: Path, name: str) -> SheetFacts:
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return SheetFacts(has_merges=path.suffix.lower() == ".xls")
    facts = SheetFacts()
    with zipfile.ZipFile(path) as archive:
        for xml in _whole_rows(archive, _member_of(archive, name)):
            facts.has_merges |= b"mergeCell " in xml
            if b"hidden=" in xml:
                facts.hidden_rows += len(_HIDDEN.findall(xml))
            if b"<f" in xml:
                cells = _UNSAVED.findall(xml)
                facts.unsaved += [(int(row) - 1, _column_number(at) - 1) for at, row in cells]
    return facts
