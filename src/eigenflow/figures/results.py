"""The cached results that figures draw from, each opened when it is first needed."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenflow import storage
from eigenflow.maths.blocks import Array
from eigenflow.model import Model
from eigenflow.report.findings import percent
from eigenflow.table import Table
from eigenflow.writers import read_rows

if TYPE_CHECKING:
    from eigenflow.sample import Sample


class Results:
    def __init__(self, files: Any, settings: dict[str, Any]) -> None:
        self.files, self.settings, self.image = files, settings["figures"], settings["image"]
        self.table = Table.load(Path(files.table))
        self.model = Model.load(Path(files.model))
        self.record = storage.read_json(Path(files.project, "record.json"))
        self.components = len(self.model.projection.eigenvalues)
        self.names = [self.table.columns[j] for j in self.model.projection.scaling.active]
        self.selection = read_rows(Path(files.selection[0])) if files.selection else []
        self.evaluation = read_rows(Path(files.evaluation[0])) if files.evaluation else []

    @cached_property
    def sample(self) -> "Sample":
        from eigenflow.sample import Sample  # polars must not start before the process forks

        return Sample.load(Path(self.files.project))

    @cached_property
    def drawn(self) -> "Sample":
        """A fair sample: without the rows that were added for being unusual."""
        return self.sample[self.sample.drawn.nonzero()[0]]

    def spectrum(self, name: str) -> Array:
        return np.load(Path(self.files.spectrum, f"{name}.npy"), mmap_mode="r")

    def axis(self, component: int) -> str:
        return f"PC{component + 1} ({percent(self.record['proportions'][component])} of variance)"
