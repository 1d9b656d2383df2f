"""Typed results in a file: dataclasses of plain values, paths and arrays. Nothing is pickled.

The file is a run of .npy arrays. The first is JSON, and describes the rest.
"""

import json
import os
from dataclasses import fields, is_dataclass
from importlib import import_module
from pathlib import Path
from typing import IO, Any

import numpy as np

from eigenflow.maths.blocks import Array

ALIGNMENT = 64
MAPPED_BYTES = 1 << 20  # a larger array is read only where it is used


def _described(value: Any, folder: Path, arrays: list[Array]) -> Any:
    if value is None or isinstance(value, str | int | float):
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
        return [_described(item, folder, arrays) for item in value]
    if isinstance(value, dict):
        return {"dict": {key: _described(item, folder, arrays) for key, item in value.items()}}
    kind = type(value)
    own = {f.name: _described(getattr(value, f.name), folder, arrays) for f in fields(value)}
    return {"class": [kind.__module__, kind.__name__], "fields": own}


def _rebuilt(value: Any, folder: Path, arrays: list[Array]) -> Any:
    match value:
        case list():
            return [_rebuilt(item, folder, arrays) for item in value]
        case {"array": position}:
            return arrays[position]
        case {"objects": items}:
            return np.array(items, object)
        case {"path": path}:
            return folder / path
        case {"dict": items}:
            return {key: _rebuilt(item, folder, arrays) for key, item in items.items()}
        case {"class": [module, name], "fields": own}:
            is_ours = module.startswith("eigenflow.") and "__" not in module
            kind = getattr(import_module(module), name) if is_ours else None
            if not (isinstance(kind, type) and is_dataclass(kind)):
                raise ValueError(f"{module}.{name} is not one of eigenflow's records")
            return kind(**{key: _rebuilt(item, folder, arrays) for key, item in own.items()})
    return value


def save_record(path: Path, record: Any) -> None:
    arrays: list[Array] = []
    description = json.dumps(_described(record, path.parent, arrays)).encode()
    with path.open("wb") as file:
        for array in [np.frombuffer(description, np.uint8), *arrays]:
            np.save(file, array, allow_pickle=False)
            file.write(bytes(-file.tell() % ALIGNMENT))


def _next_array(file: IO[bytes], path: Path) -> Array:
    start = file.tell()
    np.lib.format.read_magic(file)
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
    offset, size = file.tell(), int(np.prod(shape)) * dtype.itemsize
    if size < MAPPED_BYTES or dtype.hasobject:
        file.seek(start)
        array = np.lib.format.read_array(file, allow_pickle=False)
    else:
        array = np.asarray(np.memmap(path, dtype, "c", offset, shape, "F" if is_fortran else "C"))
    file.seek(offset + size + -size % ALIGNMENT)
    return array


def load_record[Record](path: Path, kind: type[Record]) -> Record:
    arrays, end = [], path.stat().st_size
    with path.open("rb") as file:
        while file.tell() < end:
            arrays.append(_next_array(file, path))
    record = _rebuilt(json.loads(arrays[0].tobytes()), path.parent, arrays[1:])
    if not isinstance(record, kind):
        raise ValueError(f"{path} does not hold a {kind.__name__}")
    return record
