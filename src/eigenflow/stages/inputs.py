"""Opening a job's inputs. The rules name them as `Analysis` names its steps."""

from collections.abc import Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NoReturn

from eigenflow.cleaning.results import Cleaned
from eigenflow.settings.keys import Read, Settings
from eigenflow.settings.kinds import build
from eigenflow.stages.job import Order
from eigenflow.tables.records import load_record

RECORD = "record.bin"  # of an output that is a folder


class _Undeclared:
    """A job that used a setting which its rule does not list would not rerun when that changes."""

    def _refuse(self, *_: object) -> NoReturn:
        raise RuntimeError("the job uses a setting that its rule does not list")

    __bool__ = __iter__ = __eq__ = __contains__ = __getattr__ = __str__ = __float__ = _refuse


def settings_of(order: Order) -> Settings:
    given = order.params["settings"]
    others: dict[str, Any] = {
        f.name: _Undeclared() for f in fields(Settings) if f.name not in given
    }
    return replace(build(Settings, given), **others)


def load_path[Record](path: Path, kind: type[Record]) -> Record:
    return load_record(path / RECORD if path.is_dir() else path, kind)


def load[Record](order: Order, key: str, kind: type[Record]) -> Record:
    return load_path(order.path(key), kind)


def cleaned_of(order: Order) -> Cleaned:
    return load(order, "cleaned", Cleaned)


def sources_of(order: Order) -> Iterator[tuple[list[Path], Read]]:
    """Each source's files. Among the inputs, its local ones come before its folder of downloads."""
    inputs = iter(order.paths("sources"))
    for source in order.params["sources"]:
        local = [next(inputs) for name in source["downloads"] if name is None]
        folder = next(inputs) if any(source["downloads"]) else Path()
        files = [folder / name if name else local.pop(0) for name in source["downloads"]]
        yield files, build(Read, source["read"])
