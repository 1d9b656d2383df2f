"""Stage: each column's centre and scale. No standardized copy of the table is ever made."""

from pathlib import Path

import numpy as np

from eigenflow import storage
from eigenflow.errors import EigenflowError, listing
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import Scaling
from eigenflow.table import Table
from eigenflow.writers import write_rows


def standardize(table: Table, scale: bool, scaling_path: Path, columns_path: Path) -> None:
    moments = storage.load_arrays(table.folder / "moments.npz", Moments)
    scaling = Scaling.of(moments, table.precision, scale)
    if not scaling.varies.any():
        files = [
            entry["file"] for entry in storage.read_json(table.folder / "record.json")["inputs"]
        ]
        raise EigenflowError(
            f"Every numeric column of {files[0]} is constant ({listing(table.columns)}), so there "
            "is no variation to analyse. Check that this is the right table."
        )
    storage.save_arrays(scaling_path, scaling)
    constant = {table.columns[j] for j in np.flatnonzero(~scaling.varies)}
    rows = storage.read_json(table.folder / "columns.json")
    rows = [
        [name, "constant", mean, 0.0, gaps]
        if name in constant
        else [name, role, mean, variance, gaps]
        for name, role, mean, variance, gaps in rows
    ]
    write_rows(columns_path, ["column", "role", "mean", "variance", "missing"], rows)
