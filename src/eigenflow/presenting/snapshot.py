"""analysis.bin: what figures need, beside the model, to be drawn again from a results folder.

Later versions must open it. So a tag never changes, a new field has a default, and any other
change to these records takes a new `FORMAT_VERSION` and a migration in `_build`.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenflow.analysis.differences import Differences, LabelTest
from eigenflow.analysis.drift import Drift
from eigenflow.analysis.profiles import Profile
from eigenflow.analysis.results import (
    Course,
    Decomposition,
    Excerpts,
    GroupMoments,
    LabelAssociation,
    NewRow,
    NewRows,
    Screening,
    Shortlist,
)
from eigenflow.analysis.sample import Sample
from eigenflow.analysis.scoring import FewRows, Scoring
from eigenflow.analysis.steps import Analysis
from eigenflow.analysis.ties import Tie
from eigenflow.analysis.tracking import SizeEffect
from eigenflow.base.errors import EigenflowError
from eigenflow.cleaning.adjusting import Adjustment
from eigenflow.cleaning.results import Account, Cleaned, ColumnFacts, Recipe
from eigenflow.maths.correspondence import Margins
from eigenflow.maths.imputation import FillCovariance, Filler
from eigenflow.maths.moments import Moments
from eigenflow.maths.spectrum import Spectrum
from eigenflow.settings.figures import Figures, Plot
from eigenflow.settings.keys import File, Metadata, Pivot, Read, Selection, Settings
from eigenflow.tables.coding import Coding
from eigenflow.tables.records import load_record, save_record
from eigenflow.tables.table import Table

FORMAT_VERSION = 2  # a file without a version is of the first


@dataclass(frozen=True)
class Snapshot:
    """The settings, and some steps under their names in `Analysis`."""

    settings: Settings
    cleaned: Cleaned
    decomposition: Decomposition
    scoring: Scoring
    screening: Screening | None
    excerpts: Excerpts
    label_tests: Differences = field(default_factory=Differences)
    new_rows: dict[str, NewRows] = field(default_factory=dict)


TAGS: dict[str, type] = {
    "Account": Account,
    "Adjustment": Adjustment,
    "Cleaned": Cleaned,
    "Coding": Coding,
    "ColumnFacts": ColumnFacts,
    "Course": Course,
    "Drift": Drift,
    "Decomposition": Decomposition,
    "Differences": Differences,
    "Doubt": FillCovariance,
    "Excerpts": Excerpts,
    "FewRows": FewRows,
    "Figures": Figures,
    "File": File,
    "Filler": Filler,
    "GroupMoments": GroupMoments,
    "LabelAssociation": LabelAssociation,
    "LabelTest": LabelTest,
    "Margins": Margins,
    "Metadata": Metadata,
    "Moments": Moments,
    "NewRow": NewRow,
    "NewRows": NewRows,
    "Pivot": Pivot,
    "Plot": Plot,
    "Profile": Profile,
    "Read": Read,
    "Recipe": Recipe,
    "Sample": Sample,
    "Scoring": Scoring,
    "Screening": Screening,
    "Selection": Selection,
    "Settings": Settings,
    "Shortlist": Shortlist,
    "SizeEffect": SizeEffect,
    "Snapshot": Snapshot,
    "Spectrum": Spectrum,
    "Table": Table,
    "Tie": Tie,
}
# Fields that the first version had under other names.
_RENAMED = {("Cleaned", "doubt"): "fill_covariance", ("Account", "outranked"): "below_top"}


def portable(figures: Figures) -> Figures:
    """The settings with the content of any style file in its place."""
    if not figures.style_file:
        return figures
    from eigenflow.presenting.figures.style import settings_of  # matplotlib is slow to import

    own = settings_of(figures).items()
    simple = str | float | int | list | None
    return replace(figures, style={k: v if isinstance(v, simple) else str(v) for k, v in own})


def write_snapshot(path: Path, analysis: Analysis) -> None:
    """Write it without the rows, the paths, and anything that differs from run to run."""
    settings = Settings(figures=portable(analysis.settings.figures), image=analysis.settings.image)
    spectrum = replace(analysis.spectrum, eigenvectors=np.empty(0), scores=None)
    snapshot = Snapshot(
        settings,
        replace(
            analysis.cleaned,
            table=replace(analysis.table, blocks=[], order=None, copies=None, timeline=None),
            fill_covariance=None,
        ),
        replace(analysis.decomposition, spectrum=spectrum),
        replace(analysis.scoring, index=None),
        analysis.screening,
        analysis.excerpts,
        analysis.label_tests,
        {stem: replace(new, decisions=[]) for stem, new in analysis.new_rows.items()},
    )
    tags = {kind: tag for tag, kind in TAGS.items()}
    save_record(path, {"version": FORMAT_VERSION, "snapshot": snapshot}, tags)


def _build(tag: str, values: dict[str, Any]) -> Any:
    return TAGS[tag](**{_RENAMED.get((tag, name), name): value for name, value in values.items()})


def read_snapshot(path: Path) -> Snapshot:
    try:
        saved = load_record(path, _build, mapped=False)
        if isinstance(saved, Snapshot):
            return saved
        if saved["version"] <= FORMAT_VERSION:
            return saved["snapshot"]
        problem = "is from a later version of eigenflow"
    except FileNotFoundError:
        problem = "is absent"
    except ValueError, KeyError, TypeError, IndexError:
        problem = "is damaged, or from a later version of eigenflow"
    raise EigenflowError(
        f"{path} {problem}, so the figures cannot be drawn again. They are in the folder figures/ "
        "beside it; or run the analysis again."
    )
