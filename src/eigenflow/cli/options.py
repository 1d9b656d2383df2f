"""A command-line option for each setting that has a simple value."""

import argparse
import csv
from collections.abc import Iterator
from dataclasses import Field, fields
from typing import Any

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


def _how_typed(kind: Kind) -> dict[str, Any]:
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
        if default not in (None, []):
            meaning += f" (default: {str(default).lower()})"
        (reading if dotted.startswith("read.") else analysis).add_argument(
            f"--{setting.name.replace('_', '-')}",
            dest=f"{_PREFIX}{dotted}",
            help=meaning.replace("%", "%%"),
            **_how_typed(setting.metadata["kind"]),
        )


def given_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """By key, with a dot after the section of a nested one."""
    return {
        name.removeprefix(_PREFIX): value
        for name, value in vars(arguments).items()
        if name.startswith(_PREFIX) and value is not None
    }
