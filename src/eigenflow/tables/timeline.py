"""The order of a table's rows in time."""

from dataclasses import dataclass, replace

import numpy as np

from eigenflow.maths.blocks import Array

MARGIN = 0.1  # of the rows: so many on each side of a held-out block are too like it to be fitted


@dataclass(frozen=True)
class Timeline:
    order: Array  # the rows' positions: one series after another, each in time order
    series: Array  # along `order`, a number for each row's series
    effective_share: float = 1.0  # the independent rows that one row is worth
    persistence: float = 0.0  # the columns' median correlation with their previous values

    def of_rows(self, positions: Array) -> Timeline:
        """The timeline of a table that is made of these rows, in this order."""
        places = np.full(len(self.order), -1)
        places[positions] = np.arange(len(positions))
        kept = places[self.order] >= 0
        return replace(self, order=places[self.order][kept], series=self.series[kept])

    def thinned(self, size: int) -> Array:
        """At most so many rows, evenly spread and in order. They show what changes slowly."""
        return self.order[:: -(-len(self.order) // size)]

    def stretch(self, size: int) -> slice:
        """At most so many neighbours from the middle of `order`. They show what changes fast."""
        start = max(len(self.order) - size, 0) // 2
        return slice(start, start + size)

    def steps(self, size: int) -> tuple[Array, Array]:
        """Within a `stretch`: the rows that follow another of their series, and those others."""
        order, series = self.order[self.stretch(size)], self.series[self.stretch(size)]
        follows = np.flatnonzero(series[1:] == series[:-1])
        return order[follows + 1], order[follows]

    def blocks(self, count: int) -> Array:
        """For each row, which of so many runs of neighbours it lies in."""
        return np.argsort(self.order) * count // len(self.order)

    def splits(self, count: int) -> list[tuple[Array, Array]]:
        """For cross-validation: the rows to fit, and the run of rows that is held out."""
        rows = len(self.order)
        margin = int(min(2 / self.effective_share, MARGIN * rows))
        ends = np.linspace(0, rows, count + 1).astype(int)
        return [
            (
                np.sort(
                    np.append(self.order[: max(start - margin, 0)], self.order[stop + margin :])
                ),
                np.sort(self.order[start:stop]),
            )
            for start, stop in zip(ends[:-1], ends[1:], strict=True)
        ]
