"""Progress of long work. It is silent until a command or a job turns it on."""

import sys
import threading
from collections.abc import Iterable

from eigenflow.base.terminal import printable, say

SECONDS_BETWEEN = 3
_prefix: str | None = None


def start(prefix: str) -> None:
    global _prefix
    _prefix = prefix


def announce(activity: str) -> None:
    if _prefix is not None:
        say(f"{_prefix}{activity}")


def track[Item](items: Iterable[Item], total: int | None, activity: str) -> Iterable[Item]:
    """The items, with progress printed as they are taken.

    It prints whole lines, since jobs share a terminal and a log. With no total, blocks are counted.
    """
    if _prefix is None or total == 1:
        return items
    from tqdm import tqdm

    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a killed process would leak
    tqdm.monitor_interval = 0  # its watching thread would keep figures from being drawn in forks
    amount = "{percentage:.0f}%" if total else "{n} blocks"
    return tqdm(
        items,
        printable(f"{_prefix}  {activity}"),
        total or float("inf"),
        file=sys.stdout,
        leave=False,
        delay=SECONDS_BETWEEN,
        mininterval=SECONDS_BETWEEN,
        bar_format=f"{{desc}}: {amount}\n",
    )
