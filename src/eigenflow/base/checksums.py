"""A file's SHA-256, read once however many ask for it."""

import hashlib
import os
from functools import lru_cache


def status_of(path: str) -> list[int]:
    """Copying can keep a file's size and time, but not its inode's time of change."""
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


@lru_cache(maxsize=64)
def _sha256(path: str, status: tuple[int, ...]) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def sha256_of(path: str | os.PathLike[str]) -> str:
    path = os.path.abspath(path)
    return _sha256(path, tuple(status_of(path)))
