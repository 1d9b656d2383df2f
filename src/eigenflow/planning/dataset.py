"""One data set of the config: its files, its results and what its jobs need."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from eigenflow.base.errors import EigenflowError
from eigenflow.base.filenames import format_of, shareable
from eigenflow.folder import results
from eigenflow.settings.keys import Settings
from eigenflow.settings.kinds import plain
from eigenflow.sources import downloads
from eigenflow.sources.finding import Source, Sources

LARGE_BYTES = 4_000_000  # below this, running jobs side by side beats giving one of them threads
MOST_THREADS = 8
FEW_FILES, BATCH_FILES, BATCH_BYTES = 8, 200, 32_000_000
BASE_MEMORY_MB = 1500


def describe(sources: Iterable[Source]) -> list[dict[str, Any]]:
    """What a job needs to find each source among its `DataSet.inputs`, and to read it."""
    return [
        {
            "key": source.key,
            "downloads": [None if isinstance(file, str) else file.name for file in source.files],
            "checksums": [download.sha256 for download in source.remote],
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

    def pick(self, *keys: str) -> dict[str, Any]:
        """Jobs get their files as inputs, so here they need neither folders nor secrets."""
        return shareable({key: plain(getattr(self.settings, key)) for key in keys})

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

    def wildcard_values(self, wildcard: str | None) -> list[str]:
        tables = [*results.ALL_ROW_TABLES, *(f"projected/{stem}" for stem in self.new_tables)]
        values: dict[str | None, list[str]] = {
            "part": list(dict.fromkeys([*self.parts, *self.downloads])),
            "stem": list(self.new_tables),
            "table": tables,
        }
        return values.get(wildcard, [])

    def paths_like(self, patterns: list[str]) -> Iterator[Path]:
        """This data set's paths for the rules' patterns."""
        for pattern in patterns:
            wildcards = re.findall(r"\{(\w+)", pattern)
            if wildcards == ["name"]:
                yield Path(pattern.replace("{name}", self.name))
            for value in self.wildcard_values(wildcards[1] if len(wildcards) == 2 else None):
                yield Path(pattern.format(name=self.name, **{wildcards[1]: value}))

    def results(self, was_made: Callable[[str], bool]) -> list[str]:
        names = results.names_of_run(self.settings, list(self.new_tables))
        figures = (f"figures/{name}" for name in results.FIRST_FIGURES)
        names += [f"{figure}.{kind}" for figure in figures for kind in ("png", "svg")]
        # A file that was once built on request is kept up to date, so that it cannot go stale.
        on_request = results.names_on_request(names)
        names += [name for name in on_request if was_made(f"results/{self.name}/{name}")]
        paths = [f"results/{self.name}/{name}" for name in dict.fromkeys(names)]
        return [*paths, f"work/{self.name}/figures"]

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
        whole = whole or bool(self._formats & {"excel", "mtx", "npz", "h5ad"})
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
