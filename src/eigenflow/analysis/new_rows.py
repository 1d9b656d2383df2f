"""A further table, read and cleaned as a model's own rows were."""

from pathlib import Path
from typing import Any

from eigenflow.analysis.results import NewRows
from eigenflow.cleaning.new_rows import clean_new_rows, instructions_for
from eigenflow.cleaning.results import Cleaned, Recipe
from eigenflow.reading.files import parse_file
from eigenflow.reading.memory import parse_in_memory
from eigenflow.settings.keys import Read
from eigenflow.tables.stores import Store


def clean_new_file(files: list[Path], read: Read, recipe: Recipe, store: Store) -> Cleaned:
    parsed = parse_file(files, instructions_for(recipe, read), store.within("parsed"))
    return clean_new_rows(parsed, recipe, store)


def clean_new_table(table: Any, recipe: Recipe, only: list[str] | None = None) -> Cleaned:
    """An array must have the fitted columns, in their order."""
    how = instructions_for(recipe, Read(column_names=recipe.columns))
    return clean_new_rows(parse_in_memory(table, how, only), recipe, Store())


def record_of(cleaned: Cleaned) -> NewRows:
    account = cleaned.account
    checksum = account.checksums[0][1] if account.checksums else None
    return NewRows(
        account.rows, account.dropped_rows, account.filled_cells, account.decisions, checksum
    )
