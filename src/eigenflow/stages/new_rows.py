"""Stage: score a further table with a saved model."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import polars as pl

from eigenflow import progress
from eigenflow.cleaning.new_rows import clean_new_rows, settings_for_new_rows
from eigenflow.maths.blocks import ordered_map
from eigenflow.model import Model
from eigenflow.reading.parts import Part
from eigenflow.settings import for_parsing
from eigenflow.stages.scoring import beside, diagnostic_columns, score_block, score_columns
from eigenflow.table import Block


def score_new_rows(
    model: Model,
    parse: Callable[[dict[str, Any], Path], Part],
    write: Callable[[Path, Iterable[pl.DataFrame]], None],
    path: Path,
    scratch_in: Path,
) -> dict[str, Any]:
    """`parse` reads the table, given settings and a folder. Returns the record of its cleaning."""
    settings = settings_for_new_rows(model)
    # Not in the system's temporary folder, which may be held in memory.
    with tempfile.TemporaryDirectory(dir=scratch_in, prefix=".scratch-") as scratch:
        part = parse(for_parsing(settings, settings["read"]), Path(scratch, "parsed"))
        cleaned = clean_new_rows(part, model, settings, Path(scratch))
        table = cleaned.table

        def frame(block: Block) -> pl.DataFrame:
            scored = score_block(table, block, model, fitted=False)
            results = [*score_columns(scored), *diagnostic_columns(scored, model.new_limits)]
            return beside(table.read_labels(block), results)

        write(path, progress.track(ordered_map(frame, table.blocks), len(table.blocks), "scoring"))
    return {
        key: cleaned.record[key] for key in ("rows", "dropped_rows", "filled_cells", "decisions")
    } | {"sha256": part.checksums[part.file]}
