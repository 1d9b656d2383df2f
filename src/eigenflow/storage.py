"""The intermediate files that stages hand to each other."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from eigenflow.maths.blocks import Array

Record = TypeVar("Record")
WHOLE_TYPES = (np.uint8, np.int16, np.int32)


def write_json(path: Path, content: Any, indent: int | None = None) -> None:
    path.write_text(json.dumps(content, indent=indent, ensure_ascii=False) + "\n", "utf-8")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def save_arrays(path: Path, record: Any) -> None:
    """A dataclass of arrays and plain values, as an .npz file."""
    with path.open("wb") as file:
        np.savez(file, **{field.name: getattr(record, field.name) for field in fields(record)})


def load_arrays(path: Path, kind: type[Record]) -> Record:
    with np.load(path) as saved:
        return kind(**{name: a.item() if a.ndim == 0 else a for name, a in saved.items()})


@np.errstate(invalid="ignore", over="ignore")
def narrowest(block: Array) -> Array:
    """The same values in the smallest type that holds them exactly."""
    for dtype in (*WHOLE_TYPES, np.float32):
        if np.dtype(dtype).itemsize >= block.itemsize:
            break
        # The first rows rule out most types at no cost.
        if np.array_equal(block[:8].astype(dtype), block[:8], equal_nan=True):
            narrow = block.astype(dtype)
            if np.array_equal(narrow, block, equal_nan=dtype is np.float32):
                return narrow
    return block


def save_numbers(path: Path, block: Array) -> None:
    np.save(path, narrowest(block))


def load_numbers(path: Path) -> Array:
    return np.asarray(np.load(path, mmap_mode="r"))
