"""The manifest: a hidden file that lists what eigenflow wrote in its folder, with checksums."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from eigenflow.base.checksums import digest
from eigenflow.folder.locks import locked
from eigenflow.folder.writing import replacing

MANIFEST, LOCK = ".eigenflow.json", ".eigenflow.lock"
FORMAT_VERSION = 1

# "run" is `eigenflow run` in its own process.
type Writer = Literal["workflow", "run", "save", "project"]
# Digests of the data, the code and each setting that a result was made from.
type Provenance = dict[str, str]
UNKNOWN_TABLE: Provenance = {"table": "unknown"}


def provenance_of(settings: dict[str, Any], data: Provenance, code: Provenance) -> Provenance:
    return data | code | {key: digest(value) for key, value in settings.items()}


@dataclass(frozen=True)
class Entry:
    sha256: str | None  # of the whole file; None once it has been removed as outdated
    writer: Writer
    provenance: Provenance = field(default_factory=dict)


def read_manifest(folder: Path) -> dict[str, Entry]:
    """The entries, by file name. A manifest that cannot be read vouches for nothing."""
    try:
        files = json.loads((folder / MANIFEST).read_bytes())["files"]
        return {name: Entry(**entry) for name, entry in files.items() if "/" not in name}
    except FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError:
        return {}


def write_manifest(folder: Path, entries: dict[str, Entry]) -> None:
    """Write a line for each file, so that versions of it compare and merge well."""
    if not entries:
        (folder / MANIFEST).unlink(missing_ok=True)
        return
    lines = (f"{json.dumps(name)}: {json.dumps(vars(entries[name]))}" for name in sorted(entries))
    with replacing(folder / MANIFEST) as draft:
        draft.write_text(f'{{"version": {FORMAT_VERSION}, "files": {{\n{",\n".join(lines)}\n}}}}\n')


@contextmanager
def editing_manifest(folder: Path) -> Iterator[dict[str, Entry]]:
    """The entries, for one process at a time. Changes to them are saved at the end."""
    with locked(folder / LOCK, quiet=True):
        before = read_manifest(folder)
        yield (entries := dict(before))
        if entries != before:
            write_manifest(folder, entries)
