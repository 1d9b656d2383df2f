"""What every rule's script shares: its order, a log, whole outputs, and one-message errors."""

import json
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from eigenflow.base import progress
from eigenflow.base.checksums import sha256_of, status_of
from eigenflow.base.errors import explain
from eigenflow.base.terminal import printable, say
from eigenflow.folder import session
from eigenflow.folder.ledger import Ledger, Record, mark_of
from eigenflow.folder.ownership import LOG_MARK
from eigenflow.folder.writing import drafts


@dataclass(frozen=True)
class Order:
    """What a rule hands to its script. planning/plan.py writes it."""

    script: str
    wildcards: dict[str, str]
    input: dict[str, Any]  # a path, or a list of them, by the rule's names
    output: dict[str, str]
    threads: int
    params: dict[str, Any]
    recipes: list[str]  # the first is the one that the outputs are recorded with
    root: str  # the folder that holds results/
    ledger: str

    @classmethod
    def read(cls) -> Order:
        return cls(**json.load(sys.stdin))

    @property
    def name(self) -> str:
        return self.wildcards.get("name", "all data sets")

    def depend_on_rare_settings(self) -> None:
        del self.recipes[0]

    def paths(self, key: str) -> list[Path]:
        files = self.input[key]
        return [Path(file) for file in ([files] if isinstance(files, str) else files)]

    def path(self, key: str) -> Path:
        return self.paths(key)[0]


def _records(
    order: Order, stand_ins: dict[Path, Path], statuses: dict[str, list[int]]
) -> list[Record]:
    ledger = Ledger(Path(order.ledger))
    inputs = {str(path) for key in order.input for path in order.paths(key)} - set(statuses)
    follows = {record.path: record.version for record in map(ledger.record, inputs) if record}
    # A file that changed while it was read gets no checksum, so the next run reads it again.
    checksums = {
        path: sha256_of(path) if status_of(path) == status else ""
        for path, status in statuses.items()
    }
    made = (order.script, order.wildcards, order.recipes[0], follows, checksums, statuses)
    results = Path(order.root, "results")
    return [
        Record(str(path), *made, mark_of(draft), path.is_relative_to(results))
        for path, draft in stand_ins.items()
    ]


def _append(log: Path, text: str) -> None:
    with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
        file.write(f"{printable(text)}\n")


def _cause(error: BaseException, activity: str, script: str, log: Path) -> str:
    if message := explain(error):
        return message
    with suppress(OSError):
        _append(log, traceback.format_exc())
    if not isinstance(error, Exception):  # as polars raises when its Rust code panics
        return (
            f"The stage {script} ({activity}) ended in a panic inside a library: {error}. This is "
            "often a lack of memory or threads: try fewer --cores or a larger machine. "
            f"{log} has the details."
        )
    return f"{error!r} in the stage {script}. This is a fault in eigenflow; {log} has the details."


@contextmanager
def job(order: Order, activity: str, quiet: bool = False) -> Iterator[SimpleNamespace]:
    """Runs a rule's body. Yields the rule's outputs, by name, as paths to write to.

    The process ends with the body, and skips the tenth of a second that unloading libraries takes.
    """
    log, started = Path(sys.argv[1]), time.monotonic()
    progress.start(f"[{order.name}]   ")
    if not quiet:
        say(f"[{order.name}] {activity}")
    try:
        log.write_text("")
        _append(log, f"{LOG_MARK}{activity}")
        sources = order.paths("sources") if "sources" in order.input else []
        statuses = {str(path): status_of(str(path)) for path in sources if os.path.isfile(path)}
        outputs = {key: Path(path) for key, path in order.output.items()}
        with session.locked(session.JOBS_LOCK, shared=True), drafts(outputs.values()) as stand_ins:
            yield SimpleNamespace(**{key: stand_ins[path] for key, path in outputs.items()})
            Ledger(Path(order.ledger)).publish(stand_ins, _records(order, stand_ins, statuses))
        _append(log, f"done in {time.monotonic() - started:.2f} s")
    except KeyboardInterrupt:
        raise SystemExit(1) from None
    except BaseException as error:
        message = _cause(error, activity, order.script, log)
        with suppress(OSError):
            _append(log, message)
        session.say_at_end(f"Error in '{order.name}': {message}")
        raise SystemExit(1) from None
    sys.stdout.flush()
    os._exit(0)
