"""An analysis as a notebook sees it."""

import io
import os
import warnings
from abc import ABC, abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from eigenflow.analysis.inputs import FileInput
from eigenflow.analysis.new_rows import clean_new_input, clean_new_table, judge_new_rows
from eigenflow.analysis.steps import Analysis
from eigenflow.api.frames import DataFrame, is_table, keyed, own_types
from eigenflow.base.errors import EigenflowError
from eigenflow.cleaning.results import Cleaned
from eigenflow.folder.manifest import UNKNOWN_TABLE
from eigenflow.folder.old_ledger import carry_over
from eigenflow.folder.results import replace_results
from eigenflow.outputs.rows import new_row_frames
from eigenflow.outputs.tables import TABLES, drift_sheet
from eigenflow.presenting.findings.rows import unfitted_values
from eigenflow.presenting.questions import grouped
from eigenflow.settings.keys import Read
from eigenflow.settings.kinds import build
from eigenflow.sources.finding import files_of
from eigenflow.tables.stores import Store

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure

type Axes = matplotlib.axes.Axes
type Figure = matplotlib.figure.Figure
MAIN_FIGURES = ("scree", "scores_by_", "scores", "loadings")


class NoSuchResult(EigenflowError, AttributeError):
    """The analysis has no table of this name."""


class PresentedAnalysis(ABC):
    """What `analyze` and `load` return. Each part is worked out when it is first asked for.

    Attributes
    ----------
    findings : list of str
        The main results, as sentences.
    summary : dict
        What summary.json holds.
    figures : list of str
        The names that `figure` takes.
    scores, diagnostics, selected : pandas.DataFrame
        The result tables with a row for each row of the table.
    columns, eigenvalues, eigenvectors, correlations, contributions, cos2 : pandas.DataFrame
        The other result tables, each named like its file. So are `associations`,
        `dependencies`, `shortlist`, `intervals`, `covariance` and those that a target, categories
        or a rotation add.
    projected : dict of pandas.DataFrame
        The scores of each `project` file, by its stem.

    Examples
    --------
    >>> import eigenflow
    >>> analysis = eigenflow.analyze([[60, 5.0], [66, 5.5], [72, 6.0]])  # inches and feet
    >>> analysis.dependencies.loc["V2", "equation"]
    'V2 = 0.08333 * V1'
    """

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis

    @property
    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """What summary.json holds."""

    @property
    def findings(self) -> list[str]:
        """The main results, as sentences."""
        return self.summary["findings"]

    @property
    @abstractmethod
    def projected(self) -> dict[str, DataFrame]:
        """The scores of each `project` file, by its stem."""

    @abstractmethod
    def _frame(self, name: str) -> DataFrame | None:
        """A result table, if this analysis has it."""

    @abstractmethod
    def _write(self, folder: Path, requested: list[str]) -> None:
        """Write every result into an empty folder; of those on request, the `requested`."""

    @abstractmethod
    def _kept_for_target(self) -> list[str] | None:
        """The selected columns, if there is a target."""

    def __getattr__(self, name: str) -> DataFrame:
        if name.startswith("_") or name not in TABLES:
            raise NoSuchResult(f"An analysis has no `{name}`. Its tables are {', '.join(TABLES)}.")
        if (frame := self._frame(name)) is None:
            raise NoSuchResult(f"This analysis has no `{name}`: its settings do not call for it.")
        setattr(self, name, frame)
        return frame

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *TABLES})

    @property
    def figures(self) -> list[str]:
        """The names of this analysis's figures."""
        from eigenflow.presenting.figures.catalogue import catalogue  # matplotlib is slow to import

        return [entry.name for entry in catalogue(self._analysis)]

    def figure(self, name: str, *, ax: Axes | None = None, **options: Any) -> Figure:
        """Draw one figure.

        Parameters
        ----------
        name : str
            One of `figures`, such as "scree", "scores" or "biplot".
        ax : matplotlib.axes.Axes, optional
            Axes to draw into, for a figure of one panel.
        **options
            For any figure, `style`, `size`, `dpi` and `colors`, as under `figures` in a config.
            For a plot of the rows, also `x`, `y`, `color`, `shape`, `names`, `ellipse` and, for a
            biplot, `arrows`.

        Returns
        -------
        matplotlib.figure.Figure
            That of `ax`; or a new one, which pyplot does not track. It follows the caller's style.

        Examples
        --------
        >>> import eigenflow
        >>> figure = eigenflow.analyze([[1, 2], [2, 1], [3, 4], [4, 3]]).figure("scree")
        >>> figure.axes[0].get_xlabel()
        'component'
        """
        from eigenflow.presenting.figures.request import requested_figure  # matplotlib is slow

        return requested_figure(self._analysis, name, ax, options)

    def project(
        self, new_rows: Any, give: str = "scores", read: dict[str, Any] | None = None
    ) -> DataFrame:
        """Take new rows through the same cleaning and components.

        Parameters
        ----------
        new_rows : frame, array, sparse matrix or path
            Columns are matched by name. An array must have the analysed columns, in order, or, if
            an array was fitted, all of its columns.
        give : "scores", "cleaned" or "selected"
            The scores with their diagnostics; all analysed columns as cleaned but not scaled; or
            only those of them that were kept for the target.
        read : dict, optional
            Reader settings for a file.

        Returns
        -------
        pandas.DataFrame
            What `eigenflow project` writes, indexed by the rows' key. A warning tells of any gap
            that was filled, and any category's value that no fitted row had.

        Examples
        --------
        >>> import eigenflow
        >>> analysis = eigenflow.analyze([[60, 5.0], [66, 5.5], [72, 6.0]])
        >>> analysis.project([[72, 6.0]])["PC1"].round(3).tolist()
        [1.414]
        """
        model, cleaned = self._analysis.model, self._cleaned(new_rows, read)
        kept = self._kept_for_target() if give == "selected" else None
        frames = new_row_frames(cleaned.table, model, give, kept)
        return own_types(keyed(pl.concat(frames)), cleaned, new_rows)

    def _cleaned(self, new_rows: Any, read: dict[str, Any] | None) -> Cleaned:
        model = self._analysis.model
        if is_table(new_rows):
            cleaned = clean_new_table(new_rows, model.recipe_for_new_rows)
        else:
            file = FileInput(files_of(new_rows), build(Read, read or {}))
            cleaned = clean_new_input(file, model, Store())
        if notes := unfitted_values(cleaned.account.filled_cells, cleaned.account.unseen):
            warnings.warn(" ".join(notes), stacklevel=3)
        return cleaned

    def drift(self, new_rows: Any, read: dict[str, Any] | None = None) -> DataFrame:
        """Test whether a batch of new rows differs from the fitted ones, in level or spread.

        Parameters
        ----------
        new_rows, read
            As for `project`.

        Returns
        -------
        pandas.DataFrame
            For each component: the batch's mean in fitted deviations (`shift`), the ratio of the
            deviations (`spread`), their `p`, and whether it has `changed`.

        Examples
        --------
        >>> import eigenflow, numpy as np
        >>> rows = np.random.default_rng(0).normal(size=(200, 1)) * [1, 2]
        >>> eigenflow.analyze(rows).drift(rows + [1, 2])["changed"].tolist()
        [True]
        """
        import pandas as pd

        model = self._analysis.model
        found = judge_new_rows(self._cleaned(new_rows, read), model).drift
        return pd.DataFrame(drift_sheet(found, model)).set_index("component")

    def save(self, folder: str | os.PathLike[str], overwrite: bool = False) -> Path:
        """Write the files of a workflow's `results/<name>/`, report included.

        Parameters
        ----------
        folder : path
            It is made if need be. An earlier analysis there is replaced, but no other file.
        overwrite : bool
            Also replace files in the way that eigenflow did not write, or that were edited since.
            An input of the analysis is never replaced.

        Returns
        -------
        pathlib.Path
            The report.

        Examples
        --------
        >>> import eigenflow, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     eigenflow.analyze([[1, 2], [2, 1], [3, 4], [4, 3]]).save(folder).name
        'report.html'
        """
        folder = Path(folder)
        carry_over(folder.absolute().parent.parent)  # it may be a workflow's results/<name>
        inputs = self._analysis.inputs.files
        replace_results(folder, self._write, inputs, overwrite, "save", UNKNOWN_TABLE)
        return folder / "report.html"

    def __repr__(self) -> str:
        parts = ("\n- ".join([question, *own]) for question, own in grouped(self.summary).items())
        return "\n\n".join([f"Analysis of {self._analysis.settings.name}", *parts])

    def _main_figures(self) -> dict[str, bytes]:
        from eigenflow.presenting.figures.catalogue import catalogue
        from eigenflow.presenting.figures.drawing import draw
        from eigenflow.presenting.figures.style import styled
        from eigenflow.presenting.pages.rendering import needs_browser

        entries = catalogue(self._analysis, is_quick=True)
        main = [entry for entry in entries if entry.name.startswith(MAIN_FIGURES)]
        if any(entry.name.startswith("scores_by_") for entry in main):
            main = [entry for entry in main if entry.name != "scores"]
        pictures = {}
        for entry in main[:4]:
            with styled(self._analysis.settings.figures):
                figure = draw(entry, self._analysis)
                figure.savefig(picture := io.BytesIO(), format="svg")
                if not needs_browser(picture.getvalue()):
                    figure.savefig(picture := io.BytesIO(), format="png", dpi=100)
            pictures[entry.title] = picture.getvalue()
        return pictures

    def _repr_html_(self) -> str:
        from eigenflow.presenting.pages.notebook import notebook_html

        return notebook_html(
            self._analysis.settings.name, grouped(self.summary), self._main_figures()
        )
