"""Refusing a run that would replace or delete what eigenflow did not write."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from eigenflow.base.errors import EigenflowError
from eigenflow.folder import results
from eigenflow.folder.ledger import LEDGER, Ledger, Record, contents, mark_of
from eigenflow.folder.session import STATE
from eigenflow.folder.writing import remove

LOG_MARK = "eigenflow: "
# What the logs and the intermediate folders of a run without a ledger hold.
_EARLIER_LOG = re.compile(
    "Reading|Cleaning|Finding|Computing|Scoring|Writing|Drawing|Fetching|Looking|Judging|Copying"
    "|Cross-validating|Summarizing|Accumulating|Building DAG|Config file"
)
_INTERMEDIATE = re.compile(
    r"(.*\.(npy|npz|arrow|json|bin|png|svg|txt)|names|\d+|metadata-\d+|pivot)"
)


def in_the_way(path: Path, changed: bool = False, remedy: str | None = None) -> EigenflowError:
    problem = "has been changed since eigenflow wrote it" if changed else "is not eigenflow's"
    return EigenflowError(
        f"{path} {problem}, and this would replace or delete it. Nothing was touched. Move or "
        f"rename it, or {remedy or 'work in another folder (--out) or under another name'}."
    )


def _has_earlier_run(root: Path, name: str) -> bool:
    marks = ["parsed/*/part.json", "clean/table.json"]
    has_work = any(any((root / "work" / name).glob(mark)) for mark in marks)
    return has_work or results.is_results_folder(root / "results" / name)


def is_our_log(path: Path, root: Path) -> bool:
    if not path.is_file():
        return not path.exists()
    with path.open(encoding="utf-8", errors="replace") as file:
        start = file.read(8000)
    if not start or start.startswith(LOG_MARK):
        return True
    was_used = (root / STATE / "eigenflow-jobs.lock").exists() and not (root / LEDGER).exists()
    was_used = was_used or any(_has_earlier_run(root, p.name) for p in root.glob("results/*"))
    return was_used and any(_EARLIER_LOG.match(line) for line in start.splitlines())


class Claim:
    """Checks the paths that a run needs, and notes those of ours that the ledger lacks."""

    def __init__(self, root: Path, records: dict[str, Record], sources: Iterable[Path]) -> None:
        self.root, self.records, self.adopted = root, records, list[Record]()
        self._holders: dict[Path, Path] = {}
        for source in sources:
            real = source.resolve()
            self._holders |= dict.fromkeys([real, *real.parents], source)

    def _is_settled(self, path: Path) -> bool:
        """True if the path is free or on record as ours. Raises if the record says otherwise."""
        if path.is_dir() and (source := self._holders.get(path.resolve())):
            raise in_the_way(source)
        if not os.path.lexists(path):
            return True
        if record := self.records.get(str(path)):
            if foreign := record.foreign_path():
                raise in_the_way(foreign, changed=foreign == path and record.mark is not None)
            return True
        return False

    def _adopt(self, path: Path, name: str | None) -> None:
        wildcards = {"name": name} if name else {}
        self.adopted.append(
            Record(str(path), "", wildcards, "", mark=mark_of(path), is_result=True)
        )

    def results(self, name: str, new_tables: list[str]) -> None:
        folder = self.root / "results" / name
        for path in results.result_paths(folder, new_tables):
            if not self._is_settled(path):
                if not results.looks_ours(folder, path):
                    raise in_the_way(path)
                self._adopt(path, name)

    def index(self) -> None:
        page = self.root / "results" / "index.html"
        if not self._is_settled(page):
            if not results.is_our_page(page):
                raise in_the_way(page)
            self._adopt(page, None)

    def intermediate(self, name: str, path: Path, downloads: list[str]) -> None:
        if self._is_settled(path):
            return
        inside = [path / entry for entry in contents(path)] if path.is_dir() else [path]
        inside = [entry for entry in inside if entry.name not in downloads]
        is_earlier = _has_earlier_run(self.root, name)
        foreign = [p for p in inside if not (is_earlier and _INTERMEDIATE.fullmatch(p.name))]
        if foreign:
            raise in_the_way(foreign[0])

    def log(self, path: Path) -> None:
        if not is_our_log(path, self.root):
            raise in_the_way(path)


def remove_ours(root: Path) -> None:
    """Every recorded output and log, and the folders that this leaves empty."""
    ledger, removed = Ledger(root / LEDGER), []
    logs = [log for log in root.glob("logs/**/*.log") if is_our_log(log, root)]
    for record in ledger.records().values():
        if not record.foreign_path():
            removed.append(Path(record.path))
            ledger.forget(record.path)
    for path in [*removed, *logs, *root.glob("work/*/figure-names.txt")]:
        remove(path)
        with suppress(OSError):
            os.removedirs(path.parent)
