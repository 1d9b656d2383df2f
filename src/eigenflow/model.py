"""The saved model: all that scoring new rows needs. docs/results.md describes the file."""

import json
import zipfile
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eigenflow.errors import EigenflowError
from eigenflow.maths.blocks import Array
from eigenflow.maths.imputation import Filler
from eigenflow.maths.outliers import Limits
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Model:
    columns: list[str]
    bases: dict[str, int]
    recipe: dict[str, Any]  # the reading and cleaning settings that apply to new rows
    projection: Projection
    all_eigenvalues: Array
    fitted_limits: Limits
    new_limits: Limits
    filler: Filler | None

    def save(self, path: Path) -> None:
        projection = self.projection
        arrays: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "columns": self.columns,
            "recipe": json.dumps(self.recipe | {"bases": self.bases}, ensure_ascii=False),
            **{name: getattr(projection.scaling, name) for name in Scaling.__dataclass_fields__},
            "eigenvalues": self.all_eigenvalues,
            "eigenvectors": projection.eigenvectors,
            "whiten": projection.whiten,
            "fitted_limits": astuple(self.fitted_limits),
            "new_limits": astuple(self.new_limits),
        }
        if self.filler:
            arrays |= {f"fill_{name}": value for name, value in vars(self.filler).items()}
        with path.open("wb") as file:
            np.savez(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> "Model":
        """`path` is a model.npz, or the results folder that holds one."""
        path = path / "model.npz" if path.is_dir() else path
        if not path.is_file():
            raise EigenflowError(f"There is no model at {path}. Name a folder like results/NAME.")
        try:
            with np.load(path, allow_pickle=False) as file:
                saved = {name: a.item() if a.ndim == 0 else a for name, a in file.items()}
            if saved["format_version"] == FORMAT_VERSION:
                return cls._from_arrays(saved)
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            raise EigenflowError(
                f"{path} is damaged or not an eigenflow model. Fit it again."
            ) from None
        raise EigenflowError(
            f"{path} has format version {saved['format_version']}, and this eigenflow reads "
            f"version {FORMAT_VERSION}. Upgrade eigenflow."
        )

    @classmethod
    def _from_arrays(cls, saved: dict[str, Any]) -> "Model":
        recipe, vectors = json.loads(saved["recipe"]), saved["eigenvectors"]
        scaling = Scaling(**{name: saved[name] for name in Scaling.__dataclass_fields__})
        fill = {name[5:]: value for name, value in saved.items() if name.startswith("fill_")}
        return cls(
            columns=saved["columns"].tolist(),
            bases=recipe.pop("bases"),
            recipe=recipe,
            projection=Projection(
                scaling, saved["eigenvalues"][: len(vectors)], vectors, saved["whiten"]
            ),
            all_eigenvalues=saved["eigenvalues"],
            fitted_limits=Limits(*saved["fitted_limits"].tolist()),
            new_limits=Limits(*saved["new_limits"].tolist()),
            filler=Filler(**fill) if fill else None,
        )
