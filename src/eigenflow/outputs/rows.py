"""The result tables that have a row for each of the table's rows, a block at a time."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenflow.analysis.model import Model
from eigenflow.analysis.scoring import ScoredBlock, labels_with_cluster, new_blocks
from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import component_names
from eigenflow.maths.blocks import Array, ordered_map, slices
from eigenflow.maths.scaling import Scaling
from eigenflow.tables.frames import frame_of, parquet_stream
from eigenflow.tables.table import Block, Table

DENSE_CELLS = 30_000_000  # of a sparse table, at a time
GIVES = ("scores", "cleaned", "selected")  # what can be asked of new rows


def _named(scores: Array, prefix: str = "PC") -> dict[str, Any]:
    return dict(zip(component_names(scores.shape[1], prefix), scores.T, strict=True))


def _diagnostics(scored: ScoredBlock) -> dict[str, Any]:
    return {"t2": scored.t2, "q": scored.q, "outlier": scored.excess > 1, "reason": scored.reasons}


def scores_frame(scored: ScoredBlock) -> pl.DataFrame:
    return frame_of(scored.labels, _named(scored.scores))


def rotated_frames(table: Table, model: Model) -> Iterator[pl.DataFrame]:
    def frame(block: Block) -> pl.DataFrame:
        scores = model.projection.scores(block.matrix())
        labels = labels_with_cluster(table, block, model, scores)
        return frame_of(labels, _named(model.shown_scores(scores), "RC"))

    return ordered_map(frame, table.blocks)


def diagnostics_frame(scored: ScoredBlock) -> pl.DataFrame:
    return frame_of(dict([next(iter(scored.labels.items()))]), _diagnostics(scored))


def projected_frame(scored: ScoredBlock) -> pl.DataFrame:
    rotated = {} if scored.rotated is None else _named(scored.rotated, "RC")
    return frame_of(scored.labels, _named(scored.scores) | rotated | _diagnostics(scored))


def written(
    blocks: Iterable[ScoredBlock], scores: Path, diagnostics: Path
) -> Iterator[ScoredBlock]:
    """The same blocks, each written to the two files on its way."""
    with parquet_stream(scores) as add_scores, parquet_stream(diagnostics) as add_diagnostics:
        for scored in blocks:
            add_scores(scores_frame(scored))
            add_diagnostics(diagnostics_frame(scored))
            yield scored


def _with_base(column: pl.Series, base: int) -> pl.Series:
    if abs(base) < 2**62 and (column % 1 == 0).all():
        return column.cast(pl.Int64) + base
    return column + float(base)


def column_frames(table: Table, names: list[str], labels: list[str]) -> Iterator[pl.DataFrame]:
    """The id, these columns as cleaned but not scaled, and these labels."""
    position = {name: j for j, name in enumerate(table.columns)}
    chosen = np.array([position[name] for name in names], int)

    def frame(run: tuple[list[Block], slice]) -> pl.DataFrame:
        blocks, rows = run
        numbers = np.vstack([block.values(rows, chosen) for block in blocks], dtype=np.float64)
        columns = {name: pl.Series(numbers[:, j]) for j, name in enumerate(names)}
        columns |= {
            n: _with_base(columns[n], base) for n, base in table.bases.items() if n in columns
        }
        text = [table.labels_of(block) for block in blocks]
        ids, *rest = (pl.concat([own[name][rows] for own in text]) for name in [table.id, *labels])
        return pl.DataFrame({table.id: ids, **columns, **dict(zip(labels, rest, strict=True))})

    if not table.is_sparse:
        return ordered_map(frame, ((run, slice(None)) for run in table.runs()))
    step = max(DENSE_CELLS // max(len(names), 1), 16)
    return map(frame, (([b], rows) for b in table.blocks for rows in slices(b.rows, step)))


def standardized_frames(table: Table, scaling: Scaling) -> Iterator[pl.DataFrame]:
    """The id, and the columns that vary, centred and scaled."""
    names = [table.columns[j] for j in scaling.active]
    for block in table.blocks:
        ids = table.labels_of(block)[table.id]
        for rows in slices(block.rows, max(DENSE_CELLS // len(table.columns), 16)):
            numbers = (scaling.centred(block.values(rows)) / scaling.divisor)[:, scaling.active]
            yield frame_of({table.id: ids[rows]}, dict(zip(names, numbers.T, strict=True)))


def new_row_frames(
    table: Table, model: Model, give: str = "scores", kept: list[str] | None = None
) -> Iterator[pl.DataFrame]:
    """`kept` are the columns that selection kept, if the analysis had a target."""
    if give not in GIVES:
        raise EigenflowError(f"`give` must be one of {', '.join(GIVES)}, not {give!r}.")
    if give == "scores":
        return map(projected_frame, new_blocks(table, model))
    if give == "cleaned":
        return column_frames(table, table.columns, list(table.labels))
    if kept is None:
        raise EigenflowError("This analysis selected no columns, as it has no `target`.")
    return column_frames(table, kept, list(table.labels))
