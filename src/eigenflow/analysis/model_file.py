"""model.npz, written and read field by field. docs/results.md describes it."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenflow.analysis.model import Model
from eigenflow.base.errors import EigenflowError
from eigenflow.cleaning.results import Recipe
from eigenflow.maths.imputation import Filler
from eigenflow.maths.outliers import Limits
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling
from eigenflow.settings.keys import Settings
from eigenflow.settings.kinds import build, plain

FORMAT_VERSION = 1
_REPLAYED = ("recode", "transpose", "pivot", "derive", "transform", "missing", "id", "labels")


def _recipe_json(recipe: Recipe) -> str:
    entry = {key: plain(getattr(recipe.settings, key)) for key in _REPLAYED}
    read = plain(recipe.settings.read) | {"comma_usual": recipe.comma_usual}
    return json.dumps(entry | {"read": read, "bases": recipe.bases}, ensure_ascii=False)


def save_model(model: Model, path: Path) -> None:
    projection, scaling = model.projection, model.projection.scaling
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "columns": model.recipe.columns,
        "recipe": _recipe_json(model.recipe),
        "rows": scaling.rows,
        "origin": scaling.origin,
        "offset": scaling.offset,
        "deviation": scaling.deviation,
        "resolution": scaling.resolution,
        "scale": scaling.scale,
        "eigenvalues": model.eigenvalues,
        "eigenvectors": projection.eigenvectors,
        "whiten": projection.whiten,
        "fitted_limits": [model.fitted_limits.t2, model.fitted_limits.q],
        "new_limits": [model.new_limits.t2, model.new_limits.q],
    }
    if filler := model.recipe.filler:
        arrays["fill_mean"], arrays["fill_deviation"] = filler.mean, filler.deviation
        arrays["fill_loadings"], arrays["fill_noise"] = filler.loadings, filler.noise
    with path.open("wb") as file:
        np.savez(file, **arrays)


def _recipe(saved: dict[str, Any]) -> Recipe:
    entry = json.loads(saved["recipe"])
    bases, comma_usual = entry.pop("bases"), entry["read"].pop("comma_usual", False)
    recipe = Recipe(build(Settings, entry), saved["columns"].tolist(), comma_usual, bases, None)
    if "fill_mean" not in saved:
        return recipe
    parts = (saved[f"fill_{part}"] for part in ("mean", "deviation", "loadings", "noise"))
    return replace(recipe, filler=Filler(*parts))


def _model(saved: dict[str, Any]) -> Model:
    columns = (saved[name] for name in ("origin", "offset", "deviation", "resolution"))
    scaling = Scaling(saved["rows"], saved["rows"], *columns, saved["scale"])  # type: ignore[call-arg]
    values, vectors = saved["eigenvalues"], saved["eigenvectors"]
    return Model(
        _recipe(saved),
        Projection(scaling, values[: len(vectors)], vectors, saved["whiten"]),
        values,
        Limits(*saved["fitted_limits"].tolist()),
        Limits(*saved["new_limits"].tolist()),
    )


def load_model(path: Path) -> Model:
    """`path` is a model.npz, or the results folder that holds one."""
    path = path / "model.npz" if path.is_dir() else path
    if not path.is_file():
        raise EigenflowError(f"There is no model at {path}. Name a folder like results/NAME.")
    try:
        with np.load(path, allow_pickle=False) as file:
            saved = {name: a.item() if a.ndim == 0 else a for name, a in file.items()}
        if saved["format_version"] <= FORMAT_VERSION:
            return _model(saved)
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
        raise EigenflowError(
            f"{path} is damaged or not an eigenflow model. Fit it again."
        ) from None
    raise EigenflowError(
        f"{path} has format version {saved['format_version']}, and this eigenflow reads up to "
        f"version {FORMAT_VERSION}. Upgrade eigenflow."
    )
