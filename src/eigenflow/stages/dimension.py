"""Stage: the table's true dimension, and an equation for each dependent column."""

from pathlib import Path

import numpy as np

from eigenflow import storage
from eigenflow.maths import rounding
from eigenflow.maths.blocks import Array, sample_positions
from eigenflow.maths.dependencies import find_dependencies
from eigenflow.maths.scaling import Scaling
from eigenflow.table import Table, load_correlations
from eigenflow.writers import write_rows


def dimension(
    table: Table,
    scaling: Scaling,
    covariance: Path,
    spectrum: Path,
    near: float,
    csv_path: Path,
    record_path: Path,
) -> None:
    def rounding_variance(columns: Array) -> Array:
        # Filled cells have no written decimals, so they are left out.
        sample = table.unfilled().take(sample_positions(table.rows, rounding.SAMPLE_ROWS), columns)
        return rounding.rounding_variance(sample, table.precision[columns])

    names, rank = table.columns, len(np.load(spectrum / "eigenvalues.npy"))
    correlate, means = load_correlations(table, covariance), scaling.mean + table.base_values
    findings = find_dependencies(correlate, scaling, means, rounding_variance, rank, near)
    found = findings.dependencies
    rows = [
        (names[d.column], d.kind, d.equation.r2, d.equation.text(names[d.column], names))
        for d in found
    ]
    write_rows(csv_path, ["column", "kind", "r2", "equation"], rows)
    redundant = {
        names[d.column]: [names[j] for j in d.equation.terms] for d in found if d.kind != "near"
    }
    record = {
        "rank": rank,
        "dimension": findings.dimension,
        "rank_bounded_by_rows": findings.rows_ran_out
        or len(scaling.active) > rank == table.rows - 1,
        "constant_columns": [names[j] for j in np.flatnonzero(~scaling.varies)],
        "redundant_columns": list(redundant),
        "near_dependent_columns": [names[d.column] for d in found if d.kind == "near"],
        "follows_from": redundant,
        "first_equations": {
            kind: next((row[3] for row in rows if (row[1] == "near") == (kind == "near")), None)
            for kind in ("redundant", "near")
        },
    }
    storage.write_json(record_path, record)
