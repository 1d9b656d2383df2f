"""Rows in memory, cleaned as a saved model's own rows were."""

from dataclasses import replace
from typing import Any

import numpy as np

from eigenflow.analysis.new_rows import clean_new_table
from eigenflow.cleaning.new_rows import input_columns
from eigenflow.cleaning.results import Recipe
from eigenflow.estimators.inputs import is_frame
from eigenflow.maths.blocks import Array


def prepared_rows(recipe: Recipe, table: Any) -> Array:
    """The table's numbers, cleaned by a saved model's recipe.

    One row out for each row in: the table is already wide, and no row is dropped.
    """
    if recipe.settings.difference:
        raise ValueError(
            "The model is of changes, which a first row has not. Use `project` for it."
        )
    if not is_frame(table) and np.shape(table)[1:] not in [(len(recipe.inputs),), (recipe.width,)]:
        raise ValueError(
            f"X has the shape {np.shape(table)}, but the model has {len(recipe.inputs)} columns."
        )
    missing = "error" if recipe.settings.missing == "drop_rows" else recipe.settings.missing
    settings = replace(
        recipe.settings, pivot=None, transpose=False, id=None, labels=[], missing=missing
    )
    used = [*recipe.settings.adjust_for, *recipe.inputs, *input_columns(recipe)]
    return clean_new_table(table, replace(recipe, settings=settings), used).table.stacked()
