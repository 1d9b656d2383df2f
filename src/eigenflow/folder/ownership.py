"""Whose a file is. It is ours only if its folder's manifest lists it with its present checksum."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import groupby
from pathlib import Path

from eigenflow.base.checksums import sha256_of
from eigenflow.base.errors import EigenflowError
from eigenflow.folder.manifest import (
    LOCK,
    MANIFEST,
    Entry,
    Provenance,
    Writer,
    editing_manifest,
    read_manifest,
    write_manifest,
)
from eigenflow.folder.writing import remove

OVERWRITE_VARIABLE = "EIGENFLOW_OVERWRITE"
# What file browsers and Snakemake leave in a folder. They hold nobody's work.
LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", ".snakemake_timestamp"}


def files_at(path: Path) -> list[Path]:
    """The file itself, or all that a folder holds but for litter. Links are not followed."""
    if path.is_symlink() or not path.is_dir():
        return [path] if os.path.lexists(path) else []
    inside = (own for own in sorted(path.iterdir()) if own.name not in {*LITTER, MANIFEST, LOCK})
    return [file for own in inside for file in files_at(own)]


def is_ours(path: Path, entry: Entry | None) -> bool:
    return entry is not None and path.is_file() and sha256_of(path) == entry.sha256


def _refusal(path: Path, entry: Entry | None) -> EigenflowError:
    was_ours = entry and entry.sha256
    problem = "has been changed since eigenflow wrote it" if was_ours else "is not eigenflow's"
    return EigenflowError(
        f"{path} {problem}, and this would replace or delete it. Move or rename it, or write "
        "elsewhere. To replace it, add --overwrite (overwrite=True in Python, "
        "EIGENFLOW_OVERWRITE=1 for snakemake)."
    )


def check_room(paths: Iterable[Path], inputs: Iterable[Path], overwrite: bool) -> list[Path]:
    """Refuse to write where an input is, or, unless `overwrite`, any file that is not ours.

    Returns the files that only `overwrite` allows to go. Nothing is changed.
    """
    files = [file for path in paths for file in files_at(path)]
    read = {os.path.realpath(path) for path in inputs}
    for file in files:
        if os.path.realpath(file) in read:
            raise EigenflowError(
                f"{file} is an input, and this would replace or delete it. Move it, or write "
                "elsewhere."
            )
    manifest = cache(read_manifest)
    foreign = [file for file in files if not is_ours(file, manifest(file.parent).get(file.name))]
    if foreign and not overwrite:
        raise _refusal(foreign[0], manifest(foreign[0].parent).get(foreign[0].name))
    return foreign


def may_overwrite() -> bool:
    """Whether the workflow has been told to replace files that are not ours."""
    return os.environ.get(OVERWRITE_VARIABLE, "") not in ("", "0")


def by_folder(files: Iterable[Path]) -> Iterator[tuple[Path, Iterator[Path]]]:
    return groupby(sorted(files, key=lambda file: file.parent), lambda file: file.parent)


def publish(drafts: dict[Path, Path], writer: Writer, provenance: Provenance) -> None:
    """Move drafts of files or folders to their paths, and list them as ours.

    A file is listed before it arrives, so that a kill never leaves one that seems foreign.
    """
    files = [file for draft in drafts.values() for file in files_at(draft)]
    with ThreadPoolExecutor(min(os.process_cpu_count() or 1, 4)) as pool:
        checksums = dict(zip(files, pool.map(sha256_of, files), strict=True))
    for folder, inside in by_folder(set(files) - set(drafts.values())):
        write_manifest(folder, {file.name: Entry(checksums[file], writer) for file in inside})
    for folder, paths in by_folder(drafts):
        with editing_manifest(folder) as entries:
            for path in paths:
                remove(path)
                if drafts[path] in checksums:
                    entries[path.name] = Entry(checksums[drafts[path]], writer, provenance)
    for path, draft in drafts.items():
        draft.replace(path)


def remove_ours(folder: Path, is_unwanted: Callable[[Entry], bool], forget: bool) -> bool:
    """Remove the unwanted files of ours that lie in a folder itself. True if there were any.

    Unless told to `forget` them, the manifest notes that they once were there.
    """
    if not any(map(is_unwanted, read_manifest(folder).values())):
        return False
    with editing_manifest(folder) as entries:
        unwanted = {name: entry for name, entry in entries.items() if is_unwanted(entry)}
        ours = [name for name, entry in unwanted.items() if is_ours(folder / name, entry)]
        for name in ours:
            (folder / name).unlink()
            entries[name] = Entry(None, entries[name].writer)
        for name in unwanted:
            if forget and not (folder / name).exists():
                del entries[name]
    return bool(ours)
