"""The frame of every rule's script: a log, whole outputs, and one-message errors."""

import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from eigenflow.base import progress
from eigenflow.base.errors import explain
from eigenflow.base.terminal import printable
from eigenflow.folder.manifest import provenance_of
from eigenflow.folder.messages import say_at_end
from eigenflow.folder.ownership import publish
from eigenflow.folder.results import add_results
from eigenflow.folder.writing import drafts


def results_folder(snakemake: Any) -> Path | None:
    """The data set's folder under results/, if the job writes in it."""
    name = snakemake.wildcards.get("name")
    folders = (folder for output in snakemake.output for folder in Path(output).parents[:2])
    return next((folder for folder in folders if folder.parts[-2:] == ("results", name)), None)


def _publish(snakemake: Any, stand_ins: dict[Path, Path], only_copies: bool) -> None:
    folder, params = results_folder(snakemake), snakemake.params
    results = {p: draft for p, draft in stand_ins.items() if folder and p.is_relative_to(folder)}
    publish({p: draft for p, draft in stand_ins.items() if p not in results}, "workflow", {})
    if not folder:
        return
    provenance = provenance_of(params.settings, params.data, params.code)
    if only_copies:  # nothing new has been computed, so nothing has become outdated
        publish(results, "workflow", provenance)
    else:
        used, is_last = list(map(Path, snakemake.input)), folder / "report.html" in results
        add_results(folder, results, used, provenance, is_complete=is_last)


def _write_log(path: Path, *lines: str) -> None:
    """Replace the log whole, so that it is known as ours however the job ends."""
    with drafts([path]) as stand_ins:
        stand_ins[path].write_text(printable("\n".join(lines)) + "\n", "utf-8", "backslashreplace")
        publish(stand_ins, "workflow", {})


@contextmanager
def job(snakemake: Any, activity: str, only_copies: bool = False) -> Iterator[dict[str, Path]]:
    """Run a rule's body. It is given the rule's outputs, by name, as drafts to write to.

    The process ends with the body, and skips the tenth of a second that unloading libraries takes.
    """
    name, log = snakemake.wildcards.get("name", "all data sets"), Path(snakemake.log[0])
    outputs, started = {key: Path(path) for key, path in snakemake.output.items()}, time.monotonic()
    progress.start(f"[{name}] ")
    if not only_copies:
        progress.announce(activity)
    try:
        _write_log(log, activity)
        with drafts(outputs.values()) as stand_ins:
            yield {key: stand_ins[path] for key, path in outputs.items()}
            _publish(snakemake, stand_ins, only_copies)
        _write_log(log, activity, f"done in {time.monotonic() - started:.2f} s")
    except KeyboardInterrupt:
        raise SystemExit(1) from None
    except BaseException as error:
        message, details = explain(error), []
        if not message:
            details = [traceback.format_exc()]
            message = (
                f"{error!r} in the stage {snakemake.rule}. This is a fault in eigenflow; {log} has "
                "the details."
            )
        with suppress(OSError):
            _write_log(log, activity, *details, message)
        say_at_end(f"Error in '{name}': {message}")
        raise SystemExit(1) from None
    sys.stdout.flush()
    os._exit(0)
