"""The whole run, as the rules see it."""

import atexit
import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from eigenflow import session
from eigenflow.errors import EigenflowError
from eigenflow.planning.code import code_hash
from eigenflow.planning.config import check_config
from eigenflow.planning.dataset import DataSet


class Plan:
    def __init__(
        self, config: dict[str, Any], is_module: bool, is_main: bool, dry_run: bool
    ) -> None:
        """As a module of another workflow, sources may be that workflow's outputs, not yet made."""
        self._look_only, self._is_main = dry_run or not is_main, is_main
        self._fingerprints: dict[str, Callable[[str], str]] = {}
        self.datasets = {s["name"]: DataSet(s, not is_module) for s in check_config(config)}
        for dataset in self.datasets.values():
            if not (is_module or dataset.settings["optional"]) and (
                problem := dataset.absent_file()
            ):
                raise EigenflowError(f"The data set '{dataset.name}' cannot be read. {problem}")
        if self._look_only:
            return
        if not is_module and session.MESSAGES_VARIABLE not in os.environ:
            held = session.Session(Path())
            os.environ[session.MESSAGES_VARIABLE] = str(held.messages)
            atexit.register(held.close)
        for name in self.datasets:
            _forget_incomplete_figures(name)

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
        optional = [dataset for dataset in self.datasets.values() if dataset.settings["optional"]]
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

    def results(self, wildcards: Any) -> list[str]:
        return [path for name in self.built for path in self.datasets[name].results()]

    def each(self, value: Callable[[DataSet], Any]) -> Callable[[Any], Any]:
        """An input or parameter that depends on the job's data set."""
        return lambda wildcards: value(self.datasets[wildcards.name])

    def stage(
        self,
        script: str,
        after: Sequence[str] = (),
        with_target_after: Sequence[str] = (),
        **values: Callable[[Any], Any],
    ) -> dict[str, Callable[[Any], Any]]:
        """A rule's params: `values`, and a fingerprint of them, its code, and the stages before it.

        Snakemake forgets a job that failed. Without the earlier stages in the fingerprint, the next
        run would take what was built on that job's old output to be up to date.
        """

        @cache
        def fingerprint(name: str) -> str:
            earlier = [
                *after,
                *(with_target_after if self.datasets[name].settings["target"] else ()),
            ]
            own = [value(SimpleNamespace(name=name)) for value in values.values()]
            parts = [code_hash(script), own, [self._fingerprints[stage](name) for stage in earlier]]
            return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

        self._fingerprints[script] = fingerprint
        return values | {"fingerprint": lambda wildcards: fingerprint(wildcards.name)}

    def settings(self, *keys: str) -> Callable[[Any], Any]:
        return self.each(lambda dataset: dataset.pick(*keys))

    def with_target(self, path: str) -> Callable[[Any], Any]:
        return self.each(lambda d: [path.format(name=d.name)] if d.settings["target"] else [])

    def per_part(self, pattern: str) -> Callable[[Any], Any]:
        return self.each(lambda d: [pattern.format(name=d.name, part=part) for part in d.parts])

    def per_shard(self, pattern: str) -> Callable[[Any], Any]:
        return self.each(lambda d: [pattern.format(name=d.name, part=part) for part in d.shards])

    def threads(self, wildcards: Any) -> int:
        return self.datasets[wildcards.name].threads(per_file=hasattr(wildcards, "part"))

    def memory(self, wildcards: Any, attempt: int) -> int:
        return self.datasets[wildcards.name].memory_mb(attempt)


def _forget_incomplete_figures(name: str) -> None:
    """Which figures exist depends on the data, so Snakemake cannot miss a deleted one by itself."""
    drawn = Path("work", name, "figures")
    try:
        figures = json.loads((drawn / "figures.json").read_text("utf-8"))
    except FileNotFoundError:
        return
    shown = Path("results", name, "figures")
    if not all(
        (shown / f"{f['name']}.{kind}").exists() for f in figures for kind in ("png", "svg")
    ):
        shutil.rmtree(drawn)
