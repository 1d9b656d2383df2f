"""The sample on which labels are tested, and what its rows are worth as evidence."""

import numpy as np

from eigenflow.analysis.model import Model
from eigenflow.analysis.sample import Sample
from eigenflow.analysis.scoring import label_kinds
from eigenflow.analysis.target import group_codes
from eigenflow.analysis.tracking import codes_of, share_in_time
from eigenflow.maths import anova
from eigenflow.maths.blocks import Array
from eigenflow.maths.sampling import sample_positions
from eigenflow.tables.table import Table

JUDGED_ROWS = 5000


class LabelledRows:
    """A fair sample of the fitted rows, with their labels as numbers or codes."""

    def __init__(self, table: Table, model: Model, sample: Sample) -> None:
        weights, units = table.weights(), group_codes(table)
        is_sampled = np.zeros(table.rows, bool)
        is_sampled[sample.positions] = True
        # By content, so that the file's order has no say.
        positions = table.sample(len(sample), is_sampled)
        if weights is not None:
            positions = positions[weights[positions] > 0]
        self.sample = sample[np.searchsorted(sample.positions, positions)]
        self.table, self.kinds = table, label_kinds(table, model)
        self.weights = np.ones(len(positions)) if weights is None else weights[positions]
        self.units = None if units is None else units[positions]
        self.per_row = model.projection.scaling.rows / len(positions)
        self._values: dict[str, Array] = {}

    def values(self, label: str) -> Array:
        """A label's numbers or codes, with NaN for a gap."""
        if label not in self._values:
            own = self.sample.labels[label]
            self._values[label] = own if self.kinds[label] == "number" else codes_of(own)
        return self._values[label]

    def count(self, label: str) -> float:
        """About how many of the fitted rows have a label."""
        return float(self.per_row * np.sum(~np.isnan(self.values(label))))

    def design(self, label: str, rows: Array) -> Array:
        is_number = self.kinds[label] == "number"
        return anova.design_of(self.values(label)[rows], is_number, self.weights[rows])

    def having(self, *labels: str) -> Array:
        """The positions, in the sample, of enough rows that have these labels."""
        known = np.flatnonzero(~np.isnan(sum(map(self.values, labels))))
        return known[sample_positions(len(known), JUDGED_ROWS)]

    def worth(self, label: str, rows: Array, responses: Array) -> Array:
        """For each response, what a row is worth as evidence of a tie to the label."""
        worth, thinning = np.ones(responses.shape[1]), self.count(label) / len(rows)
        if self.units is not None and label != self.table.groups:
            centred = anova.weighted_about_mean(responses, self.weights[rows])
            effect = anova.design_effect(self.design(label, rows), centred, self.units[rows])
            worth = 1 / (1 + (effect - 1) * thinning)
        if timeline := self.table.timeline:
            order = timeline.of_rows(self.sample.positions[rows]).order
            is_number = self.kinds[label] == "number"
            share = share_in_time(self.values(label)[rows][order], responses[order], is_number)
            worth = np.minimum(worth, np.where(share < 0.5, share / thinning, share))
        return worth
