"""What the processes of one run share: the folder's locks, and the messages for the run's end."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from eigenflow.base.terminal import say

STATE = Path(".snakemake")
JOBS_LOCK = STATE / "eigenflow-jobs.lock"
# Set by whoever will print them, to the file where the others leave their closing messages.
MESSAGES_VARIABLE = "EIGENFLOW_MESSAGES"
# Set by `eigenflow run TABLE` to the one data set of the config that is to be built.
ONLY_VARIABLE = "EIGENFLOW_ONLY"


def take_turn(path: Path) -> Any:
    """Wait for a lock. It is held until the returned context ends, or the process dies."""
    from filelock import FileLock, Timeout  # jobs have no need of it, and must start quickly

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path)
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        say("Another run is using this folder; waiting for it to end.", sys.stderr)
        return lock.acquire()


@contextmanager
def locked(path: Path, shared: bool = False) -> Iterator[None]:
    """A lock for jobs. filelock has no shared one, and is slower to import than some jobs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # NFS gives a shared lock only to a reader of the file, and an exclusive one only to a writer.
    with path.open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield


def lock_workflow() -> Any:
    """Exclusive use of the working directory, once any jobs of a killed run have ended too."""
    lock = take_turn(STATE / "eigenflow-run.lock").lock
    with locked(JOBS_LOCK):
        return lock


class Messages:
    """At the end of a run, Snakemake's own output cannot bury them."""

    def __init__(self, folder: Path) -> None:
        self.path = folder.resolve() / STATE / "eigenflow-messages.txt"
        self.path.write_text("")

    def read(self) -> list[str]:
        text = ""
        with suppress(FileNotFoundError):
            text = self.path.read_text("utf-8")
        return list(dict.fromkeys(filter(None, text.split("\0"))))

    def show(self) -> None:
        for message in self.read():
            say(f"\n{message}", sys.stderr)


def say_at_end(message: str) -> None:
    try:
        with open(os.environ[MESSAGES_VARIABLE], "a", encoding="utf-8", errors="replace") as file:
            file.write(message.replace("\0", " ") + "\0")
    except KeyError, OSError:  # nobody collects them, or the disk is full
        say(message, sys.stderr)
