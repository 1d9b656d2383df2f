"""A text file as blocks of UTF-8 that end where a record ends."""

import codecs
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from charset_normalizer import from_bytes
from xopen import xopen

from eigenflow.base.errors import EigenflowError, listing
from eigenflow.reading.raw import damaged

ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]
FIRST_BYTES = 1 << 20
BLOCK_BYTES = 12 << 20
FIRST_LINES = 40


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
    except (EigenflowError, UnicodeError, MemoryError, PermissionError):
        raise
    except Exception as error:  # every decompressor has error types of its own
        raise damaged(error) from None


def _utf8(path: Path, encoding: str | None) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)() if encoding else None
    with open_bytes(path) as stream:
        size = FIRST_BYTES
        while raw := stream.read(size):
            size = BLOCK_BYTES
            # ASCII reads alike in every candidate, so the first other bytes name the encoding.
            if encoding is None and not raw.isascii():
                while raw[-1] > 127 and (rest_of_character := stream.read(2)):
                    raw += rest_of_character
                match = from_bytes(raw, cp_isolation=ENCODINGS, threshold=100).best()
                if match is None:
                    raise UnicodeError
                encoding = match.encoding
                decoder = None if encoding == "utf_8" else codecs.getincrementaldecoder(encoding)()
            yield decoder.decode(raw).encode() if decoder else raw


def _record_end(data: bytes) -> int:
    """Just past the last line end that is outside quotes, or 0."""
    end = last = data.rfind(b"\n") + 1
    if b'"' in data:
        quotes = data.count(b'"', 0, end)
        while quotes % 2 and end:
            earlier = data.rfind(b"\n", 0, end - 1) + 1
            quotes -= data.count(b'"', earlier, end)
            end = earlier
            if last - end > FIRST_BYTES // 4:
                return last  # no quoted cell is this long: the odd quote is an inch mark or such
    return end


def record_blocks(path: Path, encoding: str | None) -> Iterator[bytes]:
    """Every block ends with a line feed, and has no other kind of line end."""
    rest, first, after_return = b"", True, False
    for data in _utf8(path, encoding):
        if after_return:
            data = data.removeprefix(b"\n")
        after_return = data.endswith(b"\r")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if first or b'"' in rest or b'"' in data:
            data, rest = rest + data, b""
        if first:
            data = data.removeprefix(codecs.BOM_UTF8)
            if b"\0" in data:
                raise UnicodeError
        too_few = first and len(data) < BLOCK_BYTES and data.count(b"\n") < FIRST_LINES
        if not too_few and (end := _record_end(data)):
            yield b"".join([rest, memoryview(data)[:end]])
            first, rest = False, data[end:]
        else:
            rest += data
    if rest:
        yield rest if rest.endswith(b"\n") else rest + b"\n"
