"""Writing files so that each is whole or absent."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


@contextmanager
def drafts(paths: Iterable[Path]) -> Iterator[dict[Path, Path]]:
    """A stand-in to write to for each path. Any that is still there at the end is removed."""
    stand_ins = {path: path.with_name(f".partial.{path.name}") for path in paths}
    try:
        for draft in stand_ins.values():
            remove(draft)
            draft.parent.mkdir(parents=True, exist_ok=True)
        yield stand_ins
    finally:
        for draft in stand_ins.values():
            remove(draft)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A stand-in for one file. A link is followed, and an earlier file's permissions are kept."""
    path = path.resolve()
    with drafts([path]) as stand_ins:
        draft = stand_ins[path]
        if path.exists():
            draft.touch(0o600)  # private until it is whole
        yield draft
        if path.exists():
            os.chmod(draft, stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
