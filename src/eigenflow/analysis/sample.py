"""The rows that figures and the report show: a seeded sample, plus unusual rows and rare values."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import Array

SAMPLE_ROWS = 60_000
UNUSUAL_ROWS = 200
SHOWN_COMPONENTS = 10
RARE_ROWS = 10  # of each value of a label, that are kept however few are drawn
LISTED_VALUES = 100  # a label with more has no legend that lists them all


@dataclass(frozen=True)
class Sample:
    """Some rows' ids, labels, scores and distances, for the figures and the report."""

    labels: dict[str, Array]  # numbers with NaN for a gap, or objects with None
    ids: Array
    positions: Array  # in the table
    scores: Array
    t2: Array  # as the outlier model measures them
    q: Array
    reasons: Array  # None for a row that is not flagged
    blamed: Array  # for a flagged row, the columns of its reason, and -1 for none;
    blamed_values: Array  # their values;
    expected: Array  # and what was expected of them
    excess: Array  # above 1, the row is past a limit
    drawn: Array  # False for a row that is here only for being unusual, or for a rare value

    def __getitem__(self, rows: Array) -> Sample:
        labels, *arrays = vars(self).values()
        return Sample({n: label[rows] for n, label in labels.items()}, *(a[rows] for a in arrays))

    def __len__(self) -> int:
        return len(self.ids)

    @staticmethod
    def join(samples: list[Sample]) -> Sample:
        labels, *arrays = zip(*(vars(sample).values() for sample in samples), strict=True)
        joined = {name: np.concatenate([own[name] for own in labels]) for name in labels[0]}
        return Sample(joined, *map(np.concatenate, arrays))

    def most_unusual(self, count: int) -> Array:
        return most_unusual(self.excess, count)

    def thinned(self) -> Sample:
        """The sample with only the drawn rows, the most unusual ones, and some of each value."""
        is_rare = self.with_rare_values(list(self.labels))
        return self[rows_to_keep(self.drawn | is_rare, self.excess)]

    def with_rare_values(self, labels: list[str], drawn: Array | None = None) -> Array:
        """Which further rows it takes to have `RARE_ROWS` of each value beside the `drawn` ones."""
        drawn = self.drawn if drawn is None else drawn
        is_needed, others = np.zeros(len(self), bool), np.flatnonzero(~drawn).tolist()
        for values in (self.labels[name] for name in labels):
            if values.dtype != object or len(set(values[:5000].tolist())) > LISTED_VALUES:
                continue
            counts = Counter(values[drawn].tolist())
            for row, value in zip(others, values[others].tolist(), strict=True):
                if counts[value] < RARE_ROWS:
                    counts[value] += 1
                    is_needed[row] |= len(counts) <= LISTED_VALUES
        return is_needed

    def fair(self) -> Sample:
        """The sample without the rows that were added to the drawn ones."""
        return self[np.flatnonzero(self.drawn)]


def most_unusual(excess: Array, count: int) -> Array:
    """Positions of the flagged rows, the most extreme first."""
    flagged = np.flatnonzero(excess > 1)
    return flagged[np.argsort(-excess[flagged], kind="stable")[:count]]


def rows_to_keep(drawn: Array, excess: Array) -> Array:
    """Positions of the rows that were drawn, and of the most unusual ones."""
    return np.union1d(np.flatnonzero(drawn), most_unusual(excess, UNUSUAL_ROWS))
