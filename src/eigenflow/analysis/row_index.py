"""What the report's search needs of the rows that are not in its sample."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eigenflow.analysis.model import Model
from eigenflow.analysis.sample import SHOWN_COMPONENTS
from eigenflow.maths.blocks import Array
from eigenflow.tables.stores import Columns
from eigenflow.tables.table import Table

if TYPE_CHECKING:
    import polars as pl

MOST_ROWS = 500_000
CODED_VALUES, COUNTED_VALUES = 255, 2000
KEY_BITS = 44  # two of half a million ids share a key in under 1% of tables
_MIXER = np.uint64(0xBF58476D1CE4E5B9)


@dataclass(frozen=True)
class RowIndex:
    """Past `MOST_ROWS`, it has only the counts."""

    counts: dict[str, dict[str, int]]  # of each label's values, in order of appearance
    gaps: dict[str, int]
    keys: Array  # of the ids
    scores: Array  # in deviations, as float16
    codes: dict[str, Array]  # positions in `counts`, with CODED_VALUES for a gap


def keys_of(ids: pl.Series) -> Array:
    """Each id's hash: the sum over its UTF-8 bytes of a mix of each with its place.

    lookup.js computes the same for what the reader types.
    """
    sizes = ids.str.len_bytes().to_numpy().astype(np.int64)
    ends, text = np.cumsum(sizes), np.frombuffer(ids.str.join().item().encode(), np.uint8)
    terms = ((np.arange(len(text)) - np.repeat(ends - sizes, sizes)) * 256 + text).view(np.uint64)
    for _ in range(2):
        terms = (terms + np.uint64(1)) * _MIXER
        terms ^= terms >> np.uint64(31)
    sums = np.append(np.uint64(0), np.cumsum(terms))
    return np.asarray((sums[ends] - sums[ends - sizes]) >> np.uint64(64 - KEY_BITS))


class Indexer:
    """Builds a `RowIndex` from the scored blocks, in their order."""

    def __init__(self, table: Table, model: Model) -> None:
        self._id, self._has_rows = table.id, table.rows <= MOST_ROWS
        self._kinds = table.labels
        self._deviations = np.sqrt(model.shown.score_variances[:SHOWN_COMPONENTS]).clip(1e-300)
        self._counts: dict[str, Counter[str]] = {}
        self._gaps = Counter[str]()
        self._keys, self._scores = [np.empty(0, np.uint64)], list[Array]()
        self._codes: dict[str, list[Array]] = {}

    def add(self, labels: Columns, scores: Array) -> None:
        for name in [*labels][1:]:
            self._gaps[name] += labels[name].null_count()
            counts = self._counts.setdefault(name, Counter())
            if self._kinds.get(name) != "number" and len(counts) <= COUNTED_VALUES:
                self._count(name, labels[name].cast(str), counts)
        if self._has_rows:
            self._keys.append(keys_of(labels[self._id].cast(str)))
            self._scores.append(
                (scores[:, :SHOWN_COMPONENTS] / self._deviations).astype(np.float16)
            )

    def _count(self, name: str, column: pl.Series, counts: Counter[str]) -> None:
        import polars as pl

        known = column.drop_nulls()
        values = known.unique(maintain_order=True).head(COUNTED_VALUES + 1)
        counts.update(dict(zip(values, known.unique_counts(), strict=False)))
        if self._has_rows and len(counts) <= CODED_VALUES:
            codes = column.cast(pl.Enum(list(counts))).to_physical().fill_null(CODED_VALUES)
            self._codes.setdefault(name, []).append(codes.to_numpy().astype(np.uint8))

    def result(self) -> RowIndex:
        counts = {n: dict(own) for n, own in self._counts.items() if 0 < len(own) <= COUNTED_VALUES}
        coded = [name for name in self._codes if 0 < len(self._counts[name]) <= CODED_VALUES]
        return RowIndex(
            counts,
            dict(self._gaps),
            np.concatenate(self._keys),
            np.concatenate(self._scores) if self._scores else np.empty((0, 0), np.float16),
            {name: np.concatenate(self._codes[name]) for name in coded},
        )
