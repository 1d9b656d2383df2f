"""Checking a config against the schema that the settings imply."""

from collections import Counter
from dataclasses import replace
from typing import Any

import jsonschema

from eigenflow.base.errors import EigenflowError, suggestion
from eigenflow.base.filenames import shareable
from eigenflow.settings.keys import FILE_SCHEMA, Settings
from eigenflow.settings.kinds import Schema, build, section_of


def schema() -> Schema:
    datasets = {
        "description": "a list of data sets, each starting with `- name:`",
        "type": "array",
        "minItems": 1,
        "items": section_of(Settings, "name", "source").schema,
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "required": ["datasets"],
        "additionalProperties": False,
        "properties": {"datasets": datasets},
        "$defs": {"file": FILE_SCHEMA},
    }


def _place(entry: Any, position: int) -> str:
    name = entry.get("name") if isinstance(entry, dict) else None
    return f"The config's data set {repr(name) if name else position + 1}"


def _explain(error: jsonschema.ValidationError, path: list[Any], place: str) -> str:
    if keys := ": ".join(str(key) for key in path if not isinstance(key, int)):
        place += f", under `{keys}`,"
    rules: Any = error.schema
    if error.validator == "additionalProperties":
        known = rules["properties"]
        unknown = next(str(key) for key in error.instance if key not in known)
        return f"{place} has the unknown key '{unknown}'. {suggestion(unknown, known)}"
    if error.validator in ("required", "dependentRequired"):
        return f"{place} is incomplete: {error.message}."
    if error.validator == "enum":
        word = str(error.instance)
        return f"{place} has '{word}'. {suggestion(word, map(str, rules['enum']))}"
    if "description" in rules:
        return f"{place} has {shareable(error.instance)!r}, but needs {rules['description']}."
    return f"{place} is not valid: {error.message}."


def _without_blanks(entry: Any) -> Any:
    """The entry without keys that have nothing after them, so that these take their defaults."""
    if not isinstance(entry, dict):
        return entry
    return {key: value for key, value in entry.items() if value is not None}


def _conflict(settings: Settings) -> str | None:
    if settings.samples and not settings.transpose:
        return "`samples` names columns that become rows, so it needs `transpose`."
    if settings.normalize in ("clr", "snv") and settings.transform:
        return (
            f"`normalize: {settings.normalize}` centres each row on zero, so its values have no "
            f"{settings.transform}. Leave out `transform`, or use `normalize: total`."
        )
    others = ("normalize", "transform", "categories", "difference", "adjust_for", "top_columns")
    if settings.correspondence and (given := [key for key in others if getattr(settings, key)]):
        return f"`correspondence` takes the counts as they are. Leave out `{given[0]}`."
    prefixes = ("PC", "RC") if settings.rotation else ("PC",)
    if odd := [name for name in settings.orient if not name.upper().startswith(prefixes)]:
        return f"`orient` names {odd[0]}, but needs PC1 and the like, or with a `rotation` RC1."
    if settings.target in settings.adjust_for:
        return "`adjust_for` names the target, of which nothing would be left to predict."
    return None


def check_config(config: dict[str, Any], subject: str | None = None) -> list[Settings]:
    """Check a config, and return each data set's settings.

    `subject` is what messages call a data set.
    """
    if isinstance(config.get("datasets"), list):
        config = config | {"datasets": list(map(_without_blanks, config["datasets"]))}
    errors = list(jsonschema.Draft202012Validator(schema()).iter_errors(config))
    if errors:  # a misspelt key also makes the right one absent; the misspelling is the cause
        first = min(errors, key=lambda error: error.validator != "additionalProperties")
        path, place = list(first.absolute_path), "The config"
        if len(path) > 1:
            place, path = subject or _place(config["datasets"][path[1]], int(path[1])), path[2:]
        raise EigenflowError(_explain(first, path, place))
    datasets = [build(Settings, entry) for entry in config["datasets"]]
    for settings in datasets:
        if conflict := _conflict(settings):
            raise EigenflowError(f"{subject or f'The data set {settings.name!r}'}: {conflict}")
    name, count = Counter(settings.name.casefold() for settings in datasets).most_common(1)[0]
    if count > 1:
        raise EigenflowError(f"The config has {count} data sets named '{name}'. Rename one.")
    # Correspondence analysis has a scale of its own.
    return [replace(own, scale=False) if own.correspondence else own for own in datasets]


def check_section[Section](section: type[Section], entry: dict[str, Any], subject: str) -> Section:
    """One section's settings, checked as a config's are."""
    entry = _without_blanks(entry)
    errors = jsonschema.Draft202012Validator(section_of(section).schema).iter_errors(entry)
    if (error := next(errors, None)) is not None:
        raise EigenflowError(_explain(error, list(error.absolute_path), subject))
    return build(section, entry)
