"""`eigenflow clean`: remove what runs wrote in a folder, and nothing else."""

from contextlib import chdir
from pathlib import Path

from eigenflow.base.errors import listing
from eigenflow.base.terminal import say
from eigenflow.folder.locks import RUN_LOCK, locked
from eigenflow.folder.manifest import MANIFEST, Entry, read_manifest
from eigenflow.folder.old_ledger import carry_over
from eigenflow.folder.ownership import LITTER, remove_ours
from eigenflow.folder.writing import remove


def _is_from_a_run(entry: Entry) -> bool:
    """What `save` and `project -o` wrote cannot be made again from the config."""
    return entry.writer in ("workflow", "run")


def _remove_if_empty(folder: Path) -> None:
    """Remove a folder that holds only litter, and likewise those above it."""
    for own in [folder, *folder.parents[:-1]]:
        if own.is_symlink() or not own.is_dir() or {p.name for p in own.iterdir()} - LITTER:
            return
        remove(own)


def _manifests(root: Path) -> list[Path]:
    return [path for top in ("results", "work", "logs") for path in (root / top).rglob(MANIFEST)]


def clean(root: Path) -> int:
    if not _manifests(root) and not (root / RUN_LOCK).parent.is_dir():
        say(f"eigenflow has no record of writing anything in {root}.")
        return 0
    with chdir(root), locked(RUN_LOCK):
        carry_over(Path())
        edited = []
        for folder in (manifest.parent for manifest in _manifests(Path())):
            remove_ours(folder, _is_from_a_run, forget=True)
            edited += [
                folder / n for n, own in read_manifest(folder).items() if _is_from_a_run(own)
            ]
            _remove_if_empty(folder)
    if edited:
        say(f"Left what has been changed since eigenflow wrote it: {listing(edited)}.")
    return 0
