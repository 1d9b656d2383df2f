"""The intermediate files that stages hand to each other."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from eigenflow.maths.blocks import CACHE_CELLS, Array, cached_rows, slices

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


@np.errstate(all="ignore")
def _fixed_point(block: Array) -> tuple[Array, Array] | None:
    """int32 values and a power of ten per column whose quotient is exactly `block`, if any are.

    That holds for most measurements written with up to eight digits, and halves their size.
    """
    if block.dtype != np.float64 or block.size < CACHE_CELLS:
        return None
    largest = np.abs(block[:: max(len(block) // 64, 1)]).max(axis=0)
    powers = 10.0 ** np.floor(np.log10(2**31 / 8 / np.where(largest > 0, largest, 1))).clip(0, 22)
    whole = np.empty(block.shape, np.int32, order="F")
    for columns in slices(block.shape[1], cached_rows(2 * len(block), 1)):
        scaled = block[:, columns] * powers[columns]
        np.rint(scaled, out=whole[:, columns], casting="unsafe")
        if (np.divide(whole[:, columns], powers[columns], out=scaled) != block[:, columns]).any():
            return None
    return whole, powers


def save_numbers(path: Path, block: Array) -> None:
    """An .npy file, followed by the columns' powers of ten if it is in fixed point."""
    block = narrowest(block)
    values, powers = _fixed_point(block) or (block, np.empty(0))
    with path.open("wb") as file:
        np.save(file, values)
        file.write(powers.tobytes())


def load_numbers(path: Path, rows: Any = slice(None), columns: Any = slice(None)) -> Array:
    mapped = np.load(path, mmap_mode="r")
    powers = np.fromfile(path, offset=mapped.offset + mapped.nbytes)
    values = np.asarray(mapped)[rows][:, columns]
    return values / powers[columns] if len(powers) else values
