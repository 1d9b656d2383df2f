"""What every rule's script shares: a log, whole-or-absent outputs, and one-message errors."""

import shutil
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from eigenflow import progress, session
from eigenflow.errors import explain


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


@contextmanager
def whole_or_absent(paths: dict[str, Path]) -> Iterator[SimpleNamespace]:
    """Gives stand-in paths to write to. They take the real names only if all goes well."""
    partial = {key: path.with_name(f".partial.{path.name}") for key, path in paths.items()}
    try:
        for path in partial.values():
            _remove(path)
        yield SimpleNamespace(**partial)
        for key, path in paths.items():
            if path.is_dir():
                shutil.rmtree(path)
            partial[key].replace(path)
    finally:
        for path in partial.values():
            _remove(path)


def paths(files: Any) -> list[Path]:
    return [Path(file) for file in files]


@contextmanager
def job(snakemake: Any, activity: str) -> Iterator[SimpleNamespace]:
    """Runs a rule's body. Yields the rule's outputs, by name, as paths to write to."""
    name = snakemake.wildcards.get("name", "all data sets")
    log, started = Path(snakemake.log[0]), time.monotonic()
    progress.start(f"[{name}]   ")
    print(f"[{name}] {activity}", flush=True)
    try:
        log.write_text(f"{activity}\n", "utf-8")
        outputs = {key: Path(path) for key, path in snakemake.output.items()}
        with session.mark_job_alive(), whole_or_absent(outputs) as output:
            yield output
            with log.open("a", encoding="utf-8") as file:
                file.write(f"done in {time.monotonic() - started:.2f} s\n")
    except Exception as error:
        message = explain(error)
        with suppress(OSError), log.open("a", encoding="utf-8") as file:
            file.write(f"{message}\n" if message else traceback.format_exc())
        message = message or f"{error!r}. This is a fault in eigenflow; {log} has the details."
        session.say_at_end(f"Error in '{name}': {message}")
        raise SystemExit(1) from None
