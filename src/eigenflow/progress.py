"""Progress of long stages, as plain lines that read as well in a log as on a terminal."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from eigenflow.terminal import say

Item = TypeVar("Item")
SECONDS_BETWEEN = 3.0
_last_shown = time.monotonic()
_prefix: str | None = None


def start(prefix: str) -> None:
    """Nothing is printed until this is called, so the Python interface stays silent."""
    global _prefix
    _prefix = prefix


def tick(text: str) -> None:
    global _last_shown
    if _prefix is not None and time.monotonic() - _last_shown > SECONDS_BETWEEN:
        _last_shown = time.monotonic()
        say(f"{_prefix}{text}")


def track(items: Iterable[Item], total: int, activity: str) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        tick(f"{activity}: {done / total:.0%}")
