"""Arrow's types that polars cannot read, or reads as something else. pyarrow loads such a file."""

import re
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import feather

from eigenflow.base.errors import EigenflowError, listing
from eigenflow.base.names import repeated_names
from eigenflow.reading.raw import damaged

_EXTENSION = b"ARROW:extension:name"
_SIMPLE = re.compile(r"u?int\d+|(half)?float|double|bool|(large_)?string|date32.*|timestamp\[\w+\]")


def _is_unusual(field: Any) -> bool:
    dtype, zone = field.type, getattr(field.type, "tz", None) or ""
    is_extension = isinstance(dtype, pa.BaseExtensionType) or _EXTENSION in (field.metadata or {})
    is_coded = pa.types.is_dictionary(dtype) and "string" not in str(dtype.value_type)
    is_unknown = "list_view" in str(dtype) or pa.types.is_decimal256(dtype)
    return is_extension or is_coded or is_unknown or zone.startswith(("+", "-"))


def _converted(field: Any, column: Any) -> pl.Series:
    if not _is_unusual(field):
        return pl.Series(column)
    if pa.types.is_decimal256(field.type):
        return pl.Series(column.cast(pa.string())).cast(pl.Float64)
    if pa.types.is_dictionary(field.type):
        return pl.Series(column.cast(pa.string())).cast(pl.Categorical)
    if pa.types.is_list_view(field.type) or pa.types.is_large_list_view(field.type):
        return pl.Series(pa.array(column.to_pylist(), pa.list_(field.type.value_type)))
    if offset := re.fullmatch(r"([+-]\d\d):?(\d\d)?", getattr(field.type, "tz", None) or ""):
        column = column.cast(pa.timestamp(field.type.unit, f"{offset[1]}:{offset[2] or '00'}"))
    cells = column.to_pandas()
    text = [None if gap else str(cell) for cell, gap in zip(cells, cells.isna(), strict=True)]
    return pl.Series(text, dtype=pl.Categorical)


def _is_simple(field: Any) -> bool:
    """Whether polars can safely read this Feather column: a simple type, or a list of one."""
    is_list = pa.types.is_list(field.type) or pa.types.is_fixed_size_list(field.type)
    dtype = field.type.value_type if is_list else field.type
    return bool(_SIMPLE.fullmatch(str(dtype))) and not _is_unusual(field)


def _whole_table(path: Path, start: bytes) -> Any:
    if start.startswith(b"PAR"):
        return pq.ParquetFile(path).read()
    if start.startswith((b"ARROW1", b"FEA1")):
        with warnings.catch_warnings(action="ignore"):  # that the first Feather is deprecated
            return feather.read_table(path, memory_map=False)
    return pa.ipc.open_stream(path).read_all()


def open_arrow(path: Path, is_parquet: bool) -> tuple[pl.LazyFrame, bytes | None]:
    """The table, and what pandas noted in the file. It streams wherever polars can read it."""
    scan = pl.scan_parquet if is_parquet else pl.scan_ipc
    streamed = scan(path.resolve(), glob=False, hive_partitioning=False)
    with path.open("rb") as file:
        start = file.read(6)
    try:
        table = None if is_parquet or start == b"ARROW1" else _whole_table(path, start)
        if table is None:
            schema = pq.read_schema(path) if is_parquet else pa.ipc.open_file(path).schema
        else:
            schema = table.schema
        if repeated := repeated_names(schema.names):
            raise EigenflowError(
                f"Column names are repeated: {listing(repeated)}. Give each a name of its own."
            )
        pandas = (schema.metadata or {}).get(b"pandas")
        if any(map(_is_unusual, schema)):
            import_module("pandas.core.arrays.arrow.extension_types")  # periods and intervals
            table = _whole_table(path, start)
        elif table is None and (is_parquet or all(map(_is_simple, schema))):
            return streamed, pandas
        elif table is None:
            table = _whole_table(path, start)
    except pa.ArrowNotImplementedError:  # one of polars' own types, such as Int128
        return streamed, None
    except (pa.ArrowInvalid, OSError, TypeError) as error:
        if getattr(error, "errno", None):
            raise  # the disk is at fault, not the file
        raise damaged(error) from None
    columns = map(_converted, table.schema, table.columns, strict=True)
    return pl.LazyFrame(dict(zip(table.schema.names, columns, strict=True))), pandas
