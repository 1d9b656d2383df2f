"""Getting a working folder ready for a run: its lock, and room for what the rules will write."""

import atexit
import glob
import json
import os
import re
import time
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

from eigenflow.base.checksums import digest, known_checksums
from eigenflow.base.errors import EigenflowError
from eigenflow.folder.locks import RUN_LOCK, STATE, locked
from eigenflow.folder.messages import MESSAGES_VARIABLE, Messages
from eigenflow.folder.old_ledger import carry_over
from eigenflow.folder.ownership import check_room, is_ours, may_overwrite
from eigenflow.folder.results import result_entries
from eigenflow.folder.writing import replacing
from eigenflow.outputs.files import FIRST_FIGURES, figure_files, files_on_request, usual_files
from eigenflow.outputs.tables import TABLES
from eigenflow.planning.dataset import DataSet
from eigenflow.planning.plan import Plan

CHECKSUMS = STATE / "checksums.json"  # so that a file is read again only once it has been touched


def check_sources(plan: Plan) -> None:
    for dataset in plan.datasets.values():
        if not dataset.settings.optional and (problem := dataset.absent_file()):
            raise EigenflowError(f"The data set '{dataset.name}' cannot be read. {problem}")


def take_folder() -> None:
    """Hold the working folder until this process ends, and then print the jobs' messages."""
    held = ExitStack()
    held.enter_context(locked(RUN_LOCK))
    atexit.register(held.close)
    if MESSAGES_VARIABLE not in os.environ:
        messages = Messages(Path())
        os.environ[MESSAGES_VARIABLE] = str(messages.path)
        atexit.register(messages.show)


def _work_paths(dataset: DataSet, patterns: list[str]) -> list[Path]:
    """This data set's intermediate files and logs that exist."""
    paths = []
    for pattern in patterns:
        wild = re.sub(r"\{(?!name\})\w+\}", "**/*" if pattern.endswith(".log") else "*", pattern)
        paths += glob.glob(wild.replace("{name}", glob.escape(dataset.name)), recursive=True)
    return list(map(Path, paths))


def _result_paths(dataset: DataSet, root: Path) -> list[Path]:
    """The results that a run may write or remove. `plot` checks any figures that are new."""
    settings, stems, folder = dataset.settings, dataset.new_tables, root / "results" / dataset.name
    files = [*usual_files(settings, stems), *files_on_request(settings, stems)]
    files += [*figure_files(FIRST_FIGURES), *(own.file for own in TABLES.values() if own.if_data)]
    with suppress(FileNotFoundError):
        files += (root / "work" / dataset.name / "figures" / "names").read_text().split()
    files += [
        file for file, entry in result_entries(folder).items() if is_ours(folder / file, entry)
    ]
    return [folder / file for file in dict.fromkeys(files)]


def make_room(plan: Plan, patterns: Iterable[str], look_only: bool) -> None:
    """Refuse a run that could lose a user's file. Snakemake deletes outputs and logs before jobs.

    `patterns` are those of the rules' outputs and logs.
    """
    root, foreign = plan.root, list[Path]()
    carry_over(root)
    with suppress(OSError, ValueError):
        known_checksums.update(json.loads(CHECKSUMS.read_bytes()))
    work = [p for p in patterns if "{name}" in p and not Path(p).is_relative_to(root / "results")]
    for dataset in plan.datasets.values():
        paths = [*_result_paths(dataset, root), *_work_paths(dataset, work)]
        foreign += check_room(paths, [root / path for path in dataset.paths], may_overwrite())
    foreign += check_room(
        [root / "results/index.html", root / "logs/index.log"], [], may_overwrite()
    )
    # One data set may read another's results, but no input is overwritten.
    check_room(foreign, [root / p for own in plan.datasets.values() for p in own.paths], True)
    if look_only:
        return
    for path in foreign:
        path.unlink()
    with suppress(OSError), replacing(CHECKSUMS) as draft:  # if the disk is full, a job will say so
        draft.write_text(
            json.dumps({p: c for p, c in known_checksums.items() if os.path.exists(p)})
        )


def history_start(folder: Path) -> Path:
    """A file as old as Snakemake's records of a results folder.

    Snakemake knows the settings only of results that it has made, and takes any others for current.
    As an input of the first rule, this file is newer than those, so that they are made again.
    """
    path = STATE / "since" / digest(str(folder))
    others = [file for file, entry in result_entries(folder).items() if entry.writer != "workflow"]
    times = [(folder / file).stat().st_mtime for file in others if (folder / file).exists()]
    if not path.exists() or path.stat().st_mtime <= max(times, default=0):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            str(time.time_ns())
        )  # Snakemake overlooks a newer file with the same content
    return path
