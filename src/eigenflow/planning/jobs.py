"""What each job is told, and making Snakemake rerun the ones whose outputs are outdated."""

import json
import os
import shlex
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenflow.folder.ledger import Ledger, Record, digest, outdated
from eigenflow.planning.dataset import DataSet
from eigenflow.planning.locations import WORKFLOW

Wildcards = dict[str, str]
Value = Callable[[Any, Wildcards], Any]  # given the job's data set


# A wildcard whose every value is a job of its own, and a data set's values for it.
Per = tuple[str, Callable[[DataSet], Iterable[str]]]


@dataclass(frozen=True)
class Job:
    """A rule's script, and the values that it depends on."""

    script: str
    code: str  # a digest of the script and all that it imports
    values: dict[str, Value]
    per: Per | None
    when: Callable[[DataSet], Any] | None  # whether a data set has this job
    rarely: Value | None = None  # settings that only some runs of it turn out to depend on

    def instances(self, dataset: DataSet) -> Iterator[Wildcards]:
        if self.when and not self.when(dataset):
            return
        if self.per is None:
            yield {"name": dataset.name}
        else:
            yield from ({"name": dataset.name, self.per[0]: v} for v in self.per[1](dataset))

    def key(self, wildcards: Wildcards) -> str:
        instance = wildcards.get(self.per[0]) if self.per else None
        return f"{self.script}-{digest([wildcards.get('name'), instance])}"

    def given(self, dataset: DataSet | None, wildcards: Wildcards) -> dict[str, Any]:
        return {name: value(dataset, wildcards) for name, value in self.values.items()}

    def recipes(self, dataset: DataSet | None, wildcards: Wildcards) -> list[str]:
        """The usual one, then any that covers the settings which it `rarely` depends on."""
        # As text, since the order of a mapping such as `derive` matters.
        usual = digest([self.code, json.dumps(self.given(dataset, wildcards))])
        return [usual, digest([usual, self.rarely(dataset, wildcards)])] if self.rarely else [usual]

    def command(self, python: str, order: dict[str, Any]) -> str:
        """The order goes by standard input, which has no limit on its length."""
        script = WORKFLOW / "scripts" / f"{self.script}.py"
        words = ["bash", str(WORKFLOW / "launching" / "launch.sh"), str(script), python]
        return f"{shlex.join(words)} <<< {shlex.quote(json.dumps(order))}"


def settle(
    ledger: Ledger,
    records: dict[str, Record],
    jobs: dict[str, Job],
    recipes: dict[str, list[str]],
    names: set[str],
    look_only: bool,
) -> None:
    """Give each job in `recipes` a stamp, an input that is new if the job has to run again.

    Time is the one reason to rerun that Snakemake obeys under any profile.
    """

    def key_of(record: Record) -> str | None:
        return jobs[record.script].key(record.wildcards) if record.script in jobs else None

    planned = [r for r in records.values() if r.wildcards.get("name", "") in {*names, ""}]
    superseded = {r.version for r in planned if r.recipe not in recipes.get(key_of(r) or "", [])}
    changed = {r.path for r in planned if ledger.sources_changed(r, remember=not look_only)}
    stale = outdated(records, lambda r: r.version in superseded or r.path in changed)
    current = {key_of(record) for record in planned if record.path not in stale}
    (ledger.folder / "stamps").mkdir(parents=True, exist_ok=True)
    for key in recipes:
        _stamp(stamp_path(ledger.folder, key), is_current=key in current)
    if not look_only:
        ledger.supersede(superseded)


def stamp_path(ledger: Path, key: str) -> Path:
    return ledger / "stamps" / key


def _stamp(path: Path, is_current: bool) -> None:
    if not (is_current and path.exists()):
        # Snakemake overlooks a newer file whose content is the same.
        path.write_text(str(time.time_ns()))
    if is_current:
        os.utime(path, (0, 0))
