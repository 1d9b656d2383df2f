"""Arrays: NumPy and IDX."""

from collections.abc import Callable, Iterable
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import Array, slices
from eigenflow.maths.scaling import LARGE_INTEGER
from eigenflow.reading.formats.frames import frame_cells, frames_table
from eigenflow.reading.formats.streams import open_bytes
from eigenflow.reading.raw import Cells, RawTable, Request, block_rows, end_to_end
from eigenflow.settings.keys import Read

IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def _array_cells(block: Array, request: Request) -> Cells:
    wider = {"bool": np.uint8, "float16": np.float32}
    block = block.astype(wider.get(block.dtype.name, block.dtype.newbyteorder("=")), copy=False)
    large = block.dtype.kind in "iu" and block.size and np.abs(block).max() > LARGE_INTEGER
    if request.as_text or large:
        return frame_cells(pl.DataFrame(block, orient="row"), request)
    return Cells(list(range(block.shape[1])), block, [], end_to_end([]))


def array_table(names: list[str], blocks: Iterable[Array], rows: int, dtype: Any) -> RawTable:
    single = dtype.kind == "f" and dtype.itemsize <= 4
    return RawTable(
        names,
        (partial(_array_cells, block) for block in blocks),
        rows=rows,
        precisions=dict.fromkeys(range(len(names)), float(np.finfo(dtype).eps)) if single else {},
    )


def default_names(read: Read, width: int, prefix: str, first: int) -> list[str]:
    names = read.column_names or [f"{prefix}{first + j}" for j in range(width)]
    if len(names) != width:
        raise EigenflowError(f"`column_names` has {len(names)} names for {width} columns.")
    return list(names)


def read_array(
    load: Callable[[], Array], read: Read, transpose: bool, copy: bool = False
) -> RawTable:
    def matrix() -> Array:
        array = load()
        array = array.reshape(len(array), prod(array.shape[1:]))
        return array.T if transpose else array

    if load().dtype.names:
        frame = pl.DataFrame(np.array(load()))
        return frames_table(frame.columns, frame.dtypes, [frame], len(frame))
    (rows, width), dtype = matrix().shape, load().dtype
    if dtype.kind not in "biuf":
        raise EigenflowError(f"The array holds {dtype}, not real numbers.")
    blocks = (
        np.array(matrix()[part], copy=copy or None) for part in slices(rows, block_rows(width))
    )
    raw = array_table(default_names(read, width, "V", 1), blocks, rows, dtype)
    raw.is_turned = True
    return raw


def read_npy(path: Path, read: Read, transpose: bool) -> RawTable:
    # Mapped afresh for each block, so that the pages already read are let go.
    load = partial(np.load, path, mmap_mode="r", allow_pickle=False)
    try:
        _ = load().shape[0]
    except ValueError, IndexError, AttributeError:
        raise EigenflowError(
            "This is not a .npy file of numbers. Write it with numpy.save."
        ) from None
    return read_array(load, read, transpose, copy=True)  # a mapping would follow a rewritten file


def _idx_array(path: Path) -> Array:
    with open_bytes(path) as stream:
        magic = stream.read(4)
        if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in IDX_TYPES or not magic[3]:
            raise EigenflowError(f"{path.name} does not start as an IDX file does.")
        rows, *picture = np.frombuffer(stream.read(4 * magic[3]), ">u4").tolist()
        limits.check_width(prod(picture))
        limits.check_cells(rows, prod(picture), "An IDX file")
        data, dtype = stream.read(), np.dtype(IDX_TYPES[magic[2]])
    if len(data) != rows * prod(picture) * dtype.itemsize:
        raise EigenflowError(f"{path.name} is not the size that its header states. Get it again.")
    return np.frombuffer(data, dtype).reshape(rows, prod(picture))


def read_idx(path: Path, read: Read, label_file: Path | None = None) -> RawTable:
    images = _idx_array(path)
    parts = slices(len(images), block_rows(images.shape[1] // 2))
    names = default_names(read, images.shape[1], "pixel", 0)
    if label_file is None:
        return array_table(names, (images[part] for part in parts), len(images), images.dtype)
    labels = _idx_array(label_file)
    if labels.shape != (len(images), 1):
        raise EigenflowError(
            f"{label_file.name} has {labels.size:,} labels for {len(images):,} rows."
        )
    raw = array_table([*names, "label"], [], len(images), images.dtype)

    def cells(part: slice, request: Request) -> Cells:
        block = _array_cells(images[part], Request(request.as_text - {len(names)}, request.known))
        text = end_to_end([block.text, pl.Series(labels[part, 0].tolist()).cast(pl.String)])
        return Cells(block.numeric, block.numbers, [*block.textual, len(names)], text)

    raw.labels = ["label"]
    raw.blocks = (partial(cells, part) for part in parts)
    return raw
