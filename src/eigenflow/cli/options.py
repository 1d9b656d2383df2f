"""A command-line option for each setting that has a simple value."""

import argparse
import csv
import json
import re
from collections.abc import Iterator
from dataclasses import Field, fields
from functools import partial, reduce
from operator import or_
from typing import Any

from eigenflow.base.errors import EigenflowError
from eigenflow.settings.document import parse_config
from eigenflow.settings.kinds import Kind, default_of

_PREFIX = "setting:"


def _simple_settings(section: type, path: str) -> Iterator[tuple[str, Field[Any]]]:
    for setting in fields(section):
        kind: Kind = setting.metadata["kind"]
        if kind.option:
            yield f"{path}{setting.name}", setting
        elif kind.section and not kind.schema["required"]:
            yield from _simple_settings(kind.section, f"{path}{setting.name}.")


def _names(typed: str) -> list[str]:
    """A name with a comma may stand in quotes. Without them, it is put together again later."""
    return [name.strip() for name in next(csv.reader([typed], skipinitialspace=True), [])]


def _mapping(key: str, typed: str) -> Any:
    """A mapping as the config has it, in braces; or pairs such as yes=1,no=0,88=null."""
    if not typed.lstrip().startswith("{"):
        pairs = [pair.partition("=") for pair in re.split(r",(?=[^,=()]+=(?!=))", typed)]
        if not all(sign for _, sign, _ in pairs):
            raise argparse.ArgumentTypeError("write pairs as in a=1,b=2, or a mapping in braces")
        if key != "recode":
            return {name.strip(): value.strip() for name, _, value in pairs}
        typed = f"{{{', '.join(f'{json.dumps(name.strip())}: {v}' for name, _, v in pairs)}}}"
    try:
        return parse_config(f"{key}: {typed}", "This")[key]
    except EigenflowError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _how_typed(key: str, kind: Kind) -> dict[str, Any]:
    if kind.option == "mapping":
        return {"action": "append", "type": partial(_mapping, key), "metavar": kind.placeholder}
    if kind.option == "switch":
        return {"action": argparse.BooleanOptionalAction}
    if kind.option == "list":
        return {"action": "extend", "type": _names, "metavar": kind.placeholder}
    return {"type": kind.parse, "metavar": kind.placeholder, "choices": kind.schema.get("enum")}


def add_options(parser: argparse.ArgumentParser, section: type, path: str = "") -> None:
    analysis = parser.add_argument_group("analysis")
    reading = parser.add_argument_group("reading (each is found from the file unless you set it)")
    for dotted, setting in _simple_settings(section, path):
        meaning, default = setting.metadata["meaning"], default_of(setting)
        if default not in (None, [], {}):
            meaning += f" (default: {str(default).lower()})"
        (reading if dotted.startswith("read.") else analysis).add_argument(
            f"--{setting.name.replace('_', '-')}",
            dest=f"{_PREFIX}{dotted}",
            help=meaning.replace("%", "%%"),
            **_how_typed(setting.name, setting.metadata["kind"]),
        )


def _joined(value: Any) -> Any:
    """A repeated option's mappings as one."""
    is_mappings = isinstance(value, list) and value and isinstance(value[0], dict)
    return reduce(or_, value) if is_mappings else value


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """By key, with a dot after the section of a nested one."""
    return {
        name.removeprefix(_PREFIX): _joined(value)
        for name, value in vars(arguments).items()
        if name.startswith(_PREFIX) and value is not None
    }
