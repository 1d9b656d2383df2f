"""What a sheet's XML says beyond its values: its extent, hidden rows, merges and bare formulas."""

import posixpath
import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError

_REMEDY = "Delete stray cells far from the table, or save the sheet as CSV."
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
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
    has_merges: bool = False  # which the library can then load
    merges: list[Any] = field(default_factory=list)  # that it cannot: pairs of corners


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
            if member.endswith(".xml"):
                _check_extent(archive, member)


def _linked(archive: zipfile.ZipFile, part: str, is_wanted: Callable[[Any], bool]) -> str:
    """The member that a part links to. A workbook's parts may have any names."""
    folder, name = posixpath.split(part)
    links = ElementTree.fromstring(archive.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    target = next(link.attrib["Target"] for link in links if is_wanted(link))
    member = posixpath.normpath(posixpath.join("/", folder, target)).lstrip("/").casefold()
    return next(own for own in archive.namelist() if own.casefold() == member)


def _member_of(archive: zipfile.ZipFile, name: str) -> str:
    book = _linked(archive, "", lambda link: link.get("Type").endswith("/officeDocument"))
    sheets = ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    key = next(value for key, value in sheet.items() if key.endswith("}id"))
    return _linked(archive, book, lambda link: link.get("Id") == key)


def _count(node: Any, what: str) -> int:
    return int(node.get(f"{_ODS_TABLE}number-{what}", 1))


def _ods_merges(path: Path, name: str) -> Iterator[Any]:
    with zipfile.ZipFile(path) as archive:
        content = archive.read("content.xml")
    sheets = (
        ElementTree.fromstring(content).iter(f"{_ODS_TABLE}table") if b"-spanned" in content else ()
    )
    for sheet in (own for own in sheets if own.get(f"{_ODS_TABLE}name") == name):
        top = 0
        for row in sheet.iter(f"{_ODS_TABLE}table-row"):
            left = 0
            for cell in row:
                down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if down * across > 1:
                    yield (top, left), (top + down - 1, left + across - 1)
                left += _count(cell, "columns-repeated")
            top += _count(row, "rows-repeated")


def facts_of(path: Path, name: str) -> SheetFacts:
    if path.suffix.lower() == ".ods":
        return SheetFacts(merges=list(_ods_merges(path, name)))
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return SheetFacts(has_merges=path.suffix.lower() in (".xls", ".xlsb"))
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
