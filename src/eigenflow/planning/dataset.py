"""One data set of the config: its files, and what its jobs need."""

import re
from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any

from eigenflow.analysis.graph import STEPS, with_ancestors
from eigenflow.base.checksums import digest, sha256_of, status_of
from eigenflow.base.errors import EigenflowError
from eigenflow.base.filenames import format_of, shareable
from eigenflow.settings.keys import Settings
from eigenflow.settings.kinds import plain
from eigenflow.sources import downloads
from eigenflow.sources.finding import Source, Sources

EVERY_KEY = [setting.name for setting in fields(Settings)]
HASHED_BYTES = 250_000_000  # larger tables are known by their files' status, to spare a reading
LARGE_BYTES = 4_000_000  # below this, running jobs side by side beats giving one of them threads
MOST_THREADS = 8
FEW_FILES, BATCH_FILES, BATCH_BYTES = 8, 200, 32_000_000
BASE_MEMORY_MB = 1500


def describe(sources: Iterable[Source]) -> list[dict[str, Any]]:
    """What a job needs to find each source among its `DataSet.inputs`, and to read it."""
    return [
        {
            "name": source.names[0],
            "downloads": [None if isinstance(file, str) else file.name for file in source.files],
            "read": plain(source.read),
        }
        for source in sources
    ]


def _batches(sources: list[Source]) -> list[list[int]]:
    """The files' positions, by job. Many small files share one, as a job takes a while to start."""
    batches: list[list[int]] = []
    room = 0
    for number, source in enumerate(sources):
        size = BATCH_BYTES if source.remote or len(sources) <= FEW_FILES else source.size()
        if not batches or size > room or len(batches[-1]) == BATCH_FILES:
            batches.append([])
            room = BATCH_BYTES
        batches[-1].append(number)
        room -= size
    return batches


class DataSet:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.name, self.sources = settings, settings.name, Sources.of(settings)
        self.parts, self.file_numbers = dict[str, list[Source]](), dict[str, list[int]]()
        for numbers in _batches(self.sources.table):
            key = self.sources.table[numbers[0]].key
            self.parts[key] = [self.sources.table[number] for number in numbers]
            self.file_numbers[key] = numbers
        self.new_tables = {source.stem: source for source in self.sources.new_tables}
        self.paths = [path for source in self.sources.all for path in source.paths]
        self.remote = [download for source in self.sources.all for download in source.remote]
        # Without their addresses, which may hold secrets.
        self.downloads = {
            source.key: [(download.name, download.sha256) for download in source.remote]
            for source in self.sources.all
            if source.remote
        }
        if odd := [path for path in self.paths if re.search(r"\{.*\}|<\w+>", path)]:
            raise EigenflowError(f"Snakemake cannot take a path with {{}} or <>. Rename {odd[0]}.")

    def keys_of(self, steps: Iterable[str], is_fully_decomposed: bool) -> list[str]:
        """The config keys that these steps rest on."""
        names = with_ancestors(step for step in steps if STEPS[step].when(self.settings))
        if is_fully_decomposed and "decomposition" in names:  # whatever its keys ask for
            names.remove("decomposition")
        keys = {key for name in names for key in STEPS[name].own_keys(self.settings)}
        return [key for key in EVERY_KEY if key in keys]

    def pick(self, keys: Iterable[str]) -> dict[str, Any]:
        """Jobs get their files as inputs, so here they need neither folders nor secrets."""
        return shareable({key: plain(getattr(self.settings, key)) for key in keys})

    def fingerprint(self, sources: list[Source], root: Path) -> str:
        """A digest that changes with these sources' content, whatever their size and time."""
        paths = [root / path for source in sources for path in source.paths]
        present = [path for path in paths if path.is_file()]  # a module's host may make them later
        is_small = sum(path.stat().st_size for path in present) <= HASHED_BYTES
        local = [sha256_of(path) if is_small else status_of(path) for path in present]
        remote = [download.sha256 for source in sources for download in source.remote]
        return digest([describe(sources), local, remote])

    def data(self, root: Path, stems: Iterable[str] = ()) -> dict[str, str]:
        """The fingerprints of the table, of its metadata, and of these `project` files."""
        sources = {"table": self.sources.table, "table of labels": self.sources.metadata}
        sources |= {f"new table {stem}": [self.new_tables[stem]] for stem in stems}
        return {name: self.fingerprint(own, root) for name, own in sources.items()}

    def absent_file(self) -> str | None:
        for path in self.paths:
            shown = shareable(path) if self.settings.optional else path  # it goes on the index
            if Path(path).is_dir():
                return f"{shown} is a folder. Name its files with a pattern, such as {shown}/*.csv."
            if not Path(path).exists():
                return f"There is no file {shown} (relative paths start at the working directory)."
        return None

    def inputs(self, sources: list[Source]) -> list[str]:
        """For each source, its local files and then the folder of its downloaded ones."""
        paths = []
        for source in sources:
            paths += source.paths
            if source.remote:
                paths.append(f"work/{self.name}/download/{source.key}")
        return paths

    @property
    def shards(self) -> list[str]:
        """The parts that get jobs of their own after parsing."""
        return list(self.parts) if len(self.parts) > 1 and not self.settings.pivot else []

    @cached_property
    def size(self) -> int:
        files = self.sources.table
        # A required download is not there yet on the first run, and threads must not vary by run.
        unknown = any(source.remote for source in files) and not self.settings.optional
        return LARGE_BYTES if unknown else sum(source.size() for source in files)

    def threads(self, per_file: bool) -> int:
        share = len(self.parts) if per_file else 1
        return max(MOST_THREADS // share, 1) if self.size >= LARGE_BYTES else 1

    @cached_property
    def _formats(self) -> set[str]:
        return {format_of(source.names[0]) for source in self.sources.table}

    def memory_mb(self, attempt: int) -> int:
        """Streamed tables need the same at any length. Each retry gets double."""
        whole = self.settings.pivot or self.settings.transpose
        whole = whole or bool(self._formats & {"excel", "mtx", "npz", "h5ad", "h5"})
        return (BASE_MEMORY_MB + (6 * self.size // 2**20 if whole else 0)) * 2 ** (attempt - 1)

    def unreachable(self, dry_run: bool) -> str | None:
        """Why an optional data set must be left out, if it must. This fetches its downloads."""
        if problem := self.absent_file():
            return problem
        wanted = [file for file in self.remote if not file.cached.exists()]
        for file in wanted:
            if dry_run and (file.mirrored or not downloads.is_offline()):
                continue
            try:
                downloads.fetch(file)
            except downloads.Unreachable as error:
                return f"{error}. {downloads.how_to_supply(wanted)}"
            except EigenflowError:
                return None  # a wrong checksum: the download rule meets it again, and fails the run
        return None
