"""Reading a config's YAML so that what the user wrote is what counts.

YAML gives a word its type by its spelling: `No` is false, `01` is 1 and `1.10` is 1.1. Here the key
gives the type, so names stay text, and only a setting that takes a number or a switch gets one.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml

from eigenflow.base.errors import EigenflowError
from eigenflow.settings.figures import Plot
from eigenflow.settings.keys import Settings

_WHOLE = re.compile(r"[+-]?(0|[1-9][\d_]*)")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_TAG = "tag:yaml.org,2002:"


def _typed_keys(section: type) -> Iterator[str]:
    for setting in fields(section):
        kind = setting.metadata["kind"]
        if kind.section:
            yield from _typed_keys(kind.section)
        elif not kind.is_text:
            yield setting.name


_TYPED = {*_typed_keys(Settings), *_typed_keys(Plot)}


def _scalar(node: yaml.ScalarNode, key: str) -> Any:
    text = node.value
    if node.style or key not in _TYPED:
        return text
    if key == "names" and node.tag != f"{_TAG}bool":  # a label
        return text
    if _WHOLE.fullmatch(text):
        return int(text.replace("_", ""))
    if key == "sheet":  # 01 and 1.5 are names
        return text
    if _NUMBER.fullmatch(text):
        return float(text)
    return text.lower() in ("true", "yes", "on") if node.tag == f"{_TAG}bool" else text


def _mapping(node: yaml.MappingNode, key: str) -> dict[str, Any]:
    own: dict[str, Any] = {}
    inherited: dict[str, Any] = {}
    holds_names = key in ("recode", "derive", "colors", "orient")
    for name, value in node.value:
        if name.tag == f"{_TAG}merge":
            for parent in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                inherited = _mapping(parent, key) | inherited
        elif name.value in own:
            problem = f"the key '{name.value}' is there twice; keep one"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=name.start_mark)
        elif value.tag == f"{_TAG}null":
            own[name.value] = None
        else:
            own[name.value] = _value(value, key if holds_names else name.value)
    return inherited | own


def _value(node: yaml.Node | None, key: str) -> Any:
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, key)
    if isinstance(node, yaml.SequenceNode):
        return [_value(item, "ids" if key == "names" else key) for item in node.value]
    return _scalar(node, key) if isinstance(node, yaml.ScalarNode) else None


def parse_config(text: str | bytes, name: object) -> dict[str, Any]:
    try:
        config = _value(yaml.compose(text, yaml.SafeLoader), "")
    except (yaml.YAMLError, TypeError, ValueError, RecursionError) as error:
        # Not the error's own text, which quotes the line, and so perhaps a password.
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", "")
        place = f" at line {mark.line + 1}, column {mark.column + 1} ({problem})" if mark else ""
        raise EigenflowError(
            f"{name} is not valid YAML{place}. Check its indentation and quotes."
        ) from None
    if not isinstance(config, dict):
        raise EigenflowError(f"{name} must start with `datasets:`.")
    return config


def load_config(path: Path) -> dict[str, Any]:
    try:
        return parse_config(path.read_bytes(), path)
    except FileNotFoundError:
        raise EigenflowError(f"There is no file {path}. Check the path.") from None


def as_written(config: dict[str, Any], files: Iterable[Any]) -> dict[str, Any]:
    """Snakemake's `config`, with its data sets read again from whichever of its files has them.

    In a workflow that uses eigenflow as a module, they may stand one level down.
    """
    for path in map(Path, files):
        if path.suffix.lower() == ".json" or not path.is_file():
            continue
        loaded = yaml.safe_load(path.read_bytes()) or {}
        for key, section in [(None, loaded), *loaded.items()]:
            if isinstance(section, dict) and section.get("datasets", []) == config.get("datasets"):
                written = load_config(path)
                return config | {"datasets": written.get(str(key), written)["datasets"]}
    return config
