"""`analyze`: a table's whole analysis, without Snakemake."""

import copy
import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import polars as pl

from eigenflow.analysis import scoring
from eigenflow.analysis.model_file import save_model
from eigenflow.analysis.new_rows import clean_new_file, judge_new_rows
from eigenflow.analysis.results import NewRows
from eigenflow.analysis.robust import without_gross_outliers
from eigenflow.api.frames import is_table, keyed, own_types
from eigenflow.api.presented import PresentedAnalysis
from eigenflow.base.errors import EigenflowError
from eigenflow.cleaning.build import clean
from eigenflow.cleaning.results import Cleaned
from eigenflow.folder import results
from eigenflow.maths.blocks import thread_count
from eigenflow.presenting import rows, tables
from eigenflow.presenting.findings import findings
from eigenflow.presenting.snapshot import write_snapshot
from eigenflow.presenting.summary import summarize, write_summary
from eigenflow.reading.files import parse_file
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.memory import parse_in_memory
from eigenflow.reading.parsed_file import ParsedFile
from eigenflow.settings.checking import check_config
from eigenflow.settings.keys import Settings
from eigenflow.sources.downloads import fetch_required
from eigenflow.sources.finding import Source, Sources
from eigenflow.tables.frames import parquet_frames, write_csv, write_parquet
from eigenflow.tables.stores import Store

if TYPE_CHECKING:
    import pandas as pd

IN_MEMORY_BYTES = 500_000_000  # larger files are parsed into a temporary folder
# What the report's settings call a table that came from memory.
TABLE_FILE, METADATA_FILE = "table.parquet", "metadata.parquet"


class FreshAnalysis(PresentedAnalysis):
    def __init__(self, settings: Settings, table: Any, metadata: Any) -> None:
        """`table` and `metadata` are None if they are in the files that the settings name."""
        super().__init__(settings)
        self._table, self._metadata, self._folder = table, metadata, Path.cwd()
        found = Sources.of(settings)
        self._sources = replace(
            found,
            table=found.table if table is None else [],
            metadata=found.metadata if metadata is None else [],
        )
        paths = (path for source in self._sources.all for path in source.paths)
        if absent := [path for path in paths if not os.path.exists(path)]:
            raise EigenflowError(f"There is no file {absent[0]}. Check the path.")
        self._size = sum(source.size() for source in self._sources.all)

    @cached_property
    def _store(self) -> Store:
        if self._size < IN_MEMORY_BYTES or self._table is not None:
            return Store()
        self._scratch = TemporaryDirectory(prefix="eigenflow-")  # it goes when the analysis does
        return Store(Path(self._scratch.name))

    def _paths(self, source: Source) -> list[Path]:
        here = Path() if Path.cwd() == self._folder else self._folder
        return [
            here / file if isinstance(file, str) else fetch_required(file, source.remote)
            for file in source.files
        ]

    def _parsed_table(self) -> list[ParsedFile]:
        if self._table is not None:
            return [
                parse_in_memory(self._table, Instructions.of(self.settings, self.settings.read))
            ]
        return [
            parse_file(
                self._paths(source),
                Instructions.of(self.settings, source.read),
                self._store.within(source.key),
            )
            for source in self._sources.table
        ]

    def _parsed_metadata(self) -> list[ParsedFile]:
        if self._metadata is not None:
            return [parse_in_memory(self._metadata, Instructions(labels=None))]
        return [
            parse_file(self._paths(source), Instructions.for_metadata(source.read), Store())
            for source in self._sources.metadata
        ]

    @cached_property
    def cleaned(self) -> Cleaned:
        store = self._store.within("clean")
        cleaned = clean(self._parsed_table(), self._parsed_metadata(), self.settings, store)
        return without_gross_outliers(cleaned, self.settings, store)

    @cached_property
    def _new_tables(self) -> dict[str, Cleaned]:
        return {
            source.stem: clean_new_file(
                self._paths(source),
                source.read,
                self.model.recipe_for_new_rows,
                self._store.within(f"new-{source.key}"),
            )
            for source in self._sources.new_tables
        }

    @cached_property
    def new_rows(self) -> dict[str, NewRows]:
        return {stem: judge_new_rows(new, self.model) for stem, new in self._new_tables.items()}

    @cached_property
    def findings(self) -> list[str]:  # type: ignore[override]
        return findings(self)

    @cached_property
    def summary(self) -> dict[str, Any]:  # type: ignore[override]
        return copy.deepcopy(summarize(self))

    @cached_property
    def projected(self) -> dict[str, pd.DataFrame]:  # type: ignore[override]
        return {
            stem: keyed(pl.concat(rows.new_row_frames(cleaned.table, self.model)))
            for stem, cleaned in self._new_tables.items()
        }

    def _sheet(self, stem: str) -> tables.Sheet | None:
        names = self.table.columns
        match stem:
            case "columns":
                return tables.columns(self.cleaned, self.scaling)
            case "covariance":
                return tables.covariance(self.table, self.products, self.scaling)
            case "eigenvalues":
                return tables.eigenvalues(self.spectrum)
            case "associations":
                return tables.associations(self.scoring.unrotated, self.model.components)
            case "dependencies":
                return tables.dependencies(self.table, self.dimension)
            case "shortlist":
                return tables.shortlist(self.shortlisted)
            case "intervals":
                return tables.intervals(self.model, self.spectrum, self.certainty)
            case "categories":
                return tables.categories(self.model)
            case "rotated_loadings" | "rotated_correlations":
                return tables.of_rotation(self.model).get(stem)
            case "selection":
                return tables.selection(names, self.screening) if self.screening else None
            case "evaluation":
                return tables.evaluation(self.validation) if self.table.target else None
        return tables.of_model(self.model).get(stem)

    def _row_table(self, stem: str) -> pl.DataFrame | None:
        if stem == "selected":
            if not (target := self.table.target):
                return None
            return pl.concat(rows.column_frames(self.table, self.kept_columns, [target]))
        if stem == "rotated_scores":
            frames = rows.rotated_frames(self.table, self.model)
            return pl.concat(frames) if self.settings.rotation else None
        frame_of = rows.scores_frame if stem == "scores" else rows.diagnostics_frame
        return pl.concat(map(frame_of, scoring.fitted_blocks(self.table, self.model)))

    def _frame(self, stem: str) -> pd.DataFrame | None:
        import pandas as pd

        if stem in results.ALL_ROW_TABLES:
            frame = self._row_table(stem)
            return None if frame is None else own_types(keyed(frame), self.cleaned, self._table)
        sheet = self._sheet(stem)
        return None if sheet is None else pd.DataFrame(sheet).set_index(next(iter(sheet)))

    def _write_row_tables(self, folder: Path) -> None:
        blocks = scoring.fitted_blocks(self.table, self.model)
        blocks = rows.written(blocks, folder / "scores.parquet", folder / "diagnostics.parquet")
        self.scoring = scoring.gather(self.table, self.model, blocks)
        if self.table.target:
            rows.write_selected(folder / "selected.parquet", self.table, self.kept_columns)
        if self.settings.rotation:
            frames = rows.rotated_frames(self.table, self.model)
            write_parquet(folder / "rotated_scores.parquet", frames)
        for stem, cleaned in self._new_tables.items():
            (folder / "projected").mkdir(exist_ok=True)
            frames = rows.new_row_frames(cleaned.table, self.model)
            write_parquet(folder / "projected" / f"{stem}.parquet", frames)

    def _write(self, folder: Path, also: list[str]) -> None:
        from eigenflow.presenting.figures.drawing import save_figures
        from eigenflow.presenting.pages.page import write_report

        self._write_row_tables(folder)
        names = results.names_of_run(self.settings, list(self._new_tables), bool(self.table.coding))
        names += [name for name in results.names_on_request(names) if name in also]
        for path in (folder / name for name in names if name.endswith(".csv")):
            if path.with_suffix(".parquet").exists():
                write_csv(path, parquet_frames(path.with_suffix(".parquet")))
            else:
                tables.write_sheet(path, self._sheet(path.stem) or {})
        save_model(self.model, folder / "model.npz")
        write_summary(folder / "summary.json", summarize(self))
        entries = list(self._catalogue.values())
        (folder / "figures").mkdir()
        _ = self.excerpts  # once, and not in each process that draws
        save_figures(entries, self, folder / "figures", thread_count())
        captions = [entry.plain() for entry in entries]
        write_report(folder / "report.html", self, captions, folder / "figures", has_index=False)
        write_snapshot(folder / "analysis.bin", self)


def _as_config(value: Any) -> Any:
    """Paths, tuples, NumPy's numbers and pandas' indexes, as YAML would have given them."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {_as_config(key): _as_config(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | range):
        return [_as_config(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _own_copy(table: Any) -> Any:
    """The work is done later, and must not see what the caller changes meanwhile."""
    if isinstance(table, pl.LazyFrame):
        return table.collect()
    if type(table).__module__.startswith("pandas"):
        return table.copy()
    return copy.deepcopy(table)


def analyze(table: Any, **settings: Any) -> PresentedAnalysis:
    """The whole analysis of a table: what the workflow gives, without Snakemake.

    The settings are checked at once. All other work is done when it is first asked for, and a
    table from memory never touches the disk.

    Parameters
    ----------
    table : pandas or polars frame, array, SciPy sparse matrix, or anything that `source` takes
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
    in_memory, labels = _own_copy(table) if is_table(table) else None, None
    if (metadata := settings.get("metadata")) is not None:
        metadata = metadata if isinstance(metadata, Mapping) else {"source": metadata}
        if is_table(metadata.get("source", "")):
            labels, metadata = _own_copy(metadata["source"]), {**metadata, "source": METADATA_FILE}
        settings["metadata"] = metadata
    entry = {"name": "table", "source": table if in_memory is None else TABLE_FILE} | settings
    (checked,) = check_config({"datasets": [_as_config(entry)]}, "The call of analyze")
    if in_memory is None and "name" not in settings:
        checked = replace(checked, name=Sources.of(checked).table[0].stem)
    return FreshAnalysis(checked, in_memory, labels)
