"""What a PCA has seen so far, and the components that follow from it."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from eigenflow.errors import EigenflowError
from eigenflow.maths import spectrum
from eigenflow.maths.blocks import Array
from eigenflow.maths.components import count_to_keep
from eigenflow.maths.moments import Moments, column_moments, cross_moments
from eigenflow.maths.noise import noise_levels
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling


def absorb(
    earlier: "Solution | None", table: Array, copy: bool
) -> tuple[Moments, tuple[Array, ...]]:
    """The `moments` and `rows` of a solution for the earlier rows and these together."""
    held = earlier.own_rows() if earlier else ()
    if len(table) + (earlier.moments.rows if earlier else 0) < table.shape[1]:
        moments, rows = column_moments(table), (*held, table.copy() if copy else table)
    elif held:
        return cross_moments(np.vstack([*held, table])), ()
    else:
        moments, rows = cross_moments(table), ()
    return earlier.moments.merge(moments) if earlier else moments, rows


@dataclass(frozen=True)
class Solution:
    """Holds cross-products, or, while there are more columns than rows, the rows themselves."""

    moments: Moments
    rows: tuple[Array, ...]
    precision: Array
    components: int | float | str
    scale: bool
    whiten: bool
    borrowed: bool  # `rows` is the caller's own array, which `fit` does not copy

    def __getstate__(self) -> dict[str, Any]:
        """A pickled model must not carry the table that it was fitted to."""
        return vars(self) | {"rows": ()} if self.borrowed else vars(self)

    def own_rows(self) -> tuple[Array, ...]:
        if not self.borrowed:
            return self.rows
        now, then = column_moments(self.rows[0]) if self.rows else None, self.moments
        if not now or not np.allclose([now.mean, now.variance], [then.mean, then.variance], atol=0):
            raise EigenflowError(
                "To add rows to a table with more columns than rows, its earlier rows are needed, "
                "and those given to fit have been changed or were not saved. Use partial_fit for "
                "the first rows too."
            )
        return (self.rows[0].copy(),)

    @property
    def projection(self) -> Projection:
        return self._solved[0]

    def fitted_scores(self, table: Array) -> Array:
        projection, scores = self._solved
        if scores is None:
            return projection.scores(table)
        return scores[:, : len(projection.eigenvalues)] / projection.score_units

    @cached_property  # so that many calls of partial_fit cost one decomposition
    def _solved(self) -> tuple[Projection, Array | None]:
        scaling = Scaling.of(self.moments, self.precision, self.scale)
        if not scaling.varies.any():
            raise EigenflowError(
                f"Every column is constant over the {scaling.rows} sample(s) seen."
            )
        wanted = self.components if isinstance(self.components, int) else None
        if self.rows:
            table = self.rows[0] if len(self.rows) == 1 else np.vstack(self.rows)
            found = spectrum.from_gram(
                spectrum.gram_matrix(table, scaling, self.scale), table, scaling, wanted
            )
        else:
            found = spectrum.from_moments(self.moments, scaling, wanted)
        noise = noise_levels(scaling, found) if self.components == "auto" else None
        count = count_to_keep(self.components, found.eigenvalues, noise)
        if wanted and count < wanted:
            warnings.warn(
                f"n_components={wanted} is past the table's rank; keeping {count}.", stacklevel=2
            )
        return Projection.of(scaling, found, count, self.whiten), found.scores
