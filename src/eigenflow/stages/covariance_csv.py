"""Stage, on request: the matrix that was decomposed, with names."""

from pathlib import Path

import numpy as np

from eigenflow import storage
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import decomposed_matrix
from eigenflow.names import unused_name
from eigenflow.table import Table
from eigenflow.writers import write_rows


def covariance_csv(table: Table, scaling: Scaling, covariance: Path, path: Path) -> None:
    if table.is_wide:
        key, matrix = table.id, np.load(covariance)["gram"]
        names = [name for block in table.blocks for name in table.read_labels(block)[table.id]]
    else:
        key, matrix = "column", decomposed_matrix(storage.load_arrays(covariance, Moments), scaling)
        names = [table.columns[j] for j in scaling.active]
    rows = ([name, *row.tolist()] for name, row in zip(names, matrix, strict=True))
    write_rows(path, [unused_name(key, names), *names], rows)
