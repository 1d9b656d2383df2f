"""A text file as blocks of UTF-8 that end where a record ends."""

import codecs
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xopen import xopen

from eigenflow.base.errors import EigenflowError, listing
from eigenflow.reading.raw import damaged

ENCODINGS = ["utf-8", "windows-1252"]  # in this order, unless a byte-order mark names another
FIRST_BYTES = 1 << 20
BLOCK_BYTES = 12 << 20
LONGEST_CELL = 32 << 20
FIRST_LINES = 40
_BINARY = re.compile(rb"[\x00-\x08]")
_BETWEEN_CELLS = b",;\t| \n"


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        if path.suffix.lower() != ".zip":
            with xopen(path, "rb", threads=0) as stream:
                yield stream
            return
        with zipfile.ZipFile(path) as archive:
            members = [n for n in archive.namelist() if n[-1] != "/" and "__MACOSX" not in n]
            if len(members) != 1:
                raise EigenflowError(f"The archive must hold one table: {listing(members)}.")
            yield archive.open(members[0])
    except EigenflowError, UnicodeError, MemoryError, PermissionError:
        raise
    except Exception as error:  # every decompressor has error types of its own
        raise damaged(error) from None


def _check_is_text(start: bytes) -> None:
    # A note may hold a stray control character, but never a zero byte.
    is_binary = b"\0" in start or len(_BINARY.findall(start)) > 1 + len(start) / 100
    is_nested = re.match(
        rb'\s*(\[\s*)?\{\s*"|\s*<(\?xml|!doctype|html|table)', start, re.IGNORECASE
    )
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or not (is_binary or is_nested):
        return
    if not start[1:40:2].strip(b"\0") and b"\0" not in start[:40:2]:
        raise UnicodeError  # UTF-16 without its mark
    raise EigenflowError(
        "This file's format is not supported, or is not the one that its name says. "
        "Save the table as CSV, Parquet, Feather, Excel, SPSS, Stata or .npy."
    )


def _encoding_of(raw: bytes) -> str:
    from bs4 import UnicodeDammit  # most files are ASCII, and never need it

    found = UnicodeDammit(raw, user_encodings=ENCODINGS).original_encoding
    if found not in (*ENCODINGS, "utf-16le", "utf-16be", "utf-32le"):
        raise UnicodeError
    return found


def undecodable(path: Path, encoding: str | None) -> str:
    """Where a file stops being text in its encoding, and another to try."""
    from bs4 import UnicodeDammit

    decoder, place, other = codecs.getincrementaldecoder(encoding or "utf-8")(), "", None
    with open_bytes(path) as stream:
        for number, line in enumerate(stream, 1):
            try:
                if not encoding and b"\0" in line:
                    other = "utf-16-le" if line[0] else "utf-16-be"
                    break
                decoder.decode(line)
            except UnicodeDecodeError as error:
                place = f"Line {number} has the byte 0x{error.object[error.start]:02X}. "
                other = UnicodeDammit(
                    line, user_encodings=[*ENCODINGS, "latin-1"]
                ).original_encoding
                break
    return (
        f"{place}This is not text in {encoding or 'UTF-8, Windows-1252 or marked UTF-16'} "
        "throughout. Correct it, or name its encoding: try `read: "
        f"{{encoding: {other or 'latin-1'}}}` "
        "(on the command line, --encoding)."
    )


def _read_block(stream: IO[bytes]) -> bytes:
    """The stream's next block, which ends with a line if looking ahead is free.

    That saves copying the block to cut it.
    """
    size = BLOCK_BYTES
    if isinstance(getattr(stream, "raw", None), io.FileIO):
        start = stream.tell()
        stream.seek(start + size)
        size += len(stream.readline(FIRST_BYTES))
        stream.seek(start)
    return stream.read(size)


def _utf8(path: Path, encoding: str | None, notes: list[str]) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)() if encoding else None
    with open_bytes(path) as stream:
        raw = stream.read(FIRST_BYTES)
        if not encoding:
            _check_is_text(raw[:65536])
        while raw:
            # ASCII reads alike in every candidate, so the first other bytes name the encoding.
            if encoding is None and not raw.isascii():
                while raw[-1] > 127 and (rest_of_character := stream.read(2)):
                    raw += rest_of_character
                if (encoding := _encoding_of(raw)) != "utf-8":
                    decoder = codecs.getincrementaldecoder(encoding)()
                    notes.append(
                        f"Read the text as {encoding.upper().replace('INDOWS', 'indows')}."
                    )
            yield decoder.decode(raw).encode() if decoder else raw
            raw = _read_block(stream)


def _open_quote(data: bytes, end: int) -> int | None:
    """Where the quoted cell starts that is still open at `end`, if one is.

    Going back, the first quote that plainly opens or closes a cell settles it. An inch mark counts
    as closing, and a quote alone between separators does the opposite of the one before.
    """
    latest, is_flipped = None, False
    while (last := data.rfind(b'"', 0, end)) >= 0:
        end = last
        while end and data[end - 1] == data[last]:
            end -= 1
        if (last - end) % 2:
            continue  # doubled
        latest = end if latest is None else latest
        if end and data[end - 1] not in _BETWEEN_CELLS:
            break
        is_flipped = not is_flipped
        if data[last + 1] not in _BETWEEN_CELLS:
            break
    return latest if is_flipped else None


def record_end(data: bytes) -> int:
    """The position just past the last line end that is outside quotes, or 0."""
    end = last = data.rfind(b"\n") + 1
    while (start := _open_quote(data, end)) is not None:
        end = data.rfind(b"\n", 0, start) + 1
    return last if last - end > LONGEST_CELL else end


def record_blocks(path: Path, encoding: str | None, notes: list[str]) -> Iterator[bytes]:
    """The file as blocks of whole records in UTF-8.

    Every block ends with a line feed, and has no other kind of line end.
    """
    rest, first, after_return = b"", True, False
    for data in _utf8(path, encoding, notes):
        if after_return:
            data = data.removeprefix(b"\n")
        after_return = data.endswith(b"\r")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if first or b'"' in rest or b'"' in data:
            data, rest = rest + data, b""
        if first:
            data = data.removeprefix(codecs.BOM_UTF8)
        too_few = first and len(data) < BLOCK_BYTES and data.count(b"\n") < FIRST_LINES
        if not too_few and (end := record_end(data)):
            yield b"".join([rest, memoryview(data)[:end]]) if rest else data[:end]
            first, rest = False, data[end:]
        else:
            rest += data
    if rest := rest.removesuffix(b"\x1a"):  # how DOS ended a file
        yield rest if rest.endswith(b"\n") else rest + b"\n"
