"""Opening what earlier stages wrote."""

from pathlib import Path

import numpy as np

from eigenflow import storage
from eigenflow.maths import correlations
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import Scaling
from eigenflow.table import Table


def load_table(folder: str | Path) -> Table:
    return Table.load(Path(folder))


def load_scaling(path: str | Path) -> Scaling:
    return storage.load_arrays(Path(path), Scaling)


def load_correlations(table: Table, covariance: Path) -> correlations.Correlate:
    if not table.is_wide:
        return correlations.from_moments(storage.load_arrays(covariance, Moments))

    def correlate(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        used = np.union1d(left, right)  # only these columns are read
        numbers = table.take(np.arange(table.rows), used)
        of_used = correlations.of_table(numbers, table.precision[used])[0]
        return of_used(np.searchsorted(used, left), np.searchsorted(used, right))

    return correlate
