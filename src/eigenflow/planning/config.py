"""Checking a config against the schema, and filling in its defaults."""

from collections import Counter
from typing import Any

import jsonschema
import yaml

from eigenflow.errors import EigenflowError, suggestion
from eigenflow.planning.locations import WORKFLOW
from eigenflow.settings import CLEANING_DEFAULTS

DEFAULTS: dict[str, Any] = CLEANING_DEFAULTS | {
    "optional": False,
    "read": {},
    "metadata": None,
    "scale": True,
    "components": "auto",
    "whiten": False,
    "project": [],
    "image": None,
    "outlier_level": 0.01,
    "near_r2": 0.95,
    "selection": {"significance": 0.01, "min_share": 0.0001},
    "figures": {"color_by": None, "colors": {}, "pairs": []},
    "scores_csv": False,
}
# YAML turns all of these words into booleans, so a boolean key stands for each of them.
BOOLEAN_WORDS = {True: ("yes", "true", "on"), False: ("no", "false", "off")}


def schema() -> dict[str, Any]:
    text = (WORKFLOW / "schemas" / "config.schema.yaml").read_text("utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _explain(error: jsonschema.ValidationError, config: dict[str, Any]) -> str:
    path, place = list(error.absolute_path), "The config"
    if len(path) > 1:
        entry = config["datasets"][path[1]]
        name = entry.get("name") if isinstance(entry, dict) else None
        place = f"The config's data set {repr(name) if name else int(path[1]) + 1}"
        path = path[2:]
    keys = ": ".join(str(key) for key in path if not isinstance(key, int))
    place += f", under `{keys}`," if keys else ""
    rules: Any = error.schema
    if error.validator == "additionalProperties":
        unknown = next(str(key) for key in error.instance if key not in rules["properties"])
        return (
            f"{place} has the unknown key '{unknown}'. {suggestion(unknown, rules['properties'])}"
        )
    if error.validator in ("required", "dependentRequired"):
        return f"{place} is incomplete: {error.message}."
    if error.validator == "enum":
        return (
            f"{place} has '{error.instance}'. "
            f"{suggestion(str(error.instance), map(str, rules['enum']))}"
        )
    if "description" in rules:
        return f"{place} has {error.instance!r}, but needs {rules['description']}."
    return f"{place} is not valid: {error.message}."


def _word_keys(mapping: dict[Any, Any]) -> dict[str, Any]:
    return {
        word: value
        for key, value in mapping.items()
        for word in (BOOLEAN_WORDS[key] if isinstance(key, bool) else [str(key)])
    }


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _names(value: Any) -> Any:
    """Column names as text, where YAML read them as numbers."""
    if isinstance(value, list):
        return [_names(item) for item in value]
    return None if value is None else str(value)


def _complete(entry: dict[str, Any]) -> dict[str, Any]:
    settings = DEFAULTS | entry | {"entry": entry}  # as it was written, for the report
    for key in ("selection", "figures"):
        settings[key] = DEFAULTS[key] | settings[key]
    figures = settings["figures"]
    for mapping, key in [
        (settings, "labels"),
        (settings, "exclude"),
        (settings, "columns"),
        (figures, "color_by"),
    ]:
        if mapping[key] is not None:
            mapping[key] = _names(_as_list(mapping[key]))
    for key in ("source", "project"):
        settings[key] = _as_list(settings[key])
    for key in ("name", "id", "target"):
        settings[key] = _names(settings[key])
    if pivot := settings["pivot"]:
        settings["pivot"] = dict(pivot) | {
            key: str(pivot[key]) for key in ("index", "columns", "values")
        }
    settings["recode"] = _word_keys(settings["recode"])
    settings["derive"] = {str(name): text for name, text in settings["derive"].items()}
    figures["colors"], figures["pairs"] = _word_keys(figures["colors"]), _names(figures["pairs"])
    return settings


def check_config(config: dict[str, Any]) -> list[dict[str, Any]]:
    """Each data set's settings, complete with defaults."""
    if isinstance(config.get("datasets"), list):  # a key with nothing after it takes its default
        entries = [
            {key: value for key, value in entry.items() if value is not None}
            if isinstance(entry, dict)
            else entry
            for entry in config["datasets"]
        ]
        config = config | {"datasets": entries}
    errors = list(jsonschema.Draft202012Validator(schema()).iter_errors(config))
    if errors:  # a misspelt key also makes the right one absent; the misspelling is the cause
        first = min(errors, key=lambda error: error.validator != "additionalProperties")
        raise EigenflowError(_explain(first, config))
    datasets = [_complete(entry) for entry in config["datasets"]]
    name, count = Counter(settings["name"].casefold() for settings in datasets).most_common(1)[0]
    if count > 1:
        raise EigenflowError(f"The config has {count} data sets named '{name}'. Rename one.")
    return datasets
