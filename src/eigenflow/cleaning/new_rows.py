"""Cleaning new rows the way that a model's own rows were cleaned."""

from dataclasses import replace

from eigenflow.base.errors import EigenflowError, listing, suggestion
from eigenflow.cleaning.build import build_table, join_files, preparation
from eigenflow.cleaning.expressions import Expression
from eigenflow.cleaning.results import Cleaned, Recipe
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.settings.keys import Read
from eigenflow.tables.stores import Store


def instructions_for(recipe: Recipe, read: Read) -> Instructions:
    """How to parse a new file as the fitted one was parsed.

    `read` has what is known of the new file itself.
    """
    read = recipe.settings.read.overridden(read)
    how = Instructions.of(recipe.settings, read)
    return replace(
        how,
        is_new=True,
        known=[*how.known, *recipe.inputs, *input_columns(recipe)],
        comma_usual=recipe.comma_usual,
    )


def _needs(
    columns: list[str], derive: dict[str, str], present: set[str]
) -> tuple[list[str], dict[str, str]]:
    """The input columns, and the derivations, that it takes to get `columns`."""
    needed, used = dict.fromkeys(columns), {}
    for name, text in reversed(derive.items()):
        if name in needed and name not in present:
            del needed[name]
            needed |= dict.fromkeys(Expression(text, "derive").columns)
            used[name] = text
    return list(needed), dict(reversed(used.items()))


def input_columns(recipe: Recipe) -> list[str]:
    """The columns that new rows must have, including those that others are derived from."""
    return _needs(recipe.inputs, recipe.settings.derive, set())[0]


def clean_new_rows(file: ParsedFile, recipe: Recipe, store: Store) -> Cleaned:
    settings, inputs = recipe.settings, input_columns(recipe)
    may_be_absent = settings.pivot and (settings.pivot.fill is not None or recipe.filler)
    expected = inputs if may_be_absent else []
    parsed = join_files([file], replace(settings, columns=inputs), store, expected)
    present = set(parsed.columns)
    inputs, derive = _needs([*recipe.inputs, *settings.adjust_for], settings.derive, present)
    if absent := [name for name in inputs if name not in present]:
        spare = sorted(present - set(inputs))
        raise EigenflowError(
            f"{parsed.name} lacks columns that the model needs: {listing(absent, 20)}. "
            + (f"For '{absent[0]}': {suggestion(absent[0], spare)}" if spare else "Add them.")
        )
    settings = replace(
        settings,
        columns=recipe.inputs,
        derive=derive,
        id=settings.id if settings.id in present else None,
        labels=[name for name in settings.labels if name in parsed.profiles],
    )
    return build_table(preparation(parsed, settings, None, recipe), store, recipe)
