"""One data set of the config: its files, its results and what its jobs need."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from eigenflow import downloads, settings
from eigenflow.errors import EigenflowError
from eigenflow.filenames import format_of, shareable
from eigenflow.folder.results import FIRST_FIGURES, ROW_TABLES, TARGET_ROW_TABLES
from eigenflow.planning.sources import Source, find_sources

LARGE_BYTES = 4_000_000  # below this, running jobs side by side beats giving one of them threads
MOST_THREADS = 8
BASE_MEMORY_MB = 1500


class DataSet:
    def __init__(self, values: dict[str, Any]) -> None:
        self.settings, self.name = values, values["name"]
        parts = find_sources(values["source"], values["read"])
        new_tables = find_sources(values["project"], values["read"])
        metadata = values["metadata"]
        self.metadata = (
            find_sources([metadata["source"]], metadata.get("read", {})) if metadata else []
        )
        self.parts = {source.key: source for source in parts}
        self.new_tables = {source.stem: source for source in new_tables}
        self.sources = [*parts, *self.metadata, *new_tables]
        for setting, names in (
            ("source", [s.key for s in parts]),
            ("project", [s.stem for s in new_tables]),
        ):
            for name in (name for name, count in Counter(names).items() if count > 1):
                twice = next(source for source in self.sources if name in (source.key, source.stem))
                raise EigenflowError(f"In '{self.name}', `{setting}` names '{twice.stem}' twice.")

    def pick(self, *keys: str) -> dict[str, Any]:
        return {key: self.settings[key] for key in keys}

    @property
    def entry(self) -> dict[str, Any]:
        return shareable(self.settings["entry"])

    def absent_file(self) -> str | None:
        for path in (path for source in self.sources for path in source.paths):
            shown = shareable(path) if self.settings["optional"] else path  # it goes on the index
            if Path(path).is_dir():
                return f"{shown} is a folder. Name its files with a pattern, such as {shown}/*.csv."
            if not Path(path).exists():
                return f"There is no file {shown} (relative paths start at the working directory)."
        return None

    @property
    def downloads(self) -> dict[str, list[dict[str, Any]]]:
        """Without their addresses, which may hold secrets."""
        return {
            source.key: [{"name": f["name"], "sha256": f["sha256"]} for f in source.remote]
            for source in self.sources
        }

    def inputs(self, sources: list[Source]) -> list[str]:
        """For each source, its local files and then the folder of its downloaded ones."""
        return [
            path
            for source in sources
            for path in [
                *source.paths,
                *[f"work/{self.name}/download/{source.key}"] * bool(source.remote),
            ]
        ]

    def describe(self, source: Source) -> dict[str, Any]:
        """What a job needs to find and read a source among its `inputs`."""
        return {
            "files": [
                {"name": file["name"], "sha256": file.get("sha256")} for file in source.files
            ],
            "read": source.read,
        }

    def describe_all(self, sources: Iterable[Source]) -> list[dict[str, Any]]:
        return [self.describe(source) for source in sources]

    @property
    def parsing(self) -> dict[str, Any]:
        return settings.for_parsing(self.settings, {})

    @property
    def cleaning(self) -> dict[str, Any]:
        key = (self.settings["metadata"] or {}).get("id")
        return self.pick(*settings.CLEANING_DEFAULTS) | {
            "read": settings.complete_read(self.settings["read"]),
            "metadata_id": None if key is None else str(key),
        }

    @property
    def shards(self) -> list[str]:
        """The files that get jobs of their own after parsing."""
        return list(self.parts) if len(self.parts) > 1 and not self.settings["pivot"] else []

    def wildcard_values(self, wildcard: str | None) -> list[str]:
        tables = [*ROW_TABLES, *TARGET_ROW_TABLES, *(f"projected/{s}" for s in self.new_tables)]
        values: dict[str | None, list[str]] = {
            "part": list(dict.fromkeys(source.key for source in self.sources)),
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
        names = [
            "report.html",
            "summary.json",
            "columns.csv",
            "eigenvalues.csv",
            "dependencies.csv",
        ]
        names += ["eigenvectors.csv", "correlations.csv", "contributions.csv", "cos2.csv"]
        names += ["associations.csv", "model.npz"]
        names += [f"figures/{name}.{kind}" for name in FIRST_FIGURES for kind in ("png", "svg")]
        tables = ["scores", "diagnostics", *(f"projected/{stem}" for stem in self.new_tables)]
        if self.settings["target"]:
            names += ["selection.csv", "evaluation.csv"]
            tables.append("selected")
        names += [f"{table}.parquet" for table in tables]
        names += ["scores.csv"] * self.settings["scores_csv"]
        # A file that was once built on request is kept up to date, so that it cannot go stale.
        on_request = (f"{table}.csv" for table in [*tables, "covariance"])
        names += [name for name in on_request if was_made(f"results/{self.name}/{name}")]
        paths = [f"results/{self.name}/{name}" for name in dict.fromkeys(names)]
        return [*paths, f"work/{self.name}/figures"]

    @cached_property
    def size(self) -> int:
        parts = self.parts.values()
        # A required download is not there yet on the first run, and threads must not vary by run.
        unknown = any(source.remote for source in parts) and not self.settings["optional"]
        return LARGE_BYTES if unknown else sum(source.size() for source in parts)

    def threads(self, per_file: bool) -> int:
        share = len(self.parts) if per_file else 1
        return max(MOST_THREADS // share, 1) if self.size >= LARGE_BYTES else 1

    def memory_mb(self, attempt: int) -> int:
        """Streamed tables need the same at any length. Each retry gets double."""
        whole = self.settings["pivot"] or self.settings["transpose"]
        whole = whole or any(format_of(s.files[0]["name"]) == "excel" for s in self.parts.values())
        return (BASE_MEMORY_MB + (6 * self.size // 2**20 if whole else 0)) * 2 ** (attempt - 1)

    def unreachable(self, dry_run: bool) -> str | None:
        """Why an optional data set must be left out, if it must. This fetches its downloads."""
        if problem := self.absent_file():
            return problem
        files = [file for source in self.sources for file in source.remote]
        wanted = [file for file in files if not downloads.cached(file).exists()]
        for file in wanted:
            if dry_run and (downloads.mirrored(file) or not downloads.is_offline()):
                continue
            try:
                downloads.fetch(file)
            except downloads.Unreachable as error:
                return f"{error}. {downloads.how_to_supply(wanted)}"
            except EigenflowError:
                return None  # a wrong checksum: the download rule meets it again, and fails the run
        return None
