"""Why a row is unusual: the columns most to blame, with their values and what was expected."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eigenflow.analysis.model import NAME_LENGTH, Model
from eigenflow.cleaning.results import Recipe
from eigenflow.maths.blocks import Array
from eigenflow.maths.misfits import misfits
from eigenflow.maths.sparse import Matrix, dense
from eigenflow.maths.transforms import TRANSFORMS

if TYPE_CHECKING:
    import polars as pl

MOST_BLAMED = 3
LEAST_WEIGHT = 0.25  # of a further column, beside the first
RUN_CELLS = 1_000_000


@dataclass(frozen=True)
class Blame:
    """For each row, up to MOST_BLAMED columns that make it unusual, the worst first."""

    columns: Array  # -1 where no further column is to blame
    values: Array
    expected: Array
    was_constant: Array  # per row: its columns never moved in the fitted rows


def blame(model: Model, rows: Matrix, gaps: Array | None, flagged: Array, parts: Array) -> Blame:
    """The columns most to blame for each of the `flagged` rows.

    `parts` are all rows' distances as multiples of their limits.
    """
    runs = np.array_split(flagged, len(flagged) * rows.shape[1] // RUN_CELLS + 1)
    gaps = np.broadcast_to(False, rows.shape) if gaps is None else gaps
    found = [vars(_blame(model, dense(rows[r]), gaps[r], parts[r])).values() for r in runs]
    return Blame(*map(np.concatenate, zip(*found, strict=True)))


def _heaviest(weight: Array, count: int) -> Array:
    """Each row's columns of most weight, and -1 for any that weighs little beside the first."""
    worst = np.sort(np.argpartition(-weight, count - 1, axis=1)[:, :count], axis=1)
    order = np.argsort(-np.take_along_axis(weight, worst, 1), axis=1, kind="stable")
    worst = np.take_along_axis(worst, order, 1)
    weight = np.take_along_axis(weight, worst, 1)
    return np.where(weight >= weight[:, :1] * LEAST_WEIGHT, worst, -1)


def _blame(model: Model, rows: Array, gaps: Array, parts: Array) -> Blame:
    """The worst columns of some rows. A gap is never among them."""
    judge, count = model.judge, min(MOST_BLAMED, rows.shape[1])
    scaling, vectors = judge.scaling, judge.eigenvectors
    centred = scaling.centred(rows)
    decomposed = centred * scaling.factors(scaling.scale)
    has_moved = parts[:, 2] > 1
    is_off = (parts[:, 1] > parts[:, 0]) & ~has_moved
    is_along = ~(is_off | has_moved)
    columns = np.empty((len(rows), count), int)
    # Along the components the whole row is extreme, and each value is held against its mean.
    pulls = (decomposed[is_along] @ vectors.T / judge.eigenvalues) @ vectors
    columns[is_along] = _heaviest(np.where(gaps[is_along], 0, decomposed[is_along] * pulls), count)
    moved = np.zeros((int(has_moved.sum()), rows.shape[1]))
    moved[:, ~scaling.varies] = judge.moved(rows[has_moved])
    columns[has_moved] = _heaviest(moved, count)
    # Off them, it is held against what the rest of its row predicts.
    columns[is_off], errors = misfits(judge, decomposed[is_off], gaps[is_off], count, LEAST_WEIGHT)
    surprise = np.take_along_axis(centred, columns, 1)
    surprise[is_off] = errors * scaling.divisor[columns[is_off]]
    values = np.take_along_axis(rows, columns, 1).astype(float)
    # The judge has not seen the gross outliers, in which the column may have varied.
    was_constant = has_moved & ~model.projection.scaling.varies[columns[:, 0]]
    return Blame(columns, values, values - surprise, was_constant)


def _numbers(values: Array, digits: Array) -> pl.Series:
    import polars as pl

    # Multiplying and dividing by exact powers of ten gives floats that print short.
    places = digits - 1 - np.floor(np.log10(np.where(values == 0, 1, np.abs(values))))
    up, down = 10.0 ** np.maximum(places, 0), 10.0 ** np.maximum(-places, 0)
    rounded = np.rint(values * up / down) * down / up + 0.0
    return pl.Series(rounded).cast(pl.String).str.strip_suffix(".0")


def in_own_units(values: Array, columns: Array, recipe: Recipe) -> Array:
    """Values of these columns as the input had them, or as it would once normalised."""
    if recipe.bases:
        values = values + np.array([float(recipe.bases.get(n, 0)) for n in recipe.columns])[columns]
    transform = recipe.settings.transform
    return TRANSFORMS[transform].inverse(values) if transform else values


def reason_text(found: Blame, model: Model) -> pl.Series:
    """Why each row is unusual, in the input's own units: "depth = 41 (expected 12.3)"."""
    import polars as pl

    recipe = model.recipe
    used, position = np.unique(found.columns, return_inverse=True)
    own = [recipe.columns[j] for j in used.tolist()]
    if max(map(len, own)) > NAME_LENGTH // 2:
        own = [model.short_columns[j] for j in used.tolist()]
    names, position = pl.Series(own), position.reshape(found.columns.shape)
    values, expected = (
        in_own_units(a, found.columns, recipe) for a in (found.values, found.expected)
    )
    # Enough digits to show how the two differ.
    with np.errstate(all="ignore"):
        closeness = np.nan_to_num(np.log10(np.abs(values) / np.abs(values - expected)), posinf=0)
    digits = np.clip(np.floor(closeness), 0, 12) + 3
    verb = pl.Series(np.where(found.was_constant, " (was always ", " (expected ").tolist())

    def part(k: int) -> pl.Series:
        name, columns = names.gather(position[:, k]), found.columns[:, k]
        text = name + " = " + _numbers(values[:, k], digits[:, k] + 1) + verb
        text += _numbers(expected[:, k], digits[:, k]) + ")"
        if coding := recipe.coding:
            rows = pl.Series(coding.rows[columns]).cast(pl.String)
            value = pl.Series(np.where(found.values[:, k] > 0, "", "not ").tolist()) + name
            rarity = value + " (a value in " + rows + " of the fitted rows)"
            text = rarity.zip_with(pl.Series(coding.is_indicator[columns]), text)
        return text.set(pl.Series(columns < 0), None)

    parts = list(map(part, range(found.columns.shape[1])))
    return pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series().alias("")
