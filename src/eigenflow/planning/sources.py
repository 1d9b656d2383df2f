"""The files that a config entry names."""

import glob
import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from eigenflow import downloads
from eigenflow.errors import EigenflowError
from eigenflow.filenames import shareable, stem_of
from eigenflow.settings import complete_read


@dataclass(frozen=True)
class Source:
    """A table's file, then perhaps its IDX label file. Each has a `path`, or `urls` to fetch."""

    files: list[dict[str, Any]]
    read: dict[str, Any]

    @property
    def stem(self) -> str:
        return stem_of(self.files[0]["name"])

    @property
    def key(self) -> str:
        """Depends on this file alone, so that adding others does not disturb its jobs."""
        origin = self.files[0].get("path") or self.files[0]["sha256"]
        digest = hashlib.sha256(origin.encode()).hexdigest()[:8]
        return f"{re.sub(r'[^A-Za-z0-9_-]', '_', self.stem)[:40]}-{digest}"

    @property
    def remote(self) -> list[dict[str, Any]]:
        return [file for file in self.files if "urls" in file]

    @property
    def paths(self) -> list[str]:
        return [file["path"] for file in self.files if "path" in file]

    def size(self) -> int:
        paths = [*map(Path, self.paths), *map(downloads.cached, self.remote)]
        return sum(path.stat().st_size for path in paths if path.exists())


def _in_natural_order(path: str) -> list[Any]:
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", path))]


def _files(entry: str | dict[str, Any]) -> list[dict[str, Any]]:
    if isinstance(entry, dict) and "url" in entry:
        urls = entry["url"] if isinstance(entry["url"], list) else [entry["url"]]
        name = re.sub(r"[/\\{}]|^\.*$", "_", unquote(urlsplit(urls[0]).path.rsplit("/", 1)[-1]))
        return [{"name": name, "urls": urls, "sha256": entry["sha256"].lower()}]
    pattern = os.path.expanduser(entry if isinstance(entry, str) else entry["path"])
    if re.match(r"\w+://", pattern):
        raise EigenflowError(
            f"A download needs its checksum: write {{url: {shareable(pattern)}, sha256: ...}}."
        )
    matches = (
        []
        if os.path.exists(pattern)
        else sorted(glob.glob(pattern, recursive=True), key=_in_natural_order)
    )
    for path in (path for path in matches or [pattern] if re.search(r"\{.*\}|<\w+>", path)):
        raise EigenflowError(f"Snakemake cannot take a path with {{}} or <> in it. Rename {path}.")
    return [
        {"name": os.path.basename(p), "path": os.path.normpath(p)} for p in matches or [pattern]
    ]


def find_sources(entries: list[Any], read: dict[str, Any]) -> list[Source]:
    sources = []
    for entry in entries:
        details = entry if isinstance(entry, dict) else {}
        labels = _files(details["idx_labels"])[:1] if "idx_labels" in details else []
        own_read = complete_read(read | details.get("read", {}))
        sources += [Source([file, *labels], own_read) for file in _files(entry)]
    return sources
