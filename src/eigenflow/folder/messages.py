"""Messages that wait for the end of a run, where Snakemake's own output cannot bury them."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from eigenflow.base.terminal import say
from eigenflow.folder.locks import STATE

# Set by whoever will print them, to the file where the others leave theirs.
MESSAGES_VARIABLE = "EIGENFLOW_MESSAGES"


class Messages:
    def __init__(self, folder: Path) -> None:
        self.path = folder.resolve() / STATE / "messages.txt"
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
