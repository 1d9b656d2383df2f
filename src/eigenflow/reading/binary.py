"""Formats whose columns come typed: Parquet, NumPy and IDX."""

import json
from collections.abc import Callable, Iterable
from functools import partial
from math import prod
from pathlib import Path
from typing import Any, cast

import numpy as np
import polars as pl

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import Array, slices
from eigenflow.maths.scaling import LARGE_INTEGER
from eigenflow.reading.raw import Cells, RawTable, Request, block_rows, end_to_end
from eigenflow.reading.streams import open_bytes
from eigenflow.settings.keys import Read

IDX_TYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}


def _as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
        return pl.Series(
            [None if cell is None else str(cell) for cell in column.to_list()], dtype=pl.String
        )
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return column.cast(pl.String)


def _frame_cells(frame: pl.DataFrame, request: Request) -> Cells:
    def is_plain_number(position: int, column: pl.Series) -> bool:
        if position in request.as_text or not column.dtype.is_numeric():
            return False
        if request.known or column.dtype.is_float():
            return True
        # Going by way of text keeps every digit of a large integer.
        low, high = (float(cast(int, end or 0)) for end in (column.min(), column.max()))
        return max(high, -low) <= LARGE_INTEGER

    columns = [column.alias("") for column in frame]
    plain = [is_plain_number(j, column) for j, column in enumerate(columns)]
    numeric, textual = (np.flatnonzero(np.equal(plain, side)).tolist() for side in (True, False))
    chosen = [
        columns[j].cast(pl.Float64) if columns[j].dtype.is_decimal() else columns[j]
        for j in numeric
    ]
    numbers = pl.DataFrame({str(j): c for j, c in enumerate(chosen)}).to_numpy()
    numbers = numbers.reshape(frame.height, len(numeric))
    return Cells(numeric, numbers, textual, end_to_end([_as_text(columns[j]) for j in textual]))


def frames_table(schema: pl.Schema, frames: Iterable[pl.DataFrame], rows: int) -> RawTable:
    return RawTable(
        [name.strip() for name in schema],
        (partial(_frame_cells, frame) for frame in frames),
        rows=rows,
        codes=frozenset(j for j, t in enumerate(schema.dtypes()) if t in (pl.Categorical, pl.Enum)),
        single_precision=frozenset(j for j, t in enumerate(schema.dtypes()) if t == pl.Float32),
    )


def read_parquet(path: Path) -> RawTable:
    scan = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
    schema = scan.collect_schema()
    frames = scan.collect_batches(chunk_size=max(block_rows(len(schema)), 2000), lazy=True)
    raw = frames_table(schema, frames, scan.select(pl.len()).collect().item())
    with path.open("rb") as file:
        from_pandas = json.loads(pl.read_parquet_metadata(file).get("pandas", "{}"))
    raw.index = [name for name in from_pandas.get("index_columns", []) if name in raw.header]
    return raw


def _array_cells(block: Array, request: Request) -> Cells:
    block = block.astype(
        np.uint8 if block.dtype == bool else block.dtype.newbyteorder("="), copy=False
    )
    large = block.dtype.kind in "iu" and block.size and np.abs(block).max() > LARGE_INTEGER
    if request.as_text or large:
        return _frame_cells(pl.DataFrame(block, orient="row"), request)
    return Cells(list(range(block.shape[1])), block, [], end_to_end([]))


def array_table(names: list[str], blocks: Iterable[Array], rows: int, dtype: Any) -> RawTable:
    single = dtype.kind == "f" and dtype.itemsize <= 4
    return RawTable(
        names,
        (partial(_array_cells, block) for block in blocks),
        rows=rows,
        single_precision=frozenset(range(len(names)) if single else ()),
    )


def default_names(read: Read, width: int, prefix: str, first: int) -> list[str]:
    names = read.column_names or [f"{prefix}{first + j}" for j in range(width)]
    if len(names) != width:
        raise EigenflowError(f"`column_names` has {len(names)} names for {width} columns.")
    return list(names)


def read_array(load: Callable[[], Array], read: Read, transpose: bool) -> RawTable:
    def matrix() -> Array:
        array = load()
        array = array.reshape(len(array), prod(array.shape[1:]))
        return array.T if transpose else array

    if load().dtype.names:
        frame = pl.DataFrame(np.array(load()))
        return frames_table(frame.schema, [frame], len(frame))
    (rows, width), dtype = matrix().shape, load().dtype
    if dtype.kind not in "biuf":
        raise EigenflowError(f"The array holds {dtype}, not real numbers.")
    blocks = (matrix()[part] for part in slices(rows, block_rows(width)))
    raw = array_table(default_names(read, width, "V", 1), blocks, rows, dtype)
    raw.is_turned = True
    return raw


def read_npy(path: Path, read: Read, transpose: bool) -> RawTable:
    # Mapped afresh for each block, so that the pages already read are let go.
    load = partial(np.load, path, mmap_mode="r", allow_pickle=False)
    try:
        _ = load().shape[0]
    except (ValueError, IndexError, AttributeError):
        raise EigenflowError(
            "This is not a .npy file of numbers. Write it with numpy.save."
        ) from None
    return read_array(load, read, transpose)


def _idx_array(path: Path) -> Array:
    with open_bytes(path) as stream:
        magic = stream.read(4)
        if len(magic) < 4 or magic[:2] != b"\0\0" or magic[2] not in IDX_TYPES or not magic[3]:
            raise EigenflowError(f"{path.name} does not start as an IDX file does.")
        rows, *picture = np.frombuffer(stream.read(4 * magic[3]), ">u4").tolist()
        limits.check_shape(rows, prod(picture))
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
