"""analysis.bin: what figures need, beside the model, to be drawn again from a results folder."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from eigenflow.analysis.results import Decomposition, Excerpts, Screening
from eigenflow.analysis.scoring import Scoring
from eigenflow.analysis.steps import Analysis
from eigenflow.cleaning.results import Cleaned
from eigenflow.settings.keys import Settings
from eigenflow.tables.records import save_record


@dataclass(frozen=True)
class Snapshot:
    settings: Settings
    cleaned: Cleaned
    decomposition: Decomposition
    scoring: Scoring
    screening: Screening | None
    excerpts: Excerpts


def write_snapshot(path: Path, analysis: Analysis) -> None:
    """Without the rows, the paths, and anything that differs from run to run."""
    settings = Settings(figures=analysis.settings.figures, image=analysis.settings.image)
    spectrum = replace(analysis.spectrum, eigenvectors=np.empty(0), scores=None)
    snapshot = Snapshot(
        settings,
        replace(analysis.cleaned, table=replace(analysis.table, blocks=[])),
        replace(analysis.decomposition, spectrum=spectrum),
        analysis.scoring,
        analysis.screening,
        analysis.excerpts,
    )
    save_record(path, snapshot)
