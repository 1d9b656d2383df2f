"""Running sums that tie each label to the components."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eigenflow.analysis.results import GroupMoments, LabelAssociation
from eigenflow.analysis.sample import LISTED_VALUES, RARE_ROWS
from eigenflow.base.names import in_natural_order
from eigenflow.maths import associations
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments, cross_moments

if TYPE_CHECKING:
    import polars as pl

MOST_GROUPS = 20_000  # past this a label is a name, not a category, and is not measured


@dataclass
class GroupSums:
    """One block's sums of scores for each value of a categorical label."""

    groups: list[object]
    sums: Array  # as `group_sums` gives them
    examples: Array  # the first few rows of each, unless they are too many to list


BlockSums = Moments | GroupSums | None


def measure(label: pl.Series, kind: str, scores: Array, weights: Array | None) -> BlockSums:
    """One block's sums, over the rows that have the label."""
    import polars as pl

    counted = label.is_not_null().to_numpy() & (True if weights is None else weights > 0)
    if not counted.all():
        label, scores = label.filter(counted), scores[counted]
        weights = None if weights is None else weights[counted]
    if not len(label):
        return None
    if kind == "number":
        return cross_moments(np.column_stack([scores, label.to_numpy()]), weights)
    label = label.cast(pl.String)
    groups = label.unique(maintain_order=True)
    if len(groups) > MOST_GROUPS:  # enough for `LabelSums` to give up on it
        return GroupSums(list(range(len(groups))), np.zeros((len(groups), 3, 1)), np.empty(0, int))
    codes = label.cast(pl.Enum(groups)).to_physical().to_numpy().astype(np.intp)
    sums = associations.group_sums(codes, len(groups), scores, weights)
    firsts = _first_rows(codes) if len(groups) <= LISTED_VALUES else codes[:0]
    return GroupSums(groups.to_list(), sums, np.flatnonzero(counted)[firsts])


def _first_rows(codes: Array) -> Array:
    order, sizes = np.argsort(codes.astype(np.uint8), kind="stable"), np.bincount(codes)
    return order[np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes) < RARE_ROWS]


class LabelSums:
    """Accumulates one label's sums over blocks, to give its association with the components."""

    def __init__(self, components: int) -> None:
        self.moments: Moments | None = None
        self.positions: dict[object, int] = {}
        self.sums = np.zeros((0, 3, components + 1))

    @property
    def too_many_groups(self) -> bool:
        return len(self.positions) > MOST_GROUPS

    def add(self, block: BlockSums) -> None:
        if isinstance(block, Moments):
            self.moments = self.moments.merge(block) if self.moments else block
        elif block and not self.too_many_groups:
            rows = [self.positions.setdefault(group, len(self.positions)) for group in block.groups]
            self.sums = np.pad(
                self.sums, [(0, len(self.positions) - len(self.sums)), (0, 0), (0, 0)]
            )
            self.sums[rows] += block.sums

    def _association(self) -> tuple[associations.Association | None, bool]:
        """The association, and whether the label is neither constant nor nearly unique."""
        if self.moments:
            association = associations.with_number(self.moments)
            return association, not np.isnan(association.value).all()
        if not self.positions or self.too_many_groups:
            return None, False
        groups, rows = len(self.positions), self.sums[:, 0, 0].sum() ** 2 / self.sums[:, 1, 0].sum()
        return associations.with_groups(self.sums), bool(1 < groups <= rows / 2 + 1e-9)

    def result(self, label: str, kind: str, part: slice, variances: Array) -> LabelAssociation:
        """The label's association with this `part` of the scores, which has these `variances`."""
        association, is_telling = self._association()
        if association is None:
            nothing = np.full(len(variances), np.nan)
            return LabelAssociation(label, kind, nothing, np.zeros(len(variances)), None)
        shares = association.value[part], association.adjusted[part]
        strength = float(np.average(shares[1][:2], weights=variances[:2].clip(1e-300)))
        return LabelAssociation(
            label,
            kind,
            *shares,
            strength if is_telling else None,
            groups=self._moments(part) if self.positions and is_telling else None,
        )

    def _moments(self, part: slice) -> GroupMoments:
        names = sorted(map(str, self.positions), key=in_natural_order)
        sums = self.sums[[self.positions[name] for name in names]]
        weights, squared, rows = sums[:, :, 0].T
        totals, squares, _ = sums[:, :, 1:][..., part].swapaxes(0, 1)
        means = totals / weights[:, None]
        about_means = np.maximum(squares - totals * means, 0)
        return GroupMoments(
            names, rows.astype(int), weights, weights**2 / squared, means, about_means
        )
