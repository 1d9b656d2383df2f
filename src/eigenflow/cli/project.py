"""`eigenflow project`: new rows through a saved model."""

import argparse
import shutil
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from eigenflow.analysis.inputs import FileInput
from eigenflow.analysis.model_file import load_model
from eigenflow.analysis.new_rows import Alarms, clean_new_input
from eigenflow.analysis.scoring import new_blocks
from eigenflow.base.errors import EigenflowError, counted
from eigenflow.base.terminal import say
from eigenflow.cli.options import given_settings
from eigenflow.folder.ownership import check_room, publish
from eigenflow.folder.writing import drafts
from eigenflow.outputs.files import as_csv, summary_in
from eigenflow.outputs.rows import new_row_frames, projected_frame
from eigenflow.outputs.tables import TABLES
from eigenflow.presenting.findings.rows import drift_sentence, new_rows_sentence
from eigenflow.settings.keys import Read
from eigenflow.settings.kinds import build
from eigenflow.sources.finding import files_of
from eigenflow.tables.frames import write_csv, write_parquet
from eigenflow.tables.stores import Store

WRITERS: dict[str, Callable[[Path, Iterable[pl.DataFrame]], None]] = {
    ".csv": write_csv,
    ".parquet": write_parquet,
}


def _is_result(path: Path) -> bool:
    """Whether the path has the name of a result, in an analysis's folder."""
    tables = [table.file for table in TABLES.values()]
    if path.parent.name == "projected":
        return path.stem in summary_in(path.parent.parent).get("projected", [])
    return bool(summary_in(path.parent)) and path.name in [*tables, *as_csv(tables)]


def _check_output(output: Path, inputs: list[Path], overwrite: bool) -> None:
    if output.suffix.lower() not in WRITERS or output.is_dir():
        raise EigenflowError(f"The output, {output}, must be a .csv or .parquet file.")
    if _is_result(output.resolve()):
        raise EigenflowError(f"{output} is one of an analysis's own results. Choose another name.")
    check_room([output], inputs, overwrite)


def project(arguments: argparse.Namespace) -> int:
    table, output, results = arguments.table, arguments.output, arguments.results
    output = output.resolve() if output.is_symlink() else output
    files = files_of(table)
    _check_output(output, files, arguments.overwrite)
    model = load_model(results)
    kept = summary_in(results if results.is_dir() else results.parent).get("kept_columns")
    read = build(Read, {k.removeprefix("read."): v for k, v in given_settings(arguments).items()})
    with (
        drafts([output]) as stand_ins,
        # Not in the system's temporary folder, which may be held in memory.
        TemporaryDirectory(dir=output.parent, prefix=".scratch-") as scratch,
    ):
        cleaned = clean_new_input(FileInput(files, read), model, Store(Path(scratch)))
        alarms = Alarms(cleaned.table, model)
        frames: Iterable[pl.DataFrame] = map(
            projected_frame, alarms.watch(new_blocks(cleaned.table, model))
        )
        if arguments.give != "scores":
            deque(frames, maxlen=0)  # for the alarms
            frames = new_row_frames(cleaned.table, model, arguments.give, kept)
        if output.exists():  # it may have been made private
            stand_ins[output].touch()
            shutil.copymode(output, stand_ins[output])
        WRITERS[output.suffix.lower()](stand_ins[output], frames)
        check_room([output], files, arguments.overwrite)  # as it is now, after the wait
        publish(stand_ins, "project", {})
    say("\n".join(cleaned.account.decisions))
    new = alarms.record(cleaned)
    if sentence := drift_sentence(table.name, new, model.shown.names):
        say(sentence)
    say(new_rows_sentence(table.name, new))
    what = "scores" if arguments.give == "scores" else f"the {arguments.give} columns"
    say(f"Wrote {what} for {counted(cleaned.account.rows, 'row')} to {output}.")
    return 0
