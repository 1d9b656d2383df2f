"""Scores and distances for blocks of rows, and the tables that show them."""

from pathlib import Path

import numpy as np
import polars as pl

from eigenflow import progress
from eigenflow.maths.blocks import Array, run_all
from eigenflow.maths.components import component_names
from eigenflow.maths.outliers import Limits
from eigenflow.model import Model
from eigenflow.names import unused_name
from eigenflow.table import Block, Table


def score_block(table: Table, block: Block, model: Model, fitted: bool = True) -> Array:
    """A column per component, then T squared and Q."""
    result = model.projection.scores_and_distances(table.numbers(block))
    if fitted and len(model.projection.eigenvalues) == len(model.all_eigenvalues):
        result[:, -1] = 0  # with every component kept, all that is left is rounding error
    return result


def score_part(table: Table, part: int, model: Model, folder: Path) -> None:
    """Stage: one file's share of the scores."""
    folder.mkdir()
    blocks = table.of_part(part).blocks
    run_all(
        lambda b: np.save(folder / f"{b.first_row}.npy", score_block(table, b, model)),
        progress.track(blocks, len(blocks), "scoring"),
    )


def score_columns(scored: Array) -> list[pl.Series]:
    return [
        pl.Series(name, scored[:, j]) for j, name in enumerate(component_names(scored.shape[1] - 2))
    ]


def diagnostic_columns(scored: Array, limits: Limits) -> list[pl.Series]:
    t2, q = scored[:, -2], scored[:, -1]
    return [pl.Series("t2", t2), pl.Series("q", q), pl.Series("outlier", limits.exceeded(t2, q))]


def beside(labels: pl.DataFrame, results: list[pl.Series]) -> pl.DataFrame:
    """A label that has a result's name, such as PC1, gets an underscore after it."""
    taken = {column.name for column in results}
    own = [
        c.alias(unused_name(c.name, {*taken, *labels.columns})) if c.name in taken else c
        for c in labels
    ]
    return pl.DataFrame([*own, *results])
