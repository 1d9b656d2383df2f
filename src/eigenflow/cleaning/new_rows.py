"""Cleaning new rows the way that a model's own rows were cleaned."""

from pathlib import Path
from typing import Any

from eigenflow.cleaning.build import Cleaned, Fitted, build_table, open_parts
from eigenflow.cleaning.expressions import Expression
from eigenflow.errors import EigenflowError, listing, suggestion
from eigenflow.model import Model
from eigenflow.reading.parts import Part
from eigenflow.settings import CLEANING_DEFAULTS


def settings_for_new_rows(model: Model) -> dict[str, Any]:
    """`where`, the metadata and the target concern the fit alone: every new row is scored."""
    return CLEANING_DEFAULTS | model.recipe | {"columns": model.columns}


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


def clean_new_rows(part: Part, model: Model, settings: dict[str, Any], folder: Path) -> Cleaned:
    inputs, _ = _needs(model.columns, settings["derive"], set())
    may_be_absent = settings["pivot"] and ("fill" in settings["pivot"] or model.filler)
    parsed, notes = open_parts(
        [part], settings | {"columns": inputs}, folder, inputs if may_be_absent else []
    )
    present = set(parsed.columns)
    inputs, derive = _needs(model.columns, settings["derive"], present)
    if absent := [name for name in inputs if name not in present]:
        spare = sorted(present - set(inputs))
        raise EigenflowError(
            f"{parsed.name} lacks columns that the model needs: {listing(absent, 20)}. "
            + (f"For '{absent[0]}': {suggestion(absent[0], spare)}" if spare else "Add them.")
        )
    settings = settings | {
        "derive": derive,
        "id": settings["id"] if settings["id"] in present else None,
        "labels": [name for name in settings["labels"] if name in parsed.profiles],
    }
    return build_table(parsed, notes, settings, folder, fitted=Fitted(model.bases, model.filler))
