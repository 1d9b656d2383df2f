"""A file's SHA-256, read once however many ask for it."""

import hashlib
import json
import os
from typing import Any

# By absolute path: the file's status when it was read, and its checksum then.
known_checksums: dict[str, tuple[list[int], str]] = {}


def status_of(path: str | os.PathLike[str]) -> list[int]:
    """Numbers that change with a file's content. A copy can keep its time, but not its inode's."""
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def sha256_of(path: str | os.PathLike[str]) -> str:
    path, status = os.path.abspath(path), status_of(path)
    if path not in known_checksums or known_checksums[path][0] != status:
        with open(path, "rb") as file:
            known_checksums[path] = status, hashlib.file_digest(file, "sha256").hexdigest()
    return known_checksums[path][1]


def digest(value: Any) -> str:
    """A short fingerprint of plain values."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]
