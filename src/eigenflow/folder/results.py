"""Replacing the analysis in a results folder, so that what is there belongs together."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from eigenflow.folder.locks import locked
from eigenflow.folder.manifest import Entry, Provenance, Writer, read_manifest
from eigenflow.folder.ownership import check_room, files_at, is_ours, publish, remove_ours
from eigenflow.folder.writing import drafts

SUBFOLDERS = ["", "figures", "projected"]
LOCK = ".partial.lock"


def result_entries(folder: Path) -> dict[str, Entry]:
    """What the manifests say of a folder's analysis, by each file's path inside it."""
    return {
        str(Path(inner, name)): entry
        for inner in SUBFOLDERS
        for name, entry in read_manifest(folder / inner).items()
        if entry.writer != "project"
    }


def results_made(folder: Path) -> list[str]:
    """The results that are there, or have gone only because they were outdated."""
    entries = result_entries(folder).items()
    return [file for file, entry in entries if not entry.sha256 or (folder / file).exists()]


def remove_results(folder: Path, is_unwanted: Callable[[Entry], bool], forget: bool) -> bool:
    """Remove the unwanted results that are still ours. True if there were any."""

    def is_unwanted_result(entry: Entry) -> bool:
        return entry.writer != "project" and is_unwanted(entry)

    removed = [remove_ours(folder / inner, is_unwanted_result, forget) for inner in SUBFOLDERS]
    return any(removed)


def _contradicts(entry: Entry | None, provenance: Provenance, is_complete: bool = False) -> bool:
    """Whether a result was made from other data, code or settings than these.

    A complete provenance also contradicts a result that was made from something that it lacks.
    """
    own = entry.provenance if entry else {}
    return any(
        provenance.get(k, None if is_complete else value) != value for k, value in own.items()
    )


def add_results(
    folder: Path, new: dict[Path, Path], used: list[Path], provenance: Provenance, is_complete: bool
) -> None:
    """Publish a job's results, and remove those that are outdated beside them.

    If a result that the job `used` is among those, Snakemake was told to overlook the change.
    """
    with locked(folder / LOCK, quiet=True):
        entries = {folder / file: entry for file, entry in result_entries(folder).items()}
        if not any(_contradicts(entries.get(path), provenance) for path in used):
            is_outdated = partial(_contradicts, provenance=provenance, is_complete=is_complete)
            if remove_results(folder, is_outdated, forget=False):
                remove_ours(folder.parent, lambda entry: entry.writer != "project", forget=True)
        publish(new, "workflow", provenance)


def replace_results(
    folder: Path,
    write: Callable[[Path, list[str]], None],
    inputs: list[Path],
    overwrite: bool,
    writer: Writer,
    provenance: Provenance,
) -> None:
    """Put what `write` makes in the place of the folder's analysis. If it fails, nothing changes.

    `write` is given an empty folder, and the names of the earlier results.
    """
    with locked(folder / LOCK), drafts([folder / "results"]) as stand_ins:
        (scratch,), entries = stand_ins.values(), result_entries(folder)
        scratch.mkdir()
        write(scratch, results_made(folder))
        new = {folder / draft.relative_to(scratch): draft for draft in files_at(scratch)}
        old = [folder / file for file, entry in entries.items() if is_ours(folder / file, entry)]
        check_room([*new, *old], inputs, overwrite)
        remove_results(folder, lambda entry: True, forget=True)
        publish(new, writer, provenance)
