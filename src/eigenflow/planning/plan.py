"""The whole run, as the rules see it."""

import atexit
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from eigenflow.base.errors import EigenflowError
from eigenflow.folder import session
from eigenflow.folder.ledger import LEDGER, Ledger, Record
from eigenflow.folder.ownership import Claim
from eigenflow.planning import jobs
from eigenflow.planning.code import Code
from eigenflow.planning.dataset import DataSet
from eigenflow.planning.jobs import Job, Per, Value
from eigenflow.planning.locations import PACKAGE, ROOT, WORKFLOW
from eigenflow.planning.standby import start_standby
from eigenflow.settings.checking import check_config
from eigenflow.settings.document import as_written

PYTHON = sys.executable  # before the Snakefile quotes it


class Plan:
    def __init__(self, config: dict[str, Any], workflow: Any) -> None:
        """As a module of another workflow, sources may be that workflow's outputs, not yet made."""
        self.is_module = workflow.modifier.parent_modifier is not None
        self._is_main = workflow.is_main_process
        self._look_only = workflow.output_settings.dryrun or not self._is_main
        self._root = Path(workflow.modifier.path_modifier.prefix or "")
        self._ledger, self._jobs = Ledger(self._root / LEDGER), dict[str, Job]()
        self._code = Code(self._ledger.folder / "imports.json")
        self._methods = workflow.deployment_settings.deployment_method
        config = as_written(config, workflow.configfiles)
        every, only = check_config(config), os.environ.get(session.ONLY_VARIABLE)
        self.datasets = {s.name: DataSet(s) for s in every if only in (None, s.name)}
        self._configured = [settings.name for settings in every]
        if self._is_main and not self.is_module:
            self._check_sources()
            if not self._look_only:
                self._take_folder()

    def _check_sources(self) -> None:
        for dataset in self.datasets.values():
            if not dataset.settings.optional and (problem := dataset.absent_file()):
                raise EigenflowError(f"The data set '{dataset.name}' cannot be read. {problem}")

    def _take_folder(self) -> None:
        atexit.register(session.lock_workflow().release)
        # No other run is alive, so any lock of Snakemake's is left from a kill.
        shutil.rmtree(session.STATE / "locks", ignore_errors=True)
        if session.MESSAGES_VARIABLE not in os.environ:
            messages = session.Messages(Path())
            os.environ[session.MESSAGES_VARIABLE] = str(messages.path)
            atexit.register(messages.show)

    def start(self, workflow: Any) -> None:
        """Once it is known that there are jobs, and where they will run."""
        if workflow.local_exec and not (self.is_module or self._methods):
            start_standby(PYTHON)

    @property
    def name_pattern(self) -> str:
        # Braces are not allowed in names, so the pattern has none to confuse Snakemake.
        return "|".join(map(re.escape, self.datasets))

    @cached_property
    def left_out(self) -> dict[str, str]:
        """The optional data sets whose files cannot be had, with the reason and the remedy.

        Settling this before any job is planned keeps the graph of jobs fixed, which `--until`,
        `-R` and dry runs rely on, and leaves no marker behind that could stop the next attempt.
        """
        optional = [dataset for dataset in self.datasets.values() if dataset.settings.optional]
        with ThreadPoolExecutor(4) as pool:
            reasons = list(pool.map(lambda dataset: dataset.unreachable(self._look_only), optional))
        left_out = {d.name: reason for d, reason in zip(optional, reasons, strict=True) if reason}
        if left_out and self._is_main:
            lines = [f"  {name}: {reason}" for name, reason in left_out.items()]
            message = "\n".join(["These optional data sets were left out:", *lines])
            atexit.register(session.say_at_end, message)
        return left_out

    @property
    def built(self) -> list[str]:
        return [name for name in self.datasets if name not in self.left_out]

    @cached_property
    def index_entries(self) -> dict[str, Any]:
        """The index's data sets, each with what could change its entry though no job of it runs."""
        entries: dict[str, Any] = {}
        for name in self._configured:
            report = self._root / "results" / name / "report.html"
            if name in self.datasets:
                dataset = self.datasets[name]
                entries[name] = dataset.settings.optional and dataset.absent_file()
            elif report.exists():
                entries[name] = report.stat().st_mtime_ns
        return entries

    def results(self, wildcards: Any) -> list[str]:
        return [path for name in self.built for path in self._wanted[name]]

    @cached_property
    def _wanted(self) -> dict[str, list[str]]:
        def was_made(path: str) -> bool:
            record = self._records.get(str(self._root / path))
            return (self._root / path).exists() or (record is not None and record.mark is None)

        return {name: dataset.results(was_made) for name, dataset in self.datasets.items()}

    @cached_property
    def _records(self) -> dict[str, Record]:
        return self._ledger.records()

    def each(self, value: Callable[[DataSet], Any]) -> Callable[[Any], Any]:
        """An input that depends on the job's data set."""
        return lambda wildcards: value(self.datasets[wildcards.name])

    def with_target(self, path: str) -> Callable[[Any], Any]:
        return self.each(lambda d: [path.format(name=d.name)] if d.settings.target else [])

    def per_file(self, pattern: str) -> Callable[[Any], Any]:
        return self.each(lambda d: [pattern.format(name=d.name, part=part) for part in d.parts])

    def per_shard(self, pattern: str) -> Callable[[Any], Any]:
        return self.each(lambda d: [pattern.format(name=d.name, part=part) for part in d.shards])

    def threads(self, wildcards: Any) -> int:
        return self.datasets[wildcards.name].threads(per_file=hasattr(wildcards, "part"))

    def memory(self, wildcards: Any, attempt: int) -> int:
        return self.datasets[wildcards.name].memory_mb(attempt)

    def environment(self, wildcards: Any = None) -> str | None:
        """With Snakemake's conda deployment, a clone's jobs get an environment of their own.

        An installed package has its libraries already, and a module uses its host's.
        """
        wanted = any(method.name == "CONDA" for method in self._methods)
        is_clone = ROOT != PACKAGE and not self.is_module
        return str(WORKFLOW / "envs" / "eigenflow.yaml") if wanted and is_clone else None

    def stamp(self, script: str) -> Callable[[Any], Any]:
        """The input that makes a job run again when its code, settings or sources change."""
        from snakemake.io import local

        def stamp(wildcards: Any) -> list[str]:
            key = self._jobs[script].key(dict(wildcards.items()))
            # A cluster's node runs what it is told to, and may not share this folder.
            return [local(str(jobs.stamp_path(self._ledger.folder, key)))] if self._is_main else []

        return stamp

    def job(
        self,
        script: str,
        *keys: str,
        per: Per | None = None,
        when: Callable[[DataSet], Any] | None = None,
        rarely: tuple[str, ...] = (),
        **values: Value,
    ) -> Callable[..., str]:
        """The command for a rule whose script depends on these config `keys` and other `values`."""
        if keys:
            values["settings"] = lambda dataset, _: dataset.pick(*keys)
        rare = (lambda dataset, _: dataset.pick(*rarely)) if rarely else None
        job = self._jobs[script] = Job(script, self._code.digest(script), values, per, when, rare)

        def command(wildcards: Any, input: Any, output: Any, threads: int) -> str:
            own = dict(wildcards.items())
            dataset = self.datasets.get(own.get("name", ""))
            order: dict[str, Any] = {
                "script": script,
                "wildcards": own,
                "input": {key: _paths(files) for key, files in input.items() if key != "stamp"},
                "output": {key: str(file) for key, file in output.items()},
                "threads": threads,
                "params": job.given(dataset, own),
                "recipes": job.recipes(dataset, own),
                "ledger": str(self._ledger.folder),
                "root": str(self._root),
            }
            if rare:
                usual = order["params"].get("settings", {})
                order["params"]["settings"] = usual | rare(dataset, own)
            if script == "download":
                order["params"]["addresses"] = self._addresses.name
            if script == "index":  # not part of the recipe, as finding out takes the network
                order["params"]["left_out"] = self.left_out
            return job.command("python" if self.environment() else PYTHON, order)

        return command

    @cached_property
    def _addresses(self) -> IO[str]:
        """Snakemake stores and prints a job's command, so addresses go in a private file."""
        file = tempfile.NamedTemporaryFile("w", prefix="eigenflow-")  # noqa: SIM115
        addresses: dict[str, list[str]] = {}
        for remote in (remote for dataset in self.datasets.values() for remote in dataset.remote):
            urls = addresses.setdefault(remote.sha256, [])
            urls += [url for url in remote.urls if url not in urls]
        json.dump(addresses, file)
        file.flush()
        return file

    def settle(self, rules: Iterable[Any]) -> None:
        """Once the rules are known: check that their paths are ours, and mark what is outdated."""
        from snakemake.io import strip_wildcard_constraints

        if not self._is_main:
            return
        paths = [path for dataset in self.datasets.values() for path in dataset.paths]
        sources = [self._root / path for path in paths]
        claim = Claim(self._root, self._records, sources)
        claim.index()
        claim.log(self._root / "logs" / "index.log")
        files = [file for rule in rules for file in [*rule.output, *rule.log]]
        patterns = [strip_wildcard_constraints(str(file)) for file in files]
        for dataset in self.datasets.values():
            self._claim(claim, dataset, patterns)
        for record in claim.adopted:
            self._records[record.path] = record
            if not self._look_only:
                self._ledger.enter(record)
        if not self._look_only:
            self._code.remember()
        _ = self._wanted  # before any outdated file is removed
        recipes = {
            job.key(own): job.recipes(dataset, own)
            for dataset in self.datasets.values()
            for job in self._jobs.values()
            if job.script != "index"
            for own in job.instances(dataset)
        }
        recipes[self._jobs["index"].key({})] = self._jobs["index"].recipes(None, {})
        names = set(self.datasets)
        jobs.settle(self._ledger, self._records, self._jobs, recipes, names, self._look_only)

    def _claim(self, claim: Claim, dataset: DataSet, patterns: list[str]) -> None:
        claim.results(dataset.name, list(dataset.new_tables))
        downloads = [download.name for download in dataset.remote]
        for path in dataset.paths_like(patterns):
            if path.is_relative_to(self._root / "work"):
                claim.intermediate(dataset.name, path, downloads)
            elif path.is_relative_to(self._root / "logs"):
                claim.log(path)


def _paths(files: Any) -> str | list[str]:
    return str(files) if isinstance(files, str) else [str(file) for file in files]
