"""Why a row is unusual: the columns most to blame, with their values and what was expected."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eigenflow.analysis.model import NAME_LENGTH, Model
from eigenflow.cleaning.results import Recipe
from eigenflow.maths.blocks import Array
from eigenflow.maths.misfits import misfits
from eigenflow.maths.projection import Projection
from eigenflow.maths.sparse import Matrix, dense
from eigenflow.maths.transforms import TRANSFORMS
from eigenflow.tables.coding import Coding

if TYPE_CHECKING:
    import polars as pl

MOST_BLAMED = 3
LEAST_WEIGHT = 0.25  # of a further column, beside the first
RUN_CELLS = 1_000_000
FLAT_COLUMNS, FLAT_SHARE = 10, 0.8  # for a row to be unusual for having one value nearly throughout
RARE_SHARE = 0.05  # of the rows, for a category's value to be reason enough


@dataclass(frozen=True)
class Blame:
    """For each row, up to MOST_BLAMED columns that make it unusual, the worst first."""

    columns: Array  # -1 where no further column is to blame
    values: Array
    expected: Array
    was_constant: Array  # per row: its columns never moved in the fitted rows
    is_along: Array  # per row: it is far out along the components, not off them
    repeats: Array  # per row: how often it has its first value, if that is the reason; else 0
    partners: Array  # for a category's value, the column that makes it stand out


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
    repeats, partners = np.zeros(len(rows), int), np.zeros_like(columns)
    if coding := model.recipe.coding:
        partners = _partners(coding, judge, decomposed, columns, is_along)
    elif rows.shape[1] >= FLAT_COLUMNS and not model.recipe.bases:
        repeats = _repeats(model, rows, values, columns)
    return Blame(columns, values, values - surprise, was_constant, is_along, repeats, partners)


def _repeats(model: Model, rows: Array, values: Array, columns: Array) -> Array:
    """How often each row has its blamed value, if nearly always and far more than usual rows do."""
    scaling, first, width = model.judge.scaling, values[:, :1], rows.shape[1]
    counts = np.sum(rows == first, axis=1)
    is_flat = (counts >= FLAT_SHARE * width) & np.all((values == first) | (columns < 0), axis=1)
    # By Cantelli's inequality, a usual row has at least so many columns with another value.
    away = (first[is_flat] - scaling.mean) ** 2
    usual = np.sum(away / np.maximum(away + scaling.deviation**2, 1e-300), axis=1)
    is_flat[is_flat] = width - counts[is_flat] <= usual / 2
    return np.asarray(counts * is_flat)


def _partners(
    coding: Coding, judge: Projection, decomposed: Array, columns: Array, is_along: Array
) -> Array:
    """For each blamed column, the row's other value that goes most against it, or far with it."""
    loadings = judge.eigenvectors.T * np.sqrt(judge.eigenvalues)
    partners, is_had = np.empty_like(columns), ~coding.is_indicator | (decomposed > 0)
    for k, own in enumerate(columns.T):
        signs = np.sign(decomposed[np.arange(len(own)), own]) * np.where(is_along, 1, -1)
        pulls = loadings[own] @ loadings.T * decomposed * signs[:, None]
        is_other = is_had & (coding.owners != coding.owners[own][:, None])
        partners[:, k] = np.where(is_other, pulls, -np.inf).argmax(axis=1)
    return partners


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


def _about_values(found: Blame, k: int, model: Model) -> pl.Series:
    """Why each row's k-th column stands out, as a category's value: alone, or with another."""
    import polars as pl

    coding = model.recipe.coding
    columns = found.columns[:, k]
    names = pl.Series(model.short_columns)
    assert coding
    is_had, rows = found.values[:, k] > 0, model.projection.scaling.rows
    counts = np.where(is_had, coding.rows[columns], rows - coding.rows[columns]).clip(0)
    value = pl.Series(np.where(is_had, "", "not ").tolist()) + names.gather(columns % len(names))
    rarity = value + " (rare: " + pl.Series(counts).cast(pl.String) + f" of {rows} fitted rows)"
    words = np.where(found.is_along, " (extreme together with ", " (unexpected with ")
    pairing = value + pl.Series(words.tolist()) + names.gather(found.partners[:, k]) + ")"
    return rarity.zip_with(
        pl.Series((counts < RARE_SHARE * rows) | (len(coding.variables) < 2)), pairing
    )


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
            is_value = pl.Series(coding.is_indicator[columns])
            text = _about_values(found, k, model).zip_with(is_value, text)
        return text.set(pl.Series(columns < 0), None)

    parts = list(map(part, range(found.columns.shape[1])))
    reasons = pl.select(pl.concat_str(parts, separator="; ", ignore_nulls=True)).to_series()
    if found.repeats.any():
        counts = pl.Series(found.repeats).cast(pl.String)
        flat = "the value " + _numbers(values[:, 0], digits[:, 0] + 1) + " in " + counts
        flat += f" of the {len(recipe.columns)} columns"
        reasons = flat.zip_with(pl.Series(found.repeats > 0), reasons)
    return reasons.alias("")
