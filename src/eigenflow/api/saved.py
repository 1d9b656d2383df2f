"""`load`: an analysis from its results folder."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from eigenflow.analysis.model_file import load_model
from eigenflow.analysis.results import Trial
from eigenflow.api.frames import keyed
from eigenflow.api.presented import PresentedAnalysis
from eigenflow.base.errors import EigenflowError
from eigenflow.cleaning.results import Cleaned
from eigenflow.folder import results
from eigenflow.presenting.snapshot import Snapshot
from eigenflow.settings.keys import Settings
from eigenflow.tables.frames import parquet_frames
from eigenflow.tables.records import load_record
from eigenflow.tables.spreadsheets import unguarded

if TYPE_CHECKING:
    import pandas as pd

_TEXT = ("column", "role", "measure", "kind", "equation", "reason", "metric", "model")


class SavedAnalysis(PresentedAnalysis):
    """Tables come from their files. Only figures need analysis.bin."""

    def __init__(self, folder: Path, summary: dict[str, Any]) -> None:
        super().__init__(Settings(name=summary["name"]), model=load_model(folder))
        self._folder, self.summary, self.findings = folder, summary, summary["findings"]
        # Another version's snapshot may have other fields.
        with suppress(OSError, ValueError, TypeError, AttributeError, ImportError):
            snapshot = load_record(folder / "analysis.bin", Snapshot)
            vars(self).update(
                vars(snapshot), settings=replace(snapshot.settings, name=summary["name"])
            )

    @cached_property
    def cleaned(self) -> Cleaned:
        raise EigenflowError(
            f"{self._folder} was not written by this version of eigenflow, so its figures cannot "
            "be drawn again. They are in its folder figures/; or run the analysis again."
        )

    @cached_property
    def validation(self) -> list[Trial]:
        frame = self._frame("evaluation")
        return [] if frame is None else [Trial(**r) for r in frame.reset_index().to_dict("records")]

    @cached_property
    def projected(self) -> dict[str, pd.DataFrame]:  # type: ignore[override]
        return {stem: self._frame(f"projected/{stem}") for stem in self.summary["projected"]}

    def _kept_for_target(self) -> list[str] | None:
        return self.summary.get("kept_columns")

    def _main_figures(self) -> dict[str, bytes]:
        from eigenflow.presenting.pages.rendering import picture_of

        paths = (
            self._folder / "figures" / f"{name}.png" for name in ("scree", "scores", "loadings")
        )
        return {path.stem: picture_of(path) for path in paths if path.exists()}

    def _frame(self, stem: str) -> pd.DataFrame | None:
        import pandas as pd

        if (path := self._folder / f"{stem}.parquet").exists():
            return keyed(pl.concat(parquet_frames(path)))
        if not (path := self._folder / f"{stem}.csv").exists():
            return None
        text = dict.fromkeys([0, *(() if stem == "covariance" else _TEXT)], unguarded)
        frame = pd.read_csv(path, converters=text)
        return frame.set_index(frame.columns[0]).rename(columns=unguarded)

    def _write(self, folder: Path, also: list[str]) -> None:
        for path in filter(Path.exists, results.result_paths(self._folder, [])):
            copy = folder / path.relative_to(self._folder)
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(path, copy)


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
    if not (summary := results.summary_in(folder)):
        raise EigenflowError(
            f"{folder} has no summary.json of ours. Name a folder like results/NAME."
        )
    return SavedAnalysis(folder.absolute(), summary)
