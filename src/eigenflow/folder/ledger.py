"""A record of each file that a job wrote: what it holds, and what it was made from.

Snakemake judges by times, forgets a job that failed, and can be told to ignore settings. The
ledger knows which outputs are ours to replace, and which no longer follow from the inputs.
"""

import hashlib
import json
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from eigenflow.base.checksums import sha256_of, status_of
from eigenflow.folder.session import STATE, locked
from eigenflow.folder.writing import publish, replacing

LEDGER = STATE / "eigenflow"
MARKED_BYTES = 1 << 18


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:20]


def contents(folder: Path) -> list[str]:
    names = (str(path.relative_to(folder)) for path in folder.rglob("*"))
    return sorted(name for name in names if name != ".snakemake_timestamp")


def mark_of(path: Path) -> list[str]:
    """What tells our output from another's: a folder's listing, or a file's size and two ends."""
    if path.is_dir():
        return contents(path)
    size = path.stat().st_size
    with path.open("rb") as file:
        ends = file.read(MARKED_BYTES)
        file.seek(max(size - MARKED_BYTES, len(ends)))
        return [f"{size} {hashlib.sha256(ends + file.read()).hexdigest()}"]


@dataclass(frozen=True)
class Record:
    path: str
    script: str
    wildcards: dict[str, str]
    recipe: str  # a digest of the job's code and settings
    follows: dict[str, str] = field(default_factory=dict)  # the versions of other jobs' outputs
    checksums: dict[str, str] = field(default_factory=dict)  # of the user's files that it read
    statuses: dict[str, list[int]] = field(default_factory=dict)  # of those, as they were read
    mark: list[str] | None = None  # None once the file has been removed as outdated
    is_result: bool = False

    @property
    def version(self) -> str:
        return digest([self.recipe, self.follows, self.checksums])

    def foreign_path(self) -> Path | None:
        """What lies at the record's path that the job did not put there."""
        path = Path(self.path)
        if not path.exists():
            return None
        if not path.is_dir():
            return None if mark_of(path) == self.mark else path
        added = sorted(set(contents(path)) - set(self.mark or []))
        return path / added[0] if added else None


def outdated(records: dict[str, Record], is_superseded: Callable[[Record], bool]) -> set[str]:
    """The paths of the superseded records, and of all that were built on another version."""

    @cache
    def current_version(path: str) -> str | None:
        record = records.get(path)
        if record is None or record.mark is None or is_superseded(record):
            return None
        if any(current_version(earlier) != version for earlier, version in record.follows.items()):
            return None
        return record.version

    return {path for path in records if current_version(path) is None}


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _file(self, path: str) -> Path:
        return self.folder / "made" / f"{digest(path)}.json"

    def record(self, path: str) -> Record | None:
        file = self._file(path)
        return Record(**json.loads(file.read_bytes())) if file.exists() else None

    def records(self) -> dict[str, Record]:
        files = self.folder.glob("made/[!.]*.json")
        return {r.path: r for r in (Record(**json.loads(file.read_bytes())) for file in files)}

    def enter(self, record: Record) -> None:
        with replacing(self._file(record.path)) as draft:
            draft.write_text(json.dumps(vars(record)))

    def forget(self, path: str) -> None:
        self._file(path).unlink(missing_ok=True)

    def sources_changed(self, record: Record, remember: bool) -> bool:
        """A file is read again only if the system says that something has touched it."""
        statuses = {path: status_of(path) for path in record.checksums if os.path.isfile(path)}
        touched = [path for path in statuses if statuses[path] != record.statuses.get(path)]
        if any(sha256_of(path) != record.checksums[path] for path in touched):
            return True
        if touched and remember:
            self.enter(replace(record, statuses=statuses))
        return False

    def supersede(self, versions: Collection[str]) -> None:
        """Tell this run's jobs which versions the settings no longer ask for."""
        with replacing(self.folder / "superseded.json") as draft:
            draft.write_text(json.dumps(sorted(versions)))

    def publish(self, stand_ins: dict[Path, Path], records: list[Record]) -> None:
        """Put a job's outputs in place. Old results go only now, as the first new one arrives."""
        with locked(self.folder / "ledger.lock"):
            for record in records:
                self.enter(record)
            if any(record.is_result for record in records):
                self._remove_outdated_results(records[0].wildcards.get("name"))
            publish(stand_ins)

    def _remove_outdated_results(self, name: str | None) -> None:
        listed = self.folder / "superseded.json"
        superseded = set(json.loads(listed.read_bytes())) if listed.exists() else set()
        records = self.records()
        for path in outdated(records, lambda record: record.version in superseded):
            record = records[path]
            concerned = record.wildcards.get("name", name) == name  # the index concerns all
            if not (record.is_result and concerned) or record.mark is None:
                continue
            if not Path(path).exists():
                self.forget(path)
            elif not record.foreign_path():
                Path(path).unlink()
                self.enter(replace(record, mark=None))
