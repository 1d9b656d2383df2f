"""Arrow's types that polars cannot read, or reads as something else. pyarrow converts them."""

from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from eigenflow.reading.raw import damaged

_EXTENSION = b"ARROW:extension:name"


def _is_unusual(field: Any) -> bool:
    dtype, zone = field.type, getattr(field.type, "tz", None) or ""
    is_extension = isinstance(dtype, pa.BaseExtensionType) or _EXTENSION in (field.metadata or {})
    is_coded = pa.types.is_dictionary(dtype) and pa.types.is_primitive(dtype.value_type)
    return is_extension or is_coded or pa.types.is_decimal256(dtype) or zone.startswith(("+", "-"))


def _converted(field: Any, column: Any) -> pl.Series:
    if not _is_unusual(field):
        return pl.Series(column)
    if pa.types.is_decimal256(field.type):
        return pl.Series(column.cast(pa.string())).cast(pl.Float64)
    if pa.types.is_dictionary(field.type):
        return pl.Series(column.cast(pa.string())).cast(pl.Categorical)
    cells = column.to_pandas()
    text = [None if gap else str(cell) for cell, gap in zip(cells, cells.isna(), strict=True)]
    return pl.Series(text, dtype=pl.Categorical)


def inspect_types(path: Path, is_parquet: bool) -> tuple[pl.DataFrame | None, bytes | None]:
    """The whole table if it has such a type, and what pandas noted in the file, if anything."""
    try:
        schema = pq.read_schema(path) if is_parquet else pa.ipc.open_file(path).schema
        pandas = (schema.metadata or {}).get(b"pandas")
        if not any(map(_is_unusual, schema)):
            return None, pandas
        import_module("pandas.core.arrays.arrow.extension_types")  # periods and intervals
        table = pq.ParquetFile(path).read() if is_parquet else pa.ipc.open_file(path).read_all()
    except pa.ArrowNotImplementedError:  # one of polars' own types, such as Int128
        return None, None
    except pa.ArrowInvalid as error:
        raise damaged(error) from None
    columns = map(_converted, table.schema, table.columns)
    return pl.DataFrame(dict(zip(table.schema.names, columns, strict=True))), pandas
