"""`load`: an analysis from its results folder."""

import os
import shutil
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from eigenflow.analysis.model_file import load_model
from eigenflow.analysis.results import Trial
from eigenflow.analysis.steps import Analysis
from eigenflow.api.frames import DataFrame, keyed
from eigenflow.api.presented import PresentedAnalysis
from eigenflow.base.checksums import status_of
from eigenflow.base.errors import EigenflowError
from eigenflow.folder.results import result_entries
from eigenflow.outputs.files import DOCUMENTS, as_csv, summary_in
from eigenflow.outputs.tables import TABLES
from eigenflow.presenting.snapshot import read_snapshot
from eigenflow.settings.keys import Settings
from eigenflow.tables.frames import parquet_frames
from eigenflow.tables.spreadsheets import unguarded

_TEXT = ("column", "role", "measure", "kind", "equation", "reason", "metric", "model", "group")


def _result_files(folder: Path, summary: dict[str, Any]) -> list[str]:
    """Those that the manifest lists, or, in a folder from before manifests, those of our names."""
    files = list(result_entries(folder))
    if not files:
        files = [*DOCUMENTS, *(table.file for table in TABLES.values())]
        files += [f"projected/{stem}.parquet" for stem in summary["projected"]]
        files += [*as_csv(files), *(f"figures/{p.name}" for p in folder.glob("figures/*.*g"))]
    return [file for file in files if (folder / file).is_file()]


class SavedAnalysis(PresentedAnalysis):
    """Tables come from their files. Only figures need analysis.bin."""

    def __init__(self, folder: Path, summary: dict[str, Any]) -> None:
        self._folder, self._summary = folder, summary
        self._statuses = {f: status_of(folder / f) for f in _result_files(folder, summary)}
        model, settings = load_model(folder), Settings()
        stored: dict[str, Any] = {"model": lambda: model, "validation": self._trials}
        stored["by_components"] = self._by_components
        try:
            steps = dict(vars(read_snapshot(folder / "analysis.bin")))
            settings = steps.pop("settings")
            stored |= {name: partial(steps.get, name) for name in steps}
        except EigenflowError as error:
            stored["cleaned"] = partial(_refuse, str(error))
        super().__init__(Analysis(replace(settings, name=summary["name"]), stored=stored))

    def _path(self, file: str) -> Path:
        """A result's path, if it is still the file that was there on loading."""
        path = self._folder / file
        if not path.exists() or status_of(path) != self._statuses[file]:
            raise EigenflowError(f"{path} has changed since it was loaded. Load its folder again.")
        return path

    def _read(self, file: str) -> DataFrame | None:
        import pandas as pd

        if file not in self._statuses:
            return None
        if file.endswith(".parquet"):
            return keyed(pl.concat(parquet_frames(self._path(file))))
        text = dict.fromkeys([0, *(() if file == "covariance.csv" else _TEXT)], unguarded)
        if file == "evaluation_by_components.csv":  # whose key is a number
            text = {}
        frame = pd.read_csv(self._path(file), converters=text)
        return frame.set_index(frame.columns[0]).rename(columns=unguarded)

    def _trials(self) -> list[Trial]:
        frame = self._frame("evaluation")
        return [] if frame is None else [Trial(**r) for r in frame.reset_index().to_dict("records")]

    def _by_components(self) -> list[Trial]:
        frame, trials = self._frame("evaluation_by_components"), self._trials()
        rows = [] if frame is None else frame.itertuples()
        return [
            replace(trials[0], columns=int(n), score=score, score_sd=sd) for n, score, sd in rows
        ]

    @property
    def summary(self) -> dict[str, Any]:
        return self._summary

    @cached_property
    def projected(self) -> dict[str, DataFrame]:
        return {stem: self._read(f"projected/{stem}.parquet") for stem in self.summary["projected"]}

    def _kept_for_target(self) -> list[str] | None:
        return self.summary.get("kept_columns")

    def _frame(self, name: str) -> DataFrame | None:
        return self._read(TABLES[name].file)

    def _main_figures(self) -> dict[str, bytes]:
        from eigenflow.presenting.pages.rendering import picture_of

        files = {name: f"figures/{name}.png" for name in ("scree", "scores", "loadings")}
        return {n: picture_of(self._path(f)) for n, f in files.items() if f in self._statuses}

    def _write(self, folder: Path, requested: list[str]) -> None:
        for file in self._statuses:
            (folder / file).parent.mkdir(exist_ok=True)
            shutil.copyfile(self._path(file), folder / file)


def _refuse(message: str) -> None:
    raise EigenflowError(message)


def load(folder: str | os.PathLike[str]) -> PresentedAnalysis:
    """Open an analysis again. The table itself is not needed.

    Parameters
    ----------
    folder : path
        One that `save` wrote, or a workflow's `results/<name>`.

    Returns
    -------
    PresentedAnalysis
        As `analyze` gives, but with ids and labels as the files hold them.

    Examples
    --------
    >>> import eigenflow, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     report = eigenflow.analyze([[1, 2], [2, 1], [3, 4], [4, 3]]).save(folder)
    ...     eigenflow.load(folder).eigenvalues["eigenvalue"].round(6).tolist()
    [1.6, 0.4]
    """
    folder = Path(folder)
    if not (summary := summary_in(folder)):
        raise EigenflowError(
            f"{folder} has no summary.json of ours. Name a folder like results/NAME."
        )
    return SavedAnalysis(folder.absolute(), summary)
