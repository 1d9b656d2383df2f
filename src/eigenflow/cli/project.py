"""`eigenflow project`: new rows through a saved model."""

import argparse
import csv
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from eigenflow.analysis.model_file import load_model
from eigenflow.analysis.new_rows import Alarms, clean_new_file
from eigenflow.analysis.scoring import new_blocks
from eigenflow.base.errors import EigenflowError, counted
from eigenflow.base.terminal import say
from eigenflow.cli.options import given_settings
from eigenflow.folder.results import is_results_folder, result_paths, summary_in
from eigenflow.folder.writing import replacing
from eigenflow.presenting.findings.rows import new_rows_sentence
from eigenflow.presenting.rows import new_row_frames, projected_frame
from eigenflow.settings.keys import Read
from eigenflow.settings.kinds import build
from eigenflow.sources.finding import files_of
from eigenflow.tables.frames import write_csv, write_parquet
from eigenflow.tables.stores import Store

WRITERS: dict[str, Callable[[Path, Iterable[pl.DataFrame]], None]] = {
    ".csv": write_csv,
    ".parquet": write_parquet,
}


def _holds_scores(path: Path) -> bool:
    """Cleaned columns could be anyone's, so only scores are known for an earlier output."""
    names: list[str] = []
    if path.suffix.lower() == ".csv":
        with path.open(encoding="utf-8", errors="replace", newline="") as file, suppress(csv.Error):
            names = next(csv.reader(file), [])
    else:
        with path.open("rb") as binary, suppress(pl.exceptions.PolarsError):
            names = list(pl.read_parquet_schema(binary))
    return "PC1" in names and "t2,q,outlier" in ",".join(names[-4:])


def _is_result(path: Path) -> bool:
    folders = [folder for folder in path.resolve().parents[:2] if is_results_folder(folder)]
    return any(path.resolve() in result_paths(folder, []) for folder in folders)


def _check_output(output: Path, table: Path) -> None:
    if output.suffix.lower() not in WRITERS or output.is_dir():
        raise EigenflowError(f"The output, {output}, must be a .csv or .parquet file.")
    if _is_result(output):
        raise EigenflowError(f"{output} is one of an analysis's own results. Choose another name.")
    if output.exists() and output.stat().st_size and not _holds_scores(output):
        raise EigenflowError(
            f"{output} exists, and is not an earlier output of scores. Choose another name."
        )
    if output.exists() and table.exists() and output.samefile(table):
        raise EigenflowError(f"The output would replace the input, {table}. Choose another name.")


def project(arguments: argparse.Namespace) -> int:
    table, output, results = arguments.table, arguments.output, arguments.results
    _check_output(output, table)
    model = load_model(results)
    kept = summary_in(results if results.is_dir() else results.parent).get("kept_columns")
    read = build(Read, {k.removeprefix("read."): v for k, v in given_settings(arguments).items()})
    with (
        replacing(output) as draft,
        # Not in the system's temporary folder, which may be held in memory.
        TemporaryDirectory(dir=draft.parent, prefix=".scratch-") as scratch,
    ):
        cleaned = clean_new_file(
            files_of(table), read, model.recipe_for_new_rows, Store(Path(scratch))
        )
        alarms = Alarms(cleaned.table, model)
        frames: Iterable[pl.DataFrame] = map(
            projected_frame, alarms.watch(new_blocks(cleaned.table, model))
        )
        if arguments.give != "scores":
            deque(frames, maxlen=0)  # for the alarms
            frames = new_row_frames(cleaned.table, model, arguments.give, kept)
        WRITERS[output.suffix.lower()](draft, frames)
    say("\n".join(cleaned.account.decisions))
    say(new_rows_sentence(table.name, alarms.record(cleaned.account)))
    what = "scores" if arguments.give == "scores" else f"the {arguments.give} columns"
    say(f"Wrote {what} for {counted(cleaned.account.rows, 'row')} to {output}.")
    return 0
