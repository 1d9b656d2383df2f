"""Large result tables, written a block at a time as Parquet or CSV."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq

from eigenflow.base.names import unused_name
from eigenflow.tables.spreadsheets import FORMULA, NUMBER, write_rows
from eigenflow.tables.stores import Columns


def _guarded(cells: pl.Expr) -> pl.Expr:
    risky = cells.str.contains(FORMULA) & ~cells.str.contains(NUMBER)
    return pl.when(risky).then("'" + cells).otherwise(cells)


def write_csv(path: Path, frames: Iterable[pl.DataFrame]) -> None:
    for number, frame in enumerate(frames):
        if number == 0:
            write_rows(path, frame.columns, [])
        text = [j for j, dtype in enumerate(frame.dtypes) if dtype == pl.String]
        safe = frame.with_columns(_guarded(pl.nth(j)).alias(frame.columns[j]) for j in text)
        with path.open("ab") as file:
            safe.write_csv(file, include_header=False)


def frame_of(labels: Columns, results: Mapping[str, Any]) -> pl.DataFrame:
    """One frame of the labels and then the results.

    A label that has a result's name, such as PC1, gets an underscore after it.
    """
    taken = {*labels, *results}
    own = {unused_name(name, taken) if name in results else name: c for name, c in labels.items()}
    return pl.DataFrame({**own, **results})


@contextmanager
def parquet_stream(
    path: Path, compress_numbers: bool = False
) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Yields a function that appends a frame. Scores do not compress, so by default none tries."""
    writer = None

    def append(frame: pl.DataFrame) -> None:
        nonlocal writer
        table = frame.to_arrow()
        if writer is None:
            packed = [
                n for n, dtype in frame.schema.items() if compress_numbers or dtype != pl.Float64
            ]
            compression = (
                "snappy"
                if compress_numbers
                else dict.fromkeys(packed, "snappy")  # columns that are not named go uncompressed
            )
            options = {
                "use_dictionary": packed[1:],
                "compression": compression,
                "write_statistics": False,
            }
            writer = stack.enter_context(pq.ParquetWriter(path.resolve(), table.schema, **options))
        writer.write_table(table)

    with ExitStack() as stack:
        yield append


def write_parquet(
    path: Path, frames: Iterable[pl.DataFrame], compress_numbers: bool = False
) -> None:
    with parquet_stream(path, compress_numbers) as append:
        for frame in frames:
            append(frame)


def parquet_frames(path: Path) -> Iterator[pl.DataFrame]:
    with pq.ParquetFile(path.resolve()) as file:
        yield from (
            pl.DataFrame(file.read_row_group(group)) for group in range(file.num_row_groups)
        )
