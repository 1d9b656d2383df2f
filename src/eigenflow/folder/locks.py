"""Taking turns with other processes."""

import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenflow.base.terminal import say

STATE = Path(".snakemake/eigenflow")  # what runs keep for themselves, and can do without
RUN_LOCK = STATE / "run.lock"  # held by whoever builds or removes results


@contextmanager
def locked(path: Path, quiet: bool = False) -> Iterator[None]:
    """Hold a lock until the context ends or the process dies. Its file is removed afterwards."""
    path = path.absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    while True:
        with path.open("a") as file:  # NFS locks a file only for those who may write to it
            try:
                fcntl.flock(file, fcntl.LOCK_EX if quiet else fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                say("Another run is using this folder; waiting for it to end.", sys.stderr)
                fcntl.flock(file, fcntl.LOCK_EX)
            if not os.fstat(file.fileno()).st_nlink:
                continue  # the last holder has removed this file, so it no longer bars others
            try:
                yield
            finally:
                path.unlink(missing_ok=True)
            return
