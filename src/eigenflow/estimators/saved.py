"""Rows in memory, cleaned as a saved model's own rows were."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenflow.cleaning.new_rows import clean_new_rows, settings_for_new_rows
from eigenflow.estimators.inputs import is_frame
from eigenflow.maths.blocks import Array
from eigenflow.model import Model
from eigenflow.reading.binary import frames_source
from eigenflow.reading.numbers import Style
from eigenflow.reading.parts import write_part
from eigenflow.settings import for_parsing


def _as_frame(table: Any, columns: list[str]) -> pl.DataFrame:
    if isinstance(table, pl.DataFrame):
        return table
    if is_frame(table):
        return pl.from_pandas(table.rename(columns=str))
    array = np.asarray(table)
    if array.ndim != 2 or array.shape[1] != len(columns):
        raise ValueError(
            f"X has the shape {array.shape}, but the model has {len(columns)} columns."
        )
    return pl.DataFrame(array, schema=columns, orient="row")


def prepared_rows(model: Model, table: Any) -> Array:
    """One row out for each row in: the table is already wide, and no row is dropped."""
    settings: dict[str, Any] = settings_for_new_rows(model) | {
        "pivot": None,
        "transpose": False,
        "id": None,
        "labels": [],
    }
    if settings["missing"] == "drop_rows":
        settings["missing"] = "error"
    frame = _as_frame(table, model.columns)
    source = frames_source(frame.schema, [frame], len(frame))
    style, names = Style(recode=settings["recode"]), for_parsing(settings, {})["names"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "parsed")
        folder.mkdir()
        part = write_part(source, "X", folder, style, names)
        return np.array(clean_new_rows(part, model, settings, Path(scratch)).table.stacked())
