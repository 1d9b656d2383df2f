"""Putting the model together from the cached decomposition."""

from pathlib import Path
from typing import Any

import numpy as np

from eigenflow import storage
from eigenflow.maths.components import count_to_keep
from eigenflow.maths.imputation import Filler
from eigenflow.maths.outliers import outlier_limits
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum
from eigenflow.model import Model
from eigenflow.table import Table


def fit_model(table: Table, scaling: Scaling, spectrum: Path, settings: dict[str, Any]) -> Model:
    values, vectors, noise = (
        np.load(spectrum / f"{name}.npy", mmap_mode="r")
        for name in ("eigenvalues", "eigenvectors", "noise")
    )
    count = count_to_keep(settings["components"], values, noise)
    projection = Projection.of(
        scaling, Spectrum(np.array(values), vectors), count, settings["whiten"]
    )
    filler = table.folder / "filler.npz"
    return Model(
        table.columns,
        table.bases,
        storage.read_json(table.folder / "recipe.json"),
        projection,
        values,
        *outlier_limits(scaling, values, count, settings["outlier_level"]),
        storage.load_arrays(filler, Filler) if filler.exists() else None,
    )
