"""Typed results in a file: dataclasses of plain values, paths and arrays. Nothing is pickled.

The file is a run of .npy arrays. The first is JSON, and describes the rest. It names each dataclass
by a tag. Files that outlive a run give their own tags; for others, a class's import path will do.
"""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np

from eigenflow.maths.blocks import Array

type Builder = Callable[[str, dict[str, Any]], Any]  # makes a record from its tag and its fields
PLAIN = (str, int, float, type(None))  # most of a wide table's record, so they are tried first
ALIGNMENT = 64
MAPPED_BYTES = 1 << 20  # a larger array is read only where it is used


def _described(value: Any, folder: Path, arrays: list[Array], tags: Mapping[type, str]) -> Any:
    def describe(item: Any) -> Any:
        return item if isinstance(item, PLAIN) else _described(item, folder, arrays, tags)

    if isinstance(value, PLAIN):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"objects": value.tolist()}
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": len(arrays) - 1}
    if isinstance(value, Path):
        return {"path": os.path.relpath(value, folder)}
    if isinstance(value, list | tuple):
        return [describe(item) for item in value]
    if isinstance(value, dict):
        return {"dict": {key: describe(item) for key, item in value.items()}}
    kind = type(value)
    tag = tags[kind] if tags else f"{kind.__module__}:{kind.__name__}"
    return {"tag": tag, "fields": {f.name: describe(getattr(value, f.name)) for f in fields(value)}}


def _by_import_path(tag: str, values: dict[str, Any]) -> Any:
    module, name = tag.split(":")
    is_ours = module.startswith("eigenflow.") and "__" not in module
    kind = getattr(import_module(module), name) if is_ours else None
    if not (isinstance(kind, type) and is_dataclass(kind)):
        raise ValueError(f"{tag} is not one of eigenflow's records")
    return kind(**values)


def _rebuilt(value: Any, folder: Path, arrays: list[Array], build: Builder) -> Any:
    def rebuild(item: Any) -> Any:
        return item if isinstance(item, PLAIN) else _rebuilt(item, folder, arrays, build)

    match value:
        case list():
            return [rebuild(item) for item in value]
        case {"array": position}:
            return arrays[position]
        case {"objects": items}:
            return np.array(items, object)
        case {"path": path}:
            return folder / path
        case {"dict": items}:
            return {key: rebuild(item) for key, item in items.items()}
        # Version 0.2.0 wrote a class's module and name, and those names became the tags.
        case {"tag": tag, "fields": own} | {"class": [_, tag], "fields": own}:
            return build(tag, {key: rebuild(item) for key, item in own.items()})
    return value


def save_record(path: Path, record: Any, tags: Mapping[type, str] | None = None) -> None:
    """Write a record to one file: a JSON description, followed by its arrays."""
    arrays: list[Array] = []
    description = json.dumps(_described(record, path.parent, arrays, tags or {})).encode()
    with path.open("wb") as file:
        for array in [np.frombuffer(description, np.uint8), *arrays]:
            np.save(file, array, allow_pickle=False)
            file.write(bytes(-file.tell() % ALIGNMENT))


def _next_array(file: IO[bytes], path: Path, mapped: bool) -> Array:
    start = file.tell()
    np.lib.format.read_magic(file)
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
    offset, size = file.tell(), int(np.prod(shape)) * dtype.itemsize
    if size < MAPPED_BYTES or dtype.hasobject or not mapped:
        file.seek(start)
        array = np.lib.format.read_array(file, allow_pickle=False)
    else:
        array = np.asarray(np.memmap(path, dtype, "c", offset, shape, "F" if is_fortran else "C"))
    file.seek(offset + size + -size % ALIGNMENT)
    return array


def load_record(path: Path, build: Builder = _by_import_path, mapped: bool = True) -> Any:
    """Read a record that `save_record` wrote.

    Unless `mapped`, the file is read at once, and may then change without harm.
    """
    arrays, end = [], path.stat().st_size
    with path.open("rb") as file:
        while file.tell() < end:
            arrays.append(_next_array(file, path, mapped))
    return _rebuilt(json.loads(arrays[0].tobytes()), path.parent, arrays[1:], build)
