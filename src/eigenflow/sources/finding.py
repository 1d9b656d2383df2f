"""The files that a data set's settings name."""

import glob
import hashlib
import os
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from eigenflow.base.errors import EigenflowError
from eigenflow.base.filenames import shareable, stem_of
from eigenflow.base.names import in_natural_order
from eigenflow.settings.keys import File, Read, Settings
from eigenflow.sources.downloads import Download

_TEN_X = re.compile(r"(.*?)[_.-]?(matrix\.mtx|features\.tsv|genes\.tsv|barcodes\.tsv)(\.\w+)?")


@dataclass(frozen=True)
class Source:
    """A table's file, then any with its labels or names. Each is a path, or is to be fetched."""

    files: list[str | Download]
    read: Read

    @property
    def names(self) -> list[str]:
        return [os.path.basename(f) if isinstance(f, str) else f.name for f in self.files]

    @property
    def stem(self) -> str:
        return stem_of(self.names[0])

    @property
    def key(self) -> str:
        """A short name for this source in the workflow's paths.

        It depends on this file alone, so that adding others does not disturb its jobs.
        """
        origin = self.files[0] if isinstance(self.files[0], str) else self.files[0].sha256
        digest = hashlib.sha256(os.fsencode(origin)).hexdigest()[:8]
        return f"{re.sub(r'[^A-Za-z0-9_-]', '_', self.stem)[:40]}-{digest}"

    @property
    def remote(self) -> list[Download]:
        return [file for file in self.files if isinstance(file, Download)]

    @property
    def paths(self) -> list[str]:
        return [file for file in self.files if isinstance(file, str)]

    def size(self) -> int:
        paths = [*map(Path, self.paths), *(download.cached for download in self.remote)]
        return sum(path.stat().st_size for path in paths if path.exists())


@dataclass(frozen=True)
class Sources:
    table: list[Source]
    metadata: list[Source]
    new_tables: list[Source]

    @classmethod
    def of(cls, settings: Settings) -> Sources:
        metadata = settings.metadata
        found = cls(
            find_sources(settings.source, settings.read),
            find_sources([metadata.source], metadata.read) if metadata else [],
            find_sources(settings.project, settings.read),
        )
        keys = Counter(source.key for source in found.table)
        stems = Counter(source.stem for source in found.new_tables)
        twice = [("source", s.stem) for s in found.table if keys[s.key] > 1]
        twice += [("project", stem) for stem, count in stems.items() if count > 1]
        if twice:
            setting, stem = twice[0]
            raise EigenflowError(f"In '{settings.name}', `{setting}` names '{stem}' twice.")
        return found

    @property
    def all(self) -> list[Source]:
        return [*self.table, *self.metadata, *self.new_tables]


def _files(entry: File) -> list[str | Download]:
    if entry.url and entry.sha256:
        last = unquote(urlsplit(entry.url[0]).path.rsplit("/", 1)[-1])
        return [Download(re.sub(r"[/\\{}]|^\.*$", "_", last), entry.sha256, entry.url)]
    pattern = os.path.expanduser(str(entry.path))
    if re.match(r"\w+://", pattern):
        raise EigenflowError(
            f"A download needs its checksum: write {{url: {shareable(pattern)}, sha256: ...}}."
        )
    matches = [] if os.path.exists(pattern) else glob.glob(pattern, recursive=True)
    found = [file for match in matches or [pattern] for file in _inside(match)]
    return [os.path.normpath(file) for file in sorted(found, key=in_natural_order)]


def _inside(path: str) -> list[str]:
    """The tables in a 10x folder or a partitioned one. Any other path stands for itself."""
    if not os.path.isdir(path):
        return [path]
    parts = glob.glob("**/*.parquet", root_dir=path, recursive=True)
    parts = [part for part in parts if not re.search(r"(^|/)_", part)]  # their writers' notes
    found = glob.glob("*matrix.mtx*", root_dir=path) or parts
    return [os.path.join(path, name) for name in found] or [path]


def names_beside(file: str | Download) -> list[str]:
    """The features and the barcodes that go with a 10x matrix, if both are there.

    Each has the matrix's prefix, or is shared: it has a prefix that no matrix has.
    """
    if not isinstance(file, str) or not _TEN_X.fullmatch(file) or not os.path.isfile(file):
        return []
    folder, name = os.path.split(file)
    parts = [match for own in os.listdir(folder or ".") if (match := _TEN_X.fullmatch(own))]
    prefix = next(match[1] for match in parts if match[0] == name)
    others = {match[1] for match in parts if match[2] == "matrix.mtx"}
    found = []
    for kinds in (["features.tsv", "genes.tsv"], ["barcodes.tsv"]):
        own = sorted((m for m in parts if m[2] in kinds), key=lambda match: match[0])
        own = [m for m in own if m[1] == prefix] or [m for m in own if m[1] not in others]
        if len({match[1] for match in own}) == 1:
            found.append(os.path.join(folder, own[0][0]))
    return found if len(found) == 2 and "matrix.mtx" in name else []


def find_sources(entries: list[File], read: Read) -> list[Source]:
    sources = []
    for entry in entries:
        labels = _files(entry.idx_labels)[:1] if entry.idx_labels else []
        sources += [
            Source([file, *(labels or names_beside(file))], read.overridden(entry.read))
            for file in _files(entry)
        ]
    return sources


def files_of(path: str | os.PathLike[str]) -> list[Path]:
    """The files of the one table at this path."""
    first, *others = find_sources([File(os.fspath(path))], Read())
    if others:
        raise EigenflowError(f"{path} stands for {len(others) + 1} files. Name one at a time.")
    return list(map(Path, first.paths))
