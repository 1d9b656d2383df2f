"""Writing result tables to their files."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import EigenflowError
from eigenflow.outputs.registry import Sheet
from eigenflow.outputs.tables import TABLES, drift_sheet
from eigenflow.tables.spreadsheets import write_rows

MANY_CELLS = 200_000  # past this, polars writes a table sooner although it must be imported


def write_sheet(path: Path, sheet: Sheet) -> None:
    if sum(map(len, sheet.values())) < MANY_CELLS:
        columns = (c.tolist() if isinstance(c, np.ndarray) else c for c in sheet.values())
        write_rows(path, list(sheet), zip(*columns, strict=True))
        return
    import polars as pl

    from eigenflow.tables.frames import write_csv

    write_csv(path, [pl.DataFrame(sheet, nan_to_null=True)])


def _selected_compress(analysis: Analysis) -> bool:
    """Counts and pixels compress well; measurements hardly do."""
    table = analysis.table
    is_whole = table.blocks[0].values(slice(0)).dtype.kind in "iu"
    return table.is_sparse or (is_whole and len(analysis.kept_columns) < table.rows)


def _write_table(analysis: Analysis, name: str, path: Path) -> None:
    table = TABLES[name]
    if table.if_data and not table.if_data(analysis):
        raise EigenflowError(f"There is no {table.file}, as this table does not call for one.")
    if not table.is_by_row:
        write_sheet(path, table.build(analysis))
        return
    from eigenflow.tables.frames import write_parquet

    write_parquet(path, table.build(analysis), name == "selected" and _selected_compress(analysis))


def write_tables(analysis: Analysis, paths: Mapping[str, Path]) -> None:
    """Write each result table that `paths` names. Its other entries are passed over."""
    waiting = {name: path for name, path in paths.items() if name in TABLES}
    if {"scores", "diagnostics"} <= waiting.keys():  # one pass serves both, and the step
        from eigenflow.outputs.rows import written

        files = waiting.pop("scores"), waiting.pop("diagnostics")
        analysis.gather(written(analysis.scored_blocks(), *files))
    for name, path in waiting.items():
        _write_table(analysis, name, path)


def write_projected(analysis: Analysis, stem: str, path: Path, drift: Path) -> None:
    """Write the scores of one `project` file, and how it has changed as a whole."""
    from eigenflow.outputs.rows import new_row_frames
    from eigenflow.tables.frames import write_parquet

    write_parquet(path, new_row_frames(analysis.new_tables[stem].table, analysis.model))
    write_sheet(drift, drift_sheet(analysis.new_rows[stem].drift, analysis.model))
