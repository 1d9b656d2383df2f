"""Writing a table's options into its config without losing what the user has edited there."""

import copy
import io
import json
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from eigenflow.errors import EigenflowError
from eigenflow.planning.config import check_config
from eigenflow.session import STATE

LAST_OPTIONS = STATE / "eigenflow-options.json"  # beside each config that `run` wrote
TEMPLATE = """\
# Edit freely: `eigenflow run` keeps your changes, and redoes only what they affect.
# Keys to add under a name, for instance:
#   target: outcome     labels: [site]     exclude: [notes]     missing: iterative
#   components: 0.9     scale: false       where: age >= 18     recode: {y: 1, n: 0}
datasets:
"""


def load_config(path: Path) -> dict[str, Any]:
    try:
        config = yaml.safe_load(path.read_bytes())
    except FileNotFoundError:
        raise EigenflowError(f"There is no file {path}. Check the path.") from None
    except yaml.YAMLError as error:
        raise EigenflowError(
            f"{path} is not valid YAML. Check its indentation and quotes.\n{error}"
        ) from None
    if not isinstance(config, dict):
        raise EigenflowError(f"{path} must start with `datasets:`.")
    return config


def _quoted(value: Any) -> Any:
    """The editor writes YAML 1.2 and Snakemake reads 1.1, where a bare `no` is a boolean."""
    if isinstance(value, list):
        return [_quoted(item) for item in value]
    is_plain = not isinstance(value, str) or yaml.safe_dump(value).startswith(f"{value}\n")
    return value if is_plain else DoubleQuotedScalarString(value)


def _replace(path: Path, text: str) -> None:
    partial = path.with_name(f".partial.{path.name}")
    partial.write_text(text, "utf-8")
    partial.replace(path.resolve())


def _apply(entry: Any, options: dict[str, Any], earlier: dict[str, Any]) -> list[str]:
    """An option counts if it is new or has changed. Repeating it does not undo an edit."""
    notes = []
    for key, value in options.items():
        *parents, last = key.split(".")
        holder = entry
        for parent in parents:
            holder = holder.setdefault(parent, {})
        current = json.loads(json.dumps(holder.get(last), default=str))
        if current == value:
            continue
        if earlier.get(key) == value:
            notes.append(f"Keeping your edit of `{last}` in the config.")
            continue
        holder[last] = _quoted(value)
        if current not in (None, earlier.get(key)) and not parents:
            holder.yaml_add_eol_comment(f"was {json.dumps(current, ensure_ascii=False)}", last)
            notes.append(f"The option replaces your `{last}: {current}`, which stays as a comment.")
    if kept := [key for key in earlier if key not in options and key.split(".")[0] in entry]:
        notes.append(f"Still set in the config, from an earlier run: {', '.join(kept)}.")
    return notes


def update_config(path: Path, name: str, options: dict[str, Any]) -> list[str]:
    """`options` has dotted keys for nested settings. Returns what the user should be told."""
    editor, memory = YAML(), path.parent / LAST_OPTIONS
    editor.preserve_quotes, editor.width = True, 4096
    editor.indent(mapping=2, sequence=4, offset=2)
    remembered = json.loads(memory.read_text("utf-8")) if memory.exists() and path.exists() else {}
    if path.exists():
        try:
            check_config(load_config(path))
        except EigenflowError as error:
            raise EigenflowError(
                f"{path} is left as it is. Correct it, or use another --out. {error}"
            ) from None
        document = editor.load(path)
    else:
        document = editor.load(f"{TEMPLATE}  - name: x\n")
        document["datasets"][0]["name"] = _quoted(name)
    before = copy.deepcopy(document) if path.exists() else None
    entry = next((e for e in document["datasets"] if str(e["name"]) == name), None)
    if entry is None:
        document["datasets"].append(entry := editor.load("name: x"))
        entry["name"] = _quoted(name)
    earlier = remembered.get(name, {}) if len(entry) > 1 else {}
    if "scores_csv" in entry:  # not an option that the user typed, so it never overrules them
        options = options | {"scores_csv": entry["scores_csv"]}
    notes = _apply(entry, options, earlier)
    if document != before:
        editor.dump(document, text := io.StringIO())
        check_config(yaml.safe_load(text.getvalue()))
        _replace(path, text.getvalue())
    _replace(memory, json.dumps(remembered | {name: earlier | options}))
    return notes
