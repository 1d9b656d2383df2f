"""Parquet and Feather."""

import json
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from eigenflow.reading.formats.frames import frames_table, vector_lengths
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.raw import RawTable, block_rows, damaged

_EXTENSION = b"ARROW:extension:name"
HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


def _is_unusual(dtype: Any) -> bool:
    """Polars cannot read these types."""
    zone = getattr(dtype, "tz", None) or ""
    is_extension = isinstance(dtype, pa.BaseExtensionType)
    return is_extension or pa.types.is_decimal256(dtype) or zone.startswith(("+", "-"))


def _usual(column: Any) -> pl.Series:
    if pa.types.is_decimal256(column.type):
        return pl.Series(column.cast(pa.string())).cast(pl.Float64)
    if not _is_unusual(column.type):
        return pl.Series(column)
    cells = column.to_pandas()
    text = [None if gap else str(cell) for cell, gap in zip(cells, cells.isna(), strict=True)]
    return pl.Series(text, dtype=pl.String)


def _frame(batch: Any) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(batch.schema.names, map(_usual, batch.columns), strict=True)))


def _partition(path: Path) -> dict[str, str | None]:
    """What the folders above a file say of its rows, as in year=2026/part-0.parquet."""
    values: dict[str, str | None] = {}
    for folder in path.parents:
        name, sign, value = map(unquote, folder.name.partition("="))
        if not (name and sign):
            break
        values = {name: None if value == HIVE_NULL else value} | values
    return values


def _range_index(pandas: dict[str, Any]) -> dict[str, range]:
    """Of an index that counts, pandas stores only the ends."""
    ranges = (index for index in pandas.get("index_columns", []) if isinstance(index, dict))
    return {str(i["name"]): range(i["start"], i["stop"], i["step"]) for i in ranges if i["name"]}


def _open(path: Path, is_parquet: bool) -> tuple[Any, Any]:
    """The file and its schema."""
    try:
        file = pq.ParquetFile(path) if is_parquet else pa.ipc.open_file(pa.memory_map(str(path)))
    except pa.ArrowInvalid as error:
        raise damaged(error) from None
    return file, file.schema_arrow if is_parquet else file.schema


def read_arrow(path: Path, how: Instructions, is_parquet: bool) -> RawTable:
    file, schema = _open(path, is_parquet)
    odd = [f.name for f in schema if _is_unusual(f.type) or _EXTENSION in (f.metadata or {})]
    if odd:
        import_module("pandas.core.arrays.arrow.extension_types")  # periods and intervals
        file, schema = _open(path, is_parquet)
    if is_parquet and not odd:
        scan = pl.scan_parquet(path.resolve(), glob=False, hive_partitioning=False)
        rows = file.metadata.num_rows
    else:
        whole = _frame(file.read() if is_parquet else file.read_all())
        scan, rows = whole.lazy(), len(whole)
    lengths = vector_lengths(scan, how.labels or ())
    size = max(block_rows(len(schema) + sum(lengths.values())), 2000)
    pandas = json.loads((schema.metadata or {}).get(b"pandas", "{}"))
    counted = {
        n: r for n, r in _range_index(pandas).items() if len(r) == rows and n not in schema.names
    }
    partition = {n: value for n, value in _partition(path).items() if n not in schema.names}

    def frames() -> Iterator[pl.DataFrame]:
        start = 0
        for frame in scan.collect_batches(chunk_size=size, lazy=True):
            own = slice(start, start := start + len(frame))
            added = [pl.Series(name, np.asarray(index[own])) for name, index in counted.items()]
            added += [pl.Series(n, [v] * len(frame), pl.String) for n, v in partition.items()]
            yield frame.hstack(added) if added else frame

    types = dict(scan.collect_schema()) | dict.fromkeys(counted, pl.Int64())
    types |= dict.fromkeys(partition, pl.String())
    raw = frames_table(
        list(types), list(types.values()), frames(), rows, list(map(lengths.get, types))
    )
    categorical = {f.name for f in schema if pa.types.is_dictionary(f.type)}
    categorical |= {
        c["field_name"] for c in pandas.get("columns", []) if c["pandas_type"] == "categorical"
    }
    categorical |= {name for name in odd if types[name] == pl.String}
    raw.codes |= {j for j, name in enumerate(raw.header) if name in categorical}
    raw.index = [name for name in pandas.get("index_columns", []) if name in raw.header]
    raw.labels = list(partition)
    raw.id = next(iter(counted), None)
    return raw
