"""model.npz, written and read field by field. docs/results.md describes it."""

import json
import zipfile
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from eigenflow.analysis.model import Model
from eigenflow.analysis.outlier_model import OutlierModel
from eigenflow.base.errors import EigenflowError
from eigenflow.cleaning.adjusting import Adjustment
from eigenflow.cleaning.results import Recipe
from eigenflow.maths.clusters import Clusters
from eigenflow.maths.correspondence import Margins
from eigenflow.maths.drift import Baseline
from eigenflow.maths.imputation import Filler
from eigenflow.maths.outliers import Limits
from eigenflow.maths.projection import Projection
from eigenflow.maths.rotation import Rotation
from eigenflow.maths.scaling import Scaling
from eigenflow.settings.keys import Settings
from eigenflow.settings.kinds import build, plain
from eigenflow.tables.coding import Coding

FORMAT_VERSION = 3  # the third only adds keys and arrays, so the second opens as it is
_REPLAYED = (
    "recode",
    "transpose",
    "samples",
    "pivot",
    "derive",
    "normalize",
    "transform",
    "missing",
    "id",
    "labels",
    "categories",
    "difference",
    "time",
    "groups",
    "adjust_for",
    "correspondence",
)


def _recipe_json(recipe: Recipe) -> str:
    entry = {key: plain(getattr(recipe.settings, key)) for key in _REPLAYED}
    read = plain(recipe.settings.read) | {"comma_usual": recipe.comma_usual}
    entry |= {"read": read, "bases": recipe.bases, "total": recipe.total, "width": recipe.width}
    if coding := recipe.coding:
        entry["coding"] = {
            "variables": coding.variables,
            "counts": coding.counts,
            "labels": coding.labels,
        }
    return json.dumps(entry, ensure_ascii=False)


def _projection_arrays(projection: Projection, prefix: str) -> dict[str, Any]:
    scaling = projection.scaling
    arrays = {
        "rows": scaling.rows,
        "effective_rows": scaling.effective_rows,
        "origin": scaling.origin,
        "offset": scaling.offset,
        "deviation": scaling.deviation,
        "resolution": scaling.resolution,
        "scale": scaling.scale,
        "spread": scaling.spread,
        "eigenvalues": projection.eigenvalues,
        "eigenvectors": projection.eigenvectors,
        "whiten": projection.whiten,
    }
    return {f"{prefix}{name}": array for name, array in arrays.items()}


def _optional_parts(model: Model) -> dict[str, Any]:
    """Those that are stored field by field, by their prefixes."""
    recipe = model.recipe
    parts = {"cluster": model.clusters, "baseline": model.baseline}
    return parts | {"adjust": recipe.adjustment, "margin": recipe.margins}


def _part[Part](saved: dict[str, Any], prefix: str, kind: type[Part]) -> Part | None:
    own = {n.removeprefix(f"{prefix}_"): a for n, a in saved.items() if n.startswith(f"{prefix}_")}
    if "values" in own:
        own |= {"values": json.loads(own["values"]), "labels": own["labels"].tolist()}
    return kind(**own) if own else None


def save_model(model: Model, path: Path) -> None:
    outlier_model = model.outlier_model
    arrays: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "columns": model.recipe.columns,
        "inputs": model.recipe.inputs,
        "recipe": _recipe_json(model.recipe),
        **_projection_arrays(model.projection, ""),
        "eigenvalues": model.eigenvalues,
        "fitted_limits": [outlier_model.fitted_limits.t2, outlier_model.fitted_limits.q],
        "new_limits": [outlier_model.new_limits.t2, outlier_model.new_limits.q],
        "moved_limits": [outlier_model.fitted_limits.moved, outlier_model.new_limits.moved],
        "gross_excess": outlier_model.gross_excess,
    }
    if model.rotation:
        arrays["rotation"], arrays["turn"] = model.rotation.method, model.rotation.turn
    if outlier_model.projection:
        arrays |= _projection_arrays(outlier_model.projection, "guard_")
    if filler := model.recipe.filler:
        arrays["fill_mean"], arrays["fill_deviation"] = filler.mean, filler.deviation
        arrays["fill_loadings"], arrays["fill_noise"] = filler.loadings, filler.noise
    for prefix, part in _optional_parts(model).items():
        arrays |= {f"{prefix}_{name}": own for name, own in vars(part).items()} if part else {}
    if adjustment := model.recipe.adjustment:
        arrays["adjust_values"] = json.dumps(adjustment.values)
    with path.open("wb") as file:
        np.savez(file, **arrays)


def _recipe(saved: dict[str, Any]) -> Recipe:
    entry = json.loads(saved["recipe"])
    bases, comma_usual = entry.pop("bases"), entry["read"].pop("comma_usual", False)
    total, coding, width = (entry.pop(key, None) for key in ("total", "coding", "width"))
    columns, inputs = saved["columns"].tolist(), saved["inputs"].tolist()
    coding = coding and Coding(**coding)
    recipe = Recipe(
        build(Settings, entry), columns, comma_usual, bases, None, inputs, total, coding, width
    )
    adjustment, margins = _part(saved, "adjust", Adjustment), _part(saved, "margin", Margins)
    recipe = replace(recipe, adjustment=adjustment, margins=margins)
    if "fill_mean" not in saved:
        return recipe
    parts = (saved[f"fill_{part}"] for part in ("mean", "deviation", "loadings", "noise"))
    return replace(recipe, filler=Filler(*parts))


def _projection(saved: dict[str, Any], prefix: str) -> Projection:
    own = {name.removeprefix(prefix): a for name, a in saved.items() if name.startswith(prefix)}
    names = ("rows", "effective_rows", "origin", "offset", "deviation", "resolution", "scale")
    vectors = own["eigenvectors"]
    scaling = Scaling(*(own[name] for name in (*names, "spread")))
    return Projection(scaling, own["eigenvalues"][: len(vectors)], vectors, own["whiten"])


def _from_version_1(saved: dict[str, Any]) -> dict[str, Any]:
    """The fields of a version 1 model file, with those that it lacks filled in.

    Its rows had no weights, and its limits were normal theory's for its own components.
    """
    plain_numbers = {"effective_rows": saved["rows"], "inputs": saved["columns"], "spread": 1.0}
    return saved | plain_numbers | {"moved_limits": [inf, 0], "gross_excess": inf}


def _model(saved: dict[str, Any]) -> Model:
    saved = _from_version_1(saved) if saved["format_version"] == 1 else saved
    outlier_model = OutlierModel(
        _projection(saved, "guard_") if "guard_rows" in saved else None,
        Limits(*map(float, [*saved["fitted_limits"], saved["moved_limits"][0]])),
        Limits(*map(float, [*saved["new_limits"], saved["moved_limits"][1]])),
        saved["gross_excess"],
    )
    rotation = Rotation(saved["rotation"], saved["turn"]) if "turn" in saved else None
    projection = replace(_projection(saved, ""), unit=saved.get("margin_unit", 1.0))
    parts = _part(saved, "cluster", Clusters), _part(saved, "baseline", Baseline)
    return Model(_recipe(saved), projection, saved["eigenvalues"], outlier_model, rotation, *parts)


def load_model(path: Path) -> Model:
    """Read a model from a model.npz, or from the results folder that holds one."""
    path = path / "model.npz" if path.is_dir() else path
    if not path.is_file():
        raise EigenflowError(f"There is no model at {path}. Name a folder like results/NAME.")
    try:
        with np.load(path, allow_pickle=False) as file:
            saved = {name: a.item() if a.ndim == 0 else a for name, a in file.items()}
        if saved["format_version"] <= FORMAT_VERSION:
            return _model(saved)
    except ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile:
        raise EigenflowError(
            f"{path} is damaged or not an eigenflow model. Fit it again."
        ) from None
    raise EigenflowError(
        f"{path} has format version {saved['format_version']}, and this eigenflow reads up to "
        f"version {FORMAT_VERSION}. Upgrade eigenflow."
    )
