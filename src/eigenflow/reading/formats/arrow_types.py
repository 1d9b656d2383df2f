"""Arrow's types that polars cannot read, or reads as something else. pyarrow loads such a file."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from eigenflow.base.errors import EigenflowError, listing
from eigenflow.base.names import repeated_names
from eigenflow.reading.raw import damaged

_EXTENSION = b"ARROW:extension:name"
_SIMPLE = re.compile(r"u?int\d+|(half)?float|double|bool|(large_)?string|date32.*|timestamp\[\w+\]")


def _is_unusual(field: Any) -> bool:
    dtype, zone = field.type, getattr(field.type, "tz", None) or ""
    is_extension = isinstance(dtype, pa.BaseExtensionType) or _EXTENSION in (field.metadata or {})
    is_coded = pa.types.is_dictionary(dtype) and "string" not in str(dtype.value_type)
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


def _is_simple(field: Any) -> bool:
    """Whether polars can safely read this Feather column: a simple type, or a list of one."""
    is_list = pa.types.is_list(field.type) or pa.types.is_fixed_size_list(field.type)
    dtype = field.type.value_type if is_list else field.type
    return bool(_SIMPLE.fullmatch(str(dtype))) and not _is_unusual(field)


def load_unless_simple(path: Path, is_parquet: bool) -> tuple[pl.DataFrame | None, bytes | None]:
    """The table, or None if polars can stream it; and what pandas noted in the file."""
    try:
        schema = pq.read_schema(path) if is_parquet else pa.ipc.open_file(path).schema
        if repeated := repeated_names(schema.names):
            raise EigenflowError(
                f"Column names are repeated: {listing(repeated)}. Give each a name of its own."
            )
        pandas = (schema.metadata or {}).get(b"pandas")
        if any(map(_is_unusual, schema)):
            import_module("pandas.core.arrays.arrow.extension_types")  # periods and intervals
        elif is_parquet or all(map(_is_simple, schema)):
            return None, pandas
        table = pq.ParquetFile(path).read() if is_parquet else pa.ipc.open_file(path).read_all()
    except pa.ArrowNotImplementedError:  # one of polars' own types, such as Int128
        return None, None
    except (pa.ArrowInvalid, OSError, TypeError) as error:
        if getattr(error, "errno", None):
            raise  # the disk is at fault, not the file
        raise damaged(error) from None
    columns = map(_converted, table.schema, table.columns, strict=True)
    return pl.DataFrame(dict(zip(table.schema.names, columns, strict=True))), pandas
