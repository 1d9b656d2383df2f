"""An analysis as a notebook sees it."""

import io
import os
import warnings
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import polars as pl

from eigenflow.analysis.new_rows import clean_new_file, clean_new_table
from eigenflow.analysis.steps import Analysis
from eigenflow.api.frames import is_table, keyed, own_types
from eigenflow.base.errors import EigenflowError, suggestion
from eigenflow.folder import results
from eigenflow.folder.ownership import in_the_way
from eigenflow.presenting.findings.rows import unfitted_values
from eigenflow.presenting.rows import new_row_frames
from eigenflow.settings.keys import Read
from eigenflow.settings.kinds import build
from eigenflow.sources.finding import files_of
from eigenflow.tables.stores import Store

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from eigenflow.presenting.figures.catalogue import Entry

MAIN_FIGURES = ("scree", "scores_by_", "scores", "loadings")


class NoSuchResult(EigenflowError, AttributeError):
    """The settings did not ask for this table."""


def _result(stem: str, content: str) -> Any:
    def table(self: PresentedAnalysis) -> pd.DataFrame:
        frame = self._frame(stem)
        if frame is None:
            raise NoSuchResult(f"This analysis has no `{stem}`: its settings do not call for it.")
        return frame

    table.__doc__ = f"{content}, as a pandas frame indexed by its key."
    return cached_property(table)


class PresentedAnalysis(Analysis):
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

    findings: list[str]
    summary: dict[str, Any]
    projected: dict[str, pd.DataFrame]

    scores = _result("scores", "Each row's labels and scores")
    diagnostics = _result("diagnostics", "Each row's distances, and whether it is unusual")
    columns = _result("columns", "Each column's role, mean, variance and gaps")
    eigenvalues = _result("eigenvalues", "Each component's variance and share")
    eigenvectors = _result("eigenvectors", "The kept components' unit vectors")
    correlations = _result("correlations", "Each column's correlation with each component")
    contributions = _result("contributions", "Each column's percentage of each component")
    cos2 = _result("cos2", "Each component's share of each column")
    associations = _result("associations", "How closely each component follows each label")
    dependencies = _result("dependencies", "The columns that follow from others")
    shortlist = _result("shortlist", "The few columns that say what all of them do")
    covariance = _result("covariance", "The matrix that was decomposed")
    selection = _result("selection", "Each column, judged against the target")
    selected = _result("selected", "The kept columns and the target")
    evaluation = _result("evaluation", "Cross-validated scores with and without reduction")
    intervals = _result("intervals", "95% intervals for the shares and the leading loadings")
    categories = _result("categories", "The mean scores of each category's values")
    rotated_loadings = _result("rotated_loadings", "Each column on each rotated component")
    rotated_scores = _result("rotated_scores", "Each row's labels and rotated scores")
    rotated_correlations = _result("rotated_correlations", "Those between the rotated components")

    def _frame(self, stem: str) -> pd.DataFrame | None:
        raise NotImplementedError

    def _write(self, folder: Path, also: list[str]) -> None:
        """Write every result into an empty folder, and `also` these files that are on request."""
        raise NotImplementedError

    def _kept_for_target(self) -> list[str] | None:
        return self.kept_columns if self.table.target else None

    @cached_property
    def _catalogue(self) -> dict[str, Entry]:
        from eigenflow.presenting.figures.catalogue import catalogue  # matplotlib is slow to import

        return {entry.name: entry for entry in catalogue(self)}

    @property
    def figures(self) -> list[str]:
        """The names of this analysis's figures."""
        return list(self._catalogue)

    def figure(self, name: str) -> Figure:
        """Draw one figure.

        Parameters
        ----------
        name : str
            One of `figures`, such as "scree", "scores" or "biplot".

        Returns
        -------
        matplotlib.figure.Figure
            A new one each time, which pyplot does not track.

        Examples
        --------
        >>> import eigenflow
        >>> figure = eigenflow.analyze([[1, 2], [2, 1], [3, 4], [4, 3]]).figure("scree")
        >>> figure.axes[0].get_xlabel()
        'component'
        """
        from eigenflow.presenting.figures.drawing import draw

        # The usual figures can be drawn without the wait for selection and cross-validation.
        entry = self._quick_entry(name) or self._catalogue.get(name)
        if entry is None:
            raise EigenflowError(f"There is no figure '{name}'. {suggestion(name, self.figures)}")
        return draw(entry, self)

    def _quick_entry(self, name: str) -> Entry | None:
        from eigenflow.presenting.figures.catalogue import catalogue

        return next((e for e in catalogue(self, with_target=False) if e.name == name), None)

    def project(
        self, new_rows: Any, give: str = "scores", read: dict[str, Any] | None = None
    ) -> pd.DataFrame:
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
        recipe = self.model.recipe_for_new_rows
        if is_table(new_rows):
            cleaned = clean_new_table(new_rows, recipe)
        else:
            cleaned = clean_new_file(files_of(new_rows), build(Read, read or {}), recipe, Store())
        if notes := unfitted_values(cleaned.account.filled_cells, cleaned.account.unseen):
            warnings.warn(" ".join(notes), stacklevel=2)
        kept = self._kept_for_target() if give == "selected" else None
        frames = new_row_frames(cleaned.table, self.model, give, kept)
        return own_types(keyed(pl.concat(frames)), cleaned, new_rows)

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the files of a workflow's `results/<name>/`, report included.

        Parameters
        ----------
        folder : path
            It is made if need be. An earlier analysis there is replaced, but no other file.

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
        earlier = [path for path in results.result_paths(folder, []) if os.path.lexists(path)]
        _refuse_foreign(path for path in earlier if not results.looks_ours(folder, path))
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".partial.") as scratch:
            self._write(Path(scratch), [str(path.relative_to(folder)) for path in earlier])
            drafts = [path for path in Path(scratch).rglob("*") if path.is_file()]
            places = {draft: folder / draft.relative_to(scratch) for draft in drafts}
            _refuse_foreign(p for p in places.values() if os.path.lexists(p) and p not in earlier)
            for path in earlier:
                path.unlink()
            for draft, place in places.items():
                place.parent.mkdir(exist_ok=True)
                draft.replace(place)
        return folder / "report.html"

    def __repr__(self) -> str:
        return "\n".join([f"Analysis of {self.settings.name}", *(f"- {s}" for s in self.findings)])

    def _main_figures(self) -> dict[str, bytes]:
        from eigenflow.presenting.figures.catalogue import catalogue
        from eigenflow.presenting.figures.drawing import draw, our_style
        from eigenflow.presenting.pages.rendering import needs_browser

        entries = catalogue(self, with_target=False)
        main = [entry for entry in entries if entry.name.startswith(MAIN_FIGURES)]
        if any(entry.name.startswith("scores_by_") for entry in main):
            main = [entry for entry in main if entry.name != "scores"]
        pictures = {}
        for entry in main[:4]:
            with our_style():
                figure = draw(entry, self)
                figure.savefig(picture := io.BytesIO(), format="svg")
                if not needs_browser(picture.getvalue()):
                    figure.savefig(picture := io.BytesIO(), format="png", dpi=100)
            pictures[entry.title] = picture.getvalue()
        return pictures

    def _repr_html_(self) -> str:
        from eigenflow.presenting.pages.notebook import notebook_html

        return notebook_html(self.settings.name, self.findings, self._main_figures())


def _refuse_foreign(paths: Iterable[Path]) -> None:
    if foreign := next(iter(paths), None):
        raise in_the_way(foreign, remedy="save to another folder")
