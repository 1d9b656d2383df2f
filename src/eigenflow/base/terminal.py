"""Printing text that may hold users' names and addresses."""

import re
import sys
from typing import TextIO

from eigenflow.base.filenames import without_secrets

# Control characters but tab and line feed, and the marks that reorder a line.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text without addresses' secrets, and with escape sequences shown instead of obeyed."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], without_secrets(text))


def say(text: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    line = printable(text).encode(encoding, "backslashreplace").decode(encoding)
    stream.write(f"{line}\n")  # in one piece, as jobs print side by side
    stream.flush()
