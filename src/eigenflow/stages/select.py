"""Stage: judge each column against the target, and write the table of those kept."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl

from eigenflow import progress, storage
from eigenflow.frames import write_parquet
from eigenflow.maths import correlations, selection, targets
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.moments import streamed_moments
from eigenflow.maths.scaling import DOUBLE_PRECISION, Scaling
from eigenflow.stages.target import target_sample, target_values
from eigenflow.table import Block, Table
from eigenflow.writers import write_rows


def _joint_correlations(table: Table, known_rows: int) -> tuple[correlations.Correlate, Scaling]:
    """Of the columns and the target together, over the rows that have a target."""
    classes = len(table.classes)
    precision = np.append(table.precision, np.full(max(classes - 1, 1), DOUBLE_PRECISION))

    def load(blocks: list[Block]) -> Array:
        target = np.concatenate([target_values(table, block) for block in blocks])
        known = ~np.isnan(target)
        joint = targets.with_target(table.stacked(blocks), target, classes)
        return joint if known.all() else joint[known]

    if len(precision) > known_rows:
        return correlations.of_table(
            np.vstack([load([block]) for block in table.blocks]), precision
        )
    runs = list(table.runs())
    if known_rows < table.rows:
        runs = [
            run for run in runs if any(not np.isnan(target_values(table, b)).all() for b in run)
        ]
    moments = streamed_moments(load, progress.track(runs, len(runs), "selection"), len(precision))
    return correlations.from_moments(moments), Scaling.of(moments, precision, True)


def _kept_frame(table: Table, blocks: list[Block], kept: Array) -> pl.DataFrame:
    names = [table.columns[j] for j in kept]
    numbers = np.vstack([table.numbers(b, columns=kept) for b in blocks], dtype=np.float64)
    columns = pl.DataFrame(numbers, schema=names, orient="row").get_columns() if names else []
    for j, name in enumerate(names):
        if abs(base := table.bases.get(name, 0)) in range(1, 2**62) and np.all(
            numbers[:, j] % 1 == 0
        ):
            columns[j] = columns[j].cast(pl.Int64) + base
        elif base:
            columns[j] += float(base)
    labels = pl.concat([table.read_labels(block) for block in blocks])
    return pl.DataFrame([labels[table.id], *columns, labels[str(table.target)]])


def select(
    table: Table, dimension: Path, thresholds: dict[str, float], output: SimpleNamespace
) -> None:
    names = table.columns
    position = {name: j for j, name in enumerate(names)}
    follows = storage.read_json(dimension)["follows_from"]
    rows, target, known_rows = target_sample(table, selection.rows_to_sample(len(names)))
    correlate, scaling = _joint_correlations(table, known_rows)
    sample = table.take(rows)
    result = selection.select_columns(
        names,
        correlate,
        scaling,
        sample,
        target,
        len(table.classes),
        selection.identifiers(names, sample, rows),
        {position[name]: [position[term] for term in terms] for name, terms in follows.items()},
        selection.Thresholds(**thresholds),
    )
    columns = [values.tolist() for values in (result.covariance, result.correlation, result.keep)]
    header = ["column", "covariance", "correlation", "keep", "reason"]
    write_rows(output.selection, header, zip(names, *columns, result.reasons, strict=True))
    kept = np.flatnonzero(result.keep)
    frames = ordered_map(lambda run: _kept_frame(table, run, kept), table.runs())
    # Counts and pixels compress well; measurements hardly do.
    is_whole = table.numbers(table.blocks[0], slice(0)).dtype.kind in "iu"
    write_parquet(output.selected, frames, compress_numbers=is_whole and not table.is_wide)
    strongest = kept[np.argsort(-np.abs(result.correlation[kept]), kind="stable")[:5]]
    record = {
        "kept_columns": [names[j] for j in kept],
        "strongest_columns": [names[j] for j in strongest],
    }
    storage.write_json(output.record, record | {"selection": thresholds})
