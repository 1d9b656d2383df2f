"""`eigenflow project`: scores for new rows from a saved model."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from eigenflow.cli.arguments import READ_SETTINGS, given
from eigenflow.errors import EigenflowError, counted
from eigenflow.folder.results import is_results_folder, result_paths
from eigenflow.folder.writing import replacing
from eigenflow.frames import write_csv, write_parquet
from eigenflow.model import Model
from eigenflow.reading.files import parse_file
from eigenflow.reading.parts import Part
from eigenflow.settings import complete_read
from eigenflow.stages.new_rows import score_new_rows
from eigenflow.terminal import say

WRITERS: dict[str, Any] = {".csv": write_csv, ".parquet": write_parquet}


def _holds_scores(path: Path) -> bool:
    with path.open("rb") as file, suppress(pl.exceptions.PolarsError):
        if path.suffix.lower() == ".csv":
            header = file.readline().rstrip()
            return b",PC1," in header and header.endswith(b",t2,q,outlier")
        return "PC1" in (names := list(pl.read_parquet_schema(file))) and names[-1] == "outlier"
    return False


def _is_result(path: Path) -> bool:
    folders = [folder for folder in path.resolve().parents[:2] if is_results_folder(folder)]
    return any(path.resolve() in result_paths(folder, []) for folder in folders)


def project(arguments: argparse.Namespace) -> int:
    table, output = arguments.table, arguments.output
    if output.suffix.lower() not in WRITERS or output.is_dir():
        raise EigenflowError(f"The output, {output}, must be a .csv or .parquet file.")
    if _is_result(output):
        raise EigenflowError(f"{output} is one of an analysis's own results. Choose another name.")
    if output.exists() and output.stat().st_size and not _holds_scores(output):
        raise EigenflowError(f"{output} exists, and is not an earlier output. Choose another name.")
    if output.exists() and table.exists() and output.samefile(table):
        raise EigenflowError(f"The output would replace the input, {table}. Choose another name.")
    model = Model.load(arguments.results)

    def parse(settings: dict[str, Any], folder: Path) -> Part:
        read = complete_read(settings["read"] | given(arguments, READ_SETTINGS))
        return parse_file(table, folder, settings | {"read": read})

    output.parent.mkdir(parents=True, exist_ok=True)
    with replacing(output) as draft:
        record = score_new_rows(model, parse, WRITERS[output.suffix.lower()], draft, output.parent)
    say("\n".join(record["decisions"]))
    say(f"Wrote scores for {counted(record['rows'], 'row')} to {output}.")
    return 0
