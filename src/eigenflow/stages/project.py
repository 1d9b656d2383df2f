"""Stage: choose the components, save the model, and score every row in one pass."""

from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from eigenflow import progress, storage
from eigenflow.frames import parquet_stream
from eigenflow.maths.blocks import ordered_map, sample_positions
from eigenflow.maths.components import count_for_fraction
from eigenflow.maths.noise import count_above_noise
from eigenflow.model import Model
from eigenflow.sample import SAMPLE_ROWS, SHOWN_COMPONENTS, Sample
from eigenflow.stages import label_sums, meaning
from eigenflow.stages.scoring import beside, diagnostic_columns, score_block, score_columns
from eigenflow.table import Block, Table


def _write_scores(
    table: Table, model: Model, shards: list[Path], output: SimpleNamespace
) -> tuple[dict[str, label_sums.LabelSums], Sample, int]:
    """Returns what it saw on the way: the labels' sums, a sample, and the number of outliers."""
    limits = model.fitted_limits
    sums = {name: label_sums.LabelSums(len(model.projection.eigenvalues)) for name in table.labels}
    sampled = dict(table.locate(sample_positions(table.rows, SAMPLE_ROWS)))

    def work(block: Block) -> tuple[Any, ...]:
        scored = (
            np.load(shards[block.part] / f"{block.first_row}.npy")
            if shards
            else score_block(table, block, model)
        )
        labels = table.read_labels(block)
        scores = scored[:, :-2]
        t2 = scored[:, -2]
        q = scored[:, -1]
        measured = {
            name: label_sums.measure(labels[name], kind, scores)
            for name, kind in table.labels.items()
            if not sums[name].too_many_groups
        }
        drawn = np.zeros(block.rows, bool)
        drawn[sampled.get(block, [])] = True
        sample = Sample(labels, scores[:, :SHOWN_COMPONENTS], t2, q, limits.excess(t2, q), drawn)
        diagnostics = beside(labels[:, :1], diagnostic_columns(scored, limits))
        return beside(labels, score_columns(scored)), diagnostics, measured, sample.thinned()

    samples, outliers = [], 0
    with (
        parquet_stream(output.scores) as add_scores,
        parquet_stream(output.diagnostics) as add_diagnostics,
    ):
        results = progress.track(ordered_map(work, table.blocks), len(table.blocks), "scoring")
        for score_frame, diagnostic_frame, measured, sample in results:
            add_scores(score_frame)
            add_diagnostics(diagnostic_frame)
            outliers += diagnostic_frame["outlier"].sum()
            for name, block_sums in measured.items():
                sums[name].add(block_sums)
            samples.append(sample)
            if len(samples) > 50:
                samples = [Sample.join(samples).thinned()]
    return sums, Sample.join(samples).thinned(), outliers


def project(
    table: Table,
    model: Model,
    spectrum: Path,
    shards: list[Path],
    settings: dict[str, Any],
    output: SimpleNamespace,
) -> None:
    model.save(output.model)
    sums, sample, outliers = _write_scores(table, model, shards, output)
    output.record.mkdir()
    sample.save(output.record)
    values, kept = model.all_eigenvalues, model.projection.eigenvalues
    record = {
        "components": len(kept),
        "components_setting": settings["components"],
        "components_above_noise": count_above_noise(values, np.load(spectrum / "noise.npy")),
        "components_for": {
            f"{share}%": count_for_fraction(values, share / 100) for share in (80, 90, 95, 99)
        },
        "explained": float(kept.sum() / values.sum()),
        "proportions": (values[:SHOWN_COMPONENTS] / values.sum()).tolist(),
        "scale": model.projection.scaling.scale,
        "whiten": settings["whiten"],
        "leading_columns": meaning.write_column_tables(model, output),
        "label_ranking": meaning.write_associations(model, table.labels, sums, output.associations),
        "sampled_rows": int(sample.drawn.sum()),
        "outliers": outliers,
        "outlier_level": settings["outlier_level"],
        "outlier_limits": {
            k: v if np.isfinite(v) else None for k, v in asdict(model.fitted_limits).items()
        },
        "most_unusual": sample.labels[sample.most_unusual(10)][table.id].to_list(),
    }
    storage.write_json(output.record / "record.json", record)
