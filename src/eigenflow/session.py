"""What the processes of one run share: the folder's lock, and the messages for the run's end."""

import fcntl
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import IO

STATE = Path(".snakemake")
# Set by whoever holds the lock, to the file where the others leave their closing messages.
MESSAGES_VARIABLE = "EIGENFLOW_MESSAGES"


class Session:
    """Exclusive use of a folder. The system drops the lock once its holders have died."""

    def __init__(self, folder: Path) -> None:
        state = folder.resolve() / STATE
        state.mkdir(parents=True, exist_ok=True)
        self.lock = (state / "eigenflow-run.lock").open("a")
        _lock(self.lock)
        with (state / "eigenflow-jobs.lock").open("a") as jobs:
            _lock(jobs)  # jobs can outlive a run that was killed
        self.messages = state / "eigenflow-messages.txt"
        self.messages.write_text("")

    def close(self) -> None:
        """Print the closing messages, and let go of the folder."""
        text = ""
        with suppress(FileNotFoundError):
            text = self.messages.read_text("utf-8")
        for message in dict.fromkeys(filter(None, text.split("\0"))):
            print(f"\n{message}", file=sys.stderr)
        self.lock.close()


def _lock(file: IO[str]) -> None:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print(
            "Another run is using this folder; waiting for it to end.", file=sys.stderr, flush=True
        )
        fcntl.flock(file, fcntl.LOCK_EX)


def mark_job_alive() -> IO[str]:
    """Keeps the next run waiting for as long as the returned file is open."""
    file = (STATE / "eigenflow-jobs.lock").open("a")
    fcntl.flock(file, fcntl.LOCK_SH)
    return file


def say_at_end(message: str) -> None:
    """At the end, Snakemake's own output cannot bury it."""
    try:
        with open(os.environ[MESSAGES_VARIABLE], "a", encoding="utf-8") as file:
            file.write(f"{message}\0")
    except (KeyError, OSError):  # no session, or a full disk
        print(message, file=sys.stderr)
