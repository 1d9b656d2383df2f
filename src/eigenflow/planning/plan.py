"""The whole run, as the rules see it. Most methods give a function of a job's wildcards."""

import atexit
import json
import re
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from eigenflow.analysis.graph import STEPS
from eigenflow.base.checksums import sha256_of
from eigenflow.base.errors import EigenflowError
from eigenflow.folder.messages import say_at_end
from eigenflow.folder.results import results_made
from eigenflow.outputs.files import FIRST_FIGURES, figure_files, files_on_request, usual_files
from eigenflow.outputs.tables import TABLES
from eigenflow.planning.code import code_digest
from eigenflow.planning.dataset import EVERY_KEY, DataSet
from eigenflow.settings.keys import Settings
from eigenflow.stages.steps import FULLY_DECOMPOSED

ONLY_VARIABLE = "EIGENFLOW_ONLY"  # `eigenflow run TABLE` names the one data set to build

type ByWildcards = Callable[[Any], Any]


def files_of_step(step: str, dataset: DataSet) -> list[str]:
    """Where the rules keep a step. One that is done file by file has several."""
    work = f"work/{dataset.name}"
    elsewhere = {
        "parsed": [f"{work}/parsed/{part}" for part in dataset.parts],
        "cleaned": [f"{work}/clean"],
        "partial_moments": [f"{work}/moments/{part}.bin" for part in dataset.shards],
        "partial_scores": [f"{work}/scores/{part}" for part in dataset.shards],
        "model": [f"results/{dataset.name}/model.npz"],
        "new_rows": [f"{work}/projected/{stem}.bin" for stem in dataset.new_tables],
    }
    return elsewhere.get(step, [f"{work}/{step}.bin"]) if STEPS[step].when(dataset.settings) else []


class Plan:
    def __init__(self, every: list[Settings], only: str | None, look_only: bool) -> None:
        """`only` names the one data set to build. With `look_only`, nothing is fetched."""
        self.datasets = {s.name: DataSet(s) for s in every if only in (None, s.name)}
        self.root = Path()  # of the rules' paths; a module's may have a prefix
        self._configured, self._look_only = [settings.name for settings in every], look_only

    @property
    def name_pattern(self) -> str:
        # Braces are not allowed in names, so the pattern has none to confuse Snakemake.
        return "|".join(map(re.escape, self.datasets))

    def each(self, value: Callable[[DataSet, Any], Any]) -> ByWildcards:
        """Anything that follows from the job's data set and its wildcards."""
        return lambda wildcards: value(self.datasets[wildcards.name], wildcards)

    def reads(self, *steps: str) -> ByWildcards:
        """The inputs that hold these steps, each under its name."""
        # The clean table refers to the parsed blocks instead of copying them.
        names = [*steps, "parsed"] if "cleaned" in steps else steps

        def inputs(dataset: DataSet, wildcards: Any) -> dict[str, list[str]]:
            files = {name: files_of_step(name, dataset) for name in names}
            if part := wildcards.get("part"):
                files["parsed"] = [f"work/{dataset.name}/parsed/{part}"]
            return files

        return self.each(inputs)

    def needs(self, *steps: str) -> ByWildcards:
        """The inputs of the rule that makes these steps, as `Analysis` declares them."""
        needed = (name for step in steps for name in STEPS[step].needs if name not in steps)
        return self.reads(*dict.fromkeys(needed))

    def settings(self, *steps: str, also: Iterable[str] = ()) -> ByWildcards:
        """The settings of these steps and of all before them.

        With the earlier ones too, a result does not pass for current after an earlier job failed.
        """

        def settings(dataset: DataSet, wildcards: Any) -> dict[str, Any]:
            # Snakemake asks again when a job is ready, and by then the table has been cleaned.
            flag = self.root / "work" / dataset.name / "clean" / FULLY_DECOMPOSED
            return dataset.pick([*dataset.keys_of(steps, flag.exists()), *also])

        return self.each(settings)

    def require(self, table: str) -> ByWildcards:
        """No input, but an error if the settings do not call for this result table."""

        def check(dataset: DataSet, wildcards: Any) -> list[str]:
            if not TABLES[table].suits(dataset.settings):
                raise EigenflowError(f"The settings of '{dataset.name}' call for no {table} table.")
            return []

        return self.each(check)

    def all_settings(self, wildcards: Any) -> dict[str, Any]:
        return self.datasets[wildcards.name].pick(EVERY_KEY)

    def settings_of_table(self, wildcards: Any) -> dict[str, Any]:
        """The settings of the result table that the wildcards name."""
        table = TABLES.get(wildcards.table)
        return self.settings(table.step if table else "new_rows")(wildcards)

    def data(self, wildcards: Any) -> dict[str, str]:
        """Fingerprints of the table's files, and of any `project` file that the wildcards name."""
        dataset = self.datasets[wildcards.name]
        stem = wildcards.get("stem") or wildcards.get("table", "").partition("projected/")[2]
        return dataset.data(self.root, [stem] if stem else [])

    def all_data(self, wildcards: Any) -> dict[str, str]:
        dataset = self.datasets[wildcards.name]
        return dataset.data(self.root, dataset.new_tables)

    def style(self, wildcards: Any) -> str:
        """The checksum of any style file, so that editing it redraws the figures."""
        file = self.datasets[wildcards.name].settings.figures.style_file
        return sha256_of(file) if file else ""

    def cleaning_code(self, wildcards: Any) -> dict[str, str]:
        """A robust fit starts while the table is cleaned."""
        is_robust = self.datasets[wildcards.name].settings.robust
        return code_digest("analysis" if is_robust else "cleaning")

    def threads(self, wildcards: Any) -> int:
        return self.datasets[wildcards.name].threads(per_file=hasattr(wildcards, "part"))

    def memory(self, wildcards: Any, attempt: int) -> int:
        return self.datasets[wildcards.name].memory_mb(attempt)

    @cached_property
    def addresses(self) -> IO[str]:
        """A private file of the downloads' addresses: Snakemake stores and prints its params."""
        file = tempfile.NamedTemporaryFile("w", prefix="eigenflow-")  # noqa: SIM115
        addresses: dict[str, list[str]] = {}
        for remote in (remote for dataset in self.datasets.values() for remote in dataset.remote):
            urls = addresses.setdefault(remote.sha256, [])
            urls += [url for url in remote.urls if url not in urls]
        json.dump(addresses, file)
        file.flush()
        return file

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
        if left_out:
            lines = [f"  {name}: {reason}" for name, reason in left_out.items()]
            message = "\n".join(["These optional data sets were left out:", *lines])
            atexit.register(say_at_end, message)
        return left_out

    @property
    def built(self) -> list[str]:
        return [name for name in self.datasets if name not in self.left_out]

    def indexed(self) -> list[str]:
        """The data sets on the index: those that are built, and others that have a report."""
        results = self.root / "results"
        others = [name for name in self._configured if name not in self.datasets]
        shown = {*self.built, *(n for n in others if (results / n / "report.html").exists())}
        return [name for name in self._configured if name in shown]

    @cached_property
    def results(self) -> list[str]:
        """What the settings call for. A file that was once built on request is kept up to date."""
        paths = []
        for name in self.built:
            settings, stems = self.datasets[name].settings, self.datasets[name].new_tables
            files = [*usual_files(settings, stems), *figure_files(FIRST_FIGURES)]
            made = results_made(self.root / "results" / name)
            files += [file for file in files_on_request(settings, stems) if file in made]
            paths += [f"results/{name}/{file}" for file in files]
        return paths
