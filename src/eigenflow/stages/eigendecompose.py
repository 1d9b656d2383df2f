"""Stage: every component, and the noise level that each has to beat."""

from pathlib import Path

import numpy as np

from eigenflow import storage
from eigenflow.maths import spectrum
from eigenflow.maths.components import component_names
from eigenflow.maths.moments import Moments
from eigenflow.maths.noise import noise_levels
from eigenflow.maths.scaling import Scaling
from eigenflow.table import Table
from eigenflow.writers import write_rows


def eigendecompose(
    table: Table, scaling: Scaling, covariance: Path, folder: Path, csv_path: Path
) -> None:
    if table.is_wide:
        found = spectrum.from_gram(np.load(covariance)["gram"], table.stacked(), scaling)
    else:
        found = spectrum.from_moments(storage.load_arrays(covariance, Moments), scaling)
    values = found.eigenvalues
    folder.mkdir()
    np.save(folder / "eigenvalues.npy", values)
    np.save(folder / "eigenvectors.npy", found.eigenvectors)
    np.save(folder / "noise.npy", noise_levels(scaling, found))
    cumulative = np.cumsum(values)
    columns = [
        column.tolist() for column in (values, values / cumulative[-1], cumulative / cumulative[-1])
    ]
    rows = zip(component_names(len(values)), *columns, strict=True)
    write_rows(csv_path, ["component", "eigenvalue", "proportion", "cumulative"], rows)
