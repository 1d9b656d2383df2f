"""The columns that most set each group apart, by the v-test of FactoMineR's catdes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenflow.analysis.labelled import LabelledRows
from eigenflow.maths.blocks import Array, slices
from eigenflow.maths.sampling import sample_positions, sample_size

PROFILED_COLUMNS = 10
STRIP = 2000  # columns at a time, so that a wide sample is not held several times over


@dataclass(frozen=True)
class Profile:
    """A column in one group, against all rows that have the label."""

    group: str
    column: str
    mean: float
    overall: float
    effect: float  # in the column's deviations
    is_sure: bool  # allowing for the number of columns


@np.errstate(all="ignore")
def _contrasts(recorded: Array, members: Array, weights: Array) -> Array:
    """Four tables of groups by columns: their means, the overall ones, the effects, and v."""
    is_known, weighted = ~np.isnan(recorded), members * weights
    shift = np.nan_to_num(np.nanmean(recorded[:100], axis=0))
    values = np.where(is_known, recorded - shift, 0)
    totals, sums = weighted @ is_known, weighted @ values
    overall, means = sums.sum(axis=0) / totals.sum(axis=0), sums / totals
    variance = weighted.sum(axis=0) @ values**2 / totals.sum(axis=0) - overall**2
    effects = np.where(variance > 1e-20 * shift**2, (means - overall) / np.sqrt(variance), 0)
    counts = totals**2 / ((weighted * weights) @ is_known)
    whole = counts.sum(axis=0)
    v = np.abs(effects) * np.sqrt(counts * (whole - 1) / (whole - counts))
    return np.array(np.broadcast_arrays(means + shift, overall + shift, effects, np.nan_to_num(v)))


class Profiler:
    """Describes labels' groups from one sample of the recorded values, read when first needed."""

    def __init__(self, rows: LabelledRows) -> None:
        size = sample_size(len(rows.table.columns), fewest=500)
        self._rows, self._some = rows, sample_positions(len(rows.sample), size)

    @cached_property
    def _recorded(self) -> Array:
        return self._rows.table.unfilled().take(self._rows.sample.positions[self._some])

    def profiles(self, label: str, groups: list[str], worth: float) -> list[Profile]:
        """`worth` is that of a row, as evidence."""
        from scipy.special import ndtri  # slow to import

        table, weights = self._rows.table, self._rows.weights[self._some]
        values = self._rows.sample.labels[label][self._some]
        members = np.array([None if own is None else str(own) for own in values]) == np.c_[groups]
        strips = (self._recorded[:, own].astype(float) for own in slices(len(table.columns), STRIP))
        means, overall, effects, v = np.dstack(
            [_contrasts(own, members, weights) for own in strips]
        )
        means, overall, v = means + table.base_values, overall + table.base_values, v * worth**0.5
        sure, found = -ndtri(0.025 / v.size), []
        for g, group in enumerate(groups):
            largest = np.argsort(-np.abs(np.nan_to_num(effects[g])).round(10), kind="stable")
            for j in largest[:PROFILED_COLUMNS]:
                if v[g, j] > 1.96:
                    sizes = means[g, j], overall[g, j], effects[g, j]
                    found.append(Profile(group, table.columns[j], *sizes, bool(v[g, j] > sure)))
        return found
