"""Categories as columns of zeros and ones: an indicator for each value."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from eigenflow.maths.blocks import Array


@dataclass(frozen=True)
class Coding:
    """The one-hot coding of a table's categories, with the row count of each value."""

    variables: list[str]  # the table's own analysed columns, numbers and categories, in order
    counts: dict[str, dict[str, int]]  # for each category, the fitted rows that have each value
    # For a category whose file had value labels, as SPSS's and Stata's do: each code's label.
    labels: dict[str, dict[str, str]] = field(default_factory=dict)

    @cached_property
    def columns(self) -> list[str]:
        """The columns' names, with each category's indicators in its place."""
        return [
            column
            for name in self.variables
            for column in (
                [f"{name}={value}" for value in self.counts[name]]
                if name in self.counts
                else [name]
            )
        ]

    @cached_property
    def owners(self) -> Array:
        """For each of `columns`, its position in `variables`."""
        sizes = [len(self.counts[name]) if name in self.counts else 1 for name in self.variables]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def is_indicator(self) -> Array:
        return np.array([name in self.counts for name in self.variables])[self.owners]

    @cached_property
    def rows(self) -> Array:
        """For each of `columns`, the rows that have its value. 0 for a number."""
        rows = np.zeros(len(self.owners), int)
        rows[self.is_indicator] = [n for own in self.counts.values() for n in own.values()]
        return rows

    @cached_property
    def free_columns(self) -> Array:
        """The positions of all columns but each category's commonest value, which its others imply.

        Categories come first, and those of many values before those that they might determine.
        """
        groups = np.split(np.arange(len(self.owners)), np.flatnonzero(np.diff(self.owners)) + 1)
        free = [
            np.delete(own, self.rows[own].argmax()) if self.is_indicator[own[0]] else own
            for own in sorted(groups, key=lambda own: -len(own))
        ]
        return np.concatenate(free)

    def spread(self, mean: Array) -> Array:
        """Each column's deviation once scaled. A value with share p gets the variance 1 - p."""
        return np.sqrt(np.where(self.is_indicator & (mean < 1), 1 - mean, 1))
