"""Parquet and Feather."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import polars as pl

from eigenflow.reading.formats.frames import frames_table, vector_lengths
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.raw import RawTable, block_rows, damaged

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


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
    """The values of each named pandas index that counts, of which only the ends are stored."""
    ranges = (index for index in pandas.get("index_columns", []) if isinstance(index, dict))
    return {str(i["name"]): range(i["start"], i["stop"], i["step"]) for i in ranges if i["name"]}


def read_arrow(path: Path, how: Instructions, is_parquet: bool) -> RawTable:
    from eigenflow.reading.formats.arrow_types import open_arrow  # pyarrow is slow to import

    scan, noted = open_arrow(path, is_parquet)
    schema, rows = scan.collect_schema(), scan.select(pl.len()).collect().item()
    lengths, pandas = vector_lengths(scan, how.labels or ()), json.loads(noted or "{}")
    size = max(block_rows(len(schema) + sum(lengths.values())), 2000)
    counted = {n: r for n, r in _range_index(pandas).items() if len(r) == rows and n not in schema}
    partition = {n: value for n, value in _partition(path).items() if n not in schema}

    def frames() -> Iterator[pl.DataFrame]:
        start = 0
        for frame in scan.collect_batches(chunk_size=size, lazy=True):
            own = slice(start, start := start + len(frame))
            added = [pl.Series(name, np.asarray(index[own])) for name, index in counted.items()]
            added += [pl.Series(n, [v] * len(frame), pl.String) for n, v in partition.items()]
            yield frame.hstack(added) if added else frame
        if start != rows:  # after a panic in polars, the batches simply end
            raise damaged(EOFError(f"only {start:,} of its {rows:,} rows could be read"))

    types = dict(schema) | dict.fromkeys(counted, pl.Int64())
    types |= dict.fromkeys(partition, pl.String())
    raw = frames_table(
        list(types), list(types.values()), frames(), rows, list(map(lengths.get, types))
    )
    categorical = {
        c["field_name"] for c in pandas.get("columns", []) if c["pandas_type"] == "categorical"
    }
    raw.codes |= {j for j, name in enumerate(raw.header) if name in categorical}
    raw.index = [name for name in pandas.get("index_columns", []) if name in raw.header]
    raw.labels = list(_partition(path))  # polars writes the keys into the files too
    raw.id = next(iter(counted), None)
    return raw
