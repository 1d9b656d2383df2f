"""The rows that figures and the report show: a seeded sample, plus the most unusual rows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from eigenflow.maths.blocks import Array

SAMPLE_ROWS = 60_000
UNUSUAL_ROWS = 200
SHOWN_COMPONENTS = 10


@dataclass(frozen=True)
class Sample:
    labels: pl.DataFrame  # the id, then the labels
    scores: Array
    t2: Array
    q: Array
    excess: Array  # above 1, the row is past a limit
    drawn: Array  # False for a row that is here only because it is unusual

    def __getitem__(self, rows: Array) -> "Sample":
        return Sample(**{name: value[rows] for name, value in vars(self).items()})

    def __len__(self) -> int:
        return len(self.labels)

    @staticmethod
    def join(samples: list["Sample"]) -> "Sample":
        arrays = {
            n: np.concatenate([getattr(s, n) for s in samples])
            for n in vars(samples[0])
            if n != "labels"
        }
        return Sample(pl.concat([sample.labels for sample in samples], rechunk=True), **arrays)

    def most_unusual(self, count: int) -> Array:
        """Positions of the flagged rows, the most extreme first."""
        flagged = np.flatnonzero(self.excess > 1)
        return flagged[np.argsort(-self.excess[flagged], kind="stable")[:count]]

    def thinned(self) -> "Sample":
        return self[np.union1d(np.flatnonzero(self.drawn), self.most_unusual(UNUSUAL_ROWS))]

    def save(self, folder: Path) -> None:
        self.labels.write_ipc(folder / "sample.arrow")
        np.savez(
            folder / "sample.npz", **{n: value for n, value in vars(self).items() if n != "labels"}
        )

    @classmethod
    def load(cls, folder: Path) -> "Sample":
        with (folder / "sample.arrow").open("rb") as file, np.load(folder / "sample.npz") as arrays:
            return cls(pl.read_ipc(file), **arrays)
