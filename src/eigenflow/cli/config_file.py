"""Writing a table's options into its config without losing what the user has edited there."""

import copy
import glob
import io
import json
import os
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from eigenflow.base.errors import EigenflowError
from eigenflow.base.filenames import stem_of
from eigenflow.folder.locks import STATE
from eigenflow.folder.writing import replacing
from eigenflow.settings.checking import check_config
from eigenflow.settings.document import load_config, parse_config
from eigenflow.settings.keys import Settings
from eigenflow.settings.kinds import plain

LAST_OPTIONS = STATE.parent / "eigenflow-options.json"  # beside each config that `run` wrote
TEMPLATE = """\
# Edit freely: `eigenflow run` keeps your changes.
# Keys to add under a name, for instance:
#   target: outcome     labels: [site]     exclude: [notes]     missing: iterative
#   components: 0.9     scale: false       where: age >= 18     recode: {y: 1, n: 0}
datasets:
"""


def _quoted(value: Any) -> Any:
    """So that it is text to any reader of YAML, for some of which a bare `no` is a boolean."""
    if isinstance(value, list):
        return [_quoted(item) for item in value]
    is_plain = not isinstance(value, str) or yaml.safe_dump(value).startswith(f"{value}\n")
    return value if is_plain else DoubleQuotedScalarString(value)


def _replace(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, "utf-8")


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


def _remembered(path: Path) -> dict[str, Any]:
    memory = path.parent / LAST_OPTIONS
    return json.loads(memory.read_text("utf-8")) if memory.exists() and path.exists() else {}


def _datasets(path: Path) -> list[Settings]:
    try:
        return check_config(load_config(path)) if path.exists() else []
    except EigenflowError as error:
        raise EigenflowError(
            f"{path} is left as it is. Correct it, or use another --out. {error}"
        ) from None


def _files(folder: Path, source: Any) -> set[str]:
    """The real paths that a `source` names, whether or not they are still there."""
    if isinstance(source, list):
        return {file for entry in source for file in _files(folder, entry)}
    pattern = os.path.expanduser(source.get("path", "") if isinstance(source, dict) else source)
    matches = [pattern, *glob.glob(pattern, root_dir=folder, recursive=True)]
    return {os.path.realpath(folder / match) for match in matches}


def choose_name(path: Path, name: str, source: Any, is_given: bool) -> tuple[str, list[str]]:
    """The data set that these files belong to, and what to tell the user.

    Other files are another analysis, which must neither replace the first nor take its settings.
    """
    files, remembered = _files(path.parent, source), _remembered(path)
    taken = {settings.name.casefold(): settings for settings in _datasets(path)}
    folder = stem_of(Path(min(files)).parent.name + ".")
    others = [f"{name}-{folder}", *(f"{name}-{number}" for number in range(2, len(taken) + 2))]
    for choice in [name, *others]:
        if not (settings := taken.get(choice.casefold())):
            note = f"'{name}' is the analysis of another file, so this one is called '{choice}'."
            return choice, [] if choice == name else [note]
        earlier = remembered.get(settings.name, {}).get("source", [])
        if files & _files(path.parent, [plain(settings.source), earlier]):
            return settings.name, []
        if is_given:
            break
    raise EigenflowError(
        f"In {path}, '{name}' is the analysis of another file. Choose another --name, or, to put "
        "this file in its place with the same settings, change its `source` there."
    )


def update_config(
    path: Path, name: str, options: dict[str, Any], defaults: dict[str, Any] | None = None
) -> list[str]:
    """`options` has dotted keys for nested settings. Returns what the user should be told.

    The user did not type the `defaults`, so they go only where the config says nothing.
    """
    editor, memory = YAML(), path.parent / LAST_OPTIONS
    editor.preserve_quotes, editor.width = True, 4096
    editor.indent(mapping=2, sequence=4, offset=2)
    remembered = _remembered(path)
    if _datasets(path):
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
    earlier = {
        k: value for k, value in earlier.items() if k in options or k not in (defaults or {})
    }
    notes = _apply(entry, options, earlier)
    for key, value in (defaults or {}).items():
        entry.setdefault(key, value)
    if document != before:
        editor.dump(document, text := io.StringIO())
        check_config(parse_config(text.getvalue(), path))
        _replace(path, text.getvalue())
    _replace(memory, json.dumps(remembered | {name: earlier | options}))
    return notes
