"""`analyze`: a table's whole analysis, without Snakemake."""

import copy
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from eigenflow.analysis.inputs import MemoryInput
from eigenflow.analysis.opening import analysis_of, inputs_of
from eigenflow.analysis.steps import Analysis
from eigenflow.api.frames import DataFrame, is_table, keyed, own_copy, own_types
from eigenflow.api.presented import PresentedAnalysis
from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import thread_count
from eigenflow.outputs.rows import new_row_frames
from eigenflow.outputs.tables import TABLES
from eigenflow.presenting.saving import write_results
from eigenflow.presenting.summary import summarize
from eigenflow.settings.checking import check_config
from eigenflow.settings.keys import Read
from eigenflow.sources.finding import Sources

# What the report's settings call a table that came from memory.
TABLE_FILE, METADATA_FILE = "table.parquet", "metadata.parquet"


class FreshAnalysis(PresentedAnalysis):
    """Tables are built from the steps."""

    def __init__(self, analysis: Analysis, original: Any) -> None:
        """`original` is the table, if it came from memory."""
        super().__init__(analysis)
        self._original = original

    @cached_property
    def summary(self) -> dict[str, Any]:
        return copy.deepcopy(summarize(self._analysis))

    @cached_property
    def projected(self) -> dict[str, DataFrame]:
        return {
            stem: keyed(pl.concat(new_row_frames(cleaned.table, self._analysis.model)))
            for stem, cleaned in self._analysis.new_tables.items()
        }

    def _kept_for_target(self) -> list[str] | None:
        return self._analysis.kept_columns if self._analysis.table.target else None

    def _frame(self, name: str) -> DataFrame | None:
        import pandas as pd

        table, analysis = TABLES[name], self._analysis
        if not table.applies(analysis):
            return None
        built = table.build(analysis)
        if table.is_by_row:
            return own_types(keyed(pl.concat(built)), analysis.cleaned, self._original)
        return pd.DataFrame(built).set_index(next(iter(built)))

    def _write(self, folder: Path, requested: list[str]) -> None:
        write_results(self._analysis, folder, requested, thread_count(), has_index=False)


def _as_config(value: Any) -> Any:
    """Paths, tuples, NumPy's numbers and pandas' indexes, as YAML would have given them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {_as_config(key): _as_config(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | range):
        return [_as_config(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def analyze(table: Any, **settings: Any) -> PresentedAnalysis:
    """The whole analysis of a table: what the workflow gives, without Snakemake.

    The settings are checked at once. All other work is done when it is first asked for, and a
    table from memory never touches the disk. The analysis is of the table as it is now: one in
    memory is copied, and a file that changes before it has been read is an error.

    Parameters
    ----------
    table : pandas or polars frame, array, SciPy sparse matrix, AnnData, or any `source`
        A pandas frame's index names the rows, unless it only counts them from 0. Categoricals,
        dates and text are labels.
    **settings
        The config's keys, such as `target`, `missing`, `scale` and `components`. `metadata` may
        also be a frame, or have one as its `source`.

    Returns
    -------
    PresentedAnalysis
        With `findings`, `summary`, each result table, `figure`, `project` and `save`.

    Examples
    --------
    >>> import eigenflow, pandas as pd
    >>> table = pd.DataFrame({"inches": [60, 66, 72], "feet": [5, 5.5, 6]}, ["Al", "Bo", "Cy"])
    >>> analysis = eigenflow.analyze(table)
    >>> analysis.summary["dimension"]
    1
    >>> analysis.scores["PC1"].round(2).to_dict()
    {'Al': -1.41, 'Bo': 0.0, 'Cy': 1.41}
    """
    if "source" in settings:
        raise EigenflowError("Give the table as the first argument, not as `source`.")
    in_memory, labels = own_copy(table) if is_table(table) else None, None
    if (metadata := settings.get("metadata")) is not None:
        metadata = metadata if isinstance(metadata, Mapping) else {"source": metadata}
        if is_table(metadata.get("source", "")):
            labels, metadata = own_copy(metadata["source"]), {**metadata, "source": METADATA_FILE}
        settings["metadata"] = metadata
    entry = {"name": "table", "source": table if in_memory is None else TABLE_FILE} | settings
    (checked,) = check_config({"datasets": [_as_config(entry)]}, "The call of analyze")
    sources = Sources.of(checked)
    if in_memory is None and "name" not in settings:
        checked = replace(checked, name=sources.table[0].stem)
    given = {"table": [MemoryInput(in_memory, checked.read)]} if in_memory is not None else {}
    given |= {"metadata": [MemoryInput(labels, Read())]} if labels is not None else {}
    return FreshAnalysis(analysis_of(checked, inputs_of(sources, **given)), in_memory)
