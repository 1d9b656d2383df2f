"""What a PCA has seen so far, and the components that follow from it."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenflow.errors import EigenflowError
from eigenflow.maths import spectrum
from eigenflow.maths.blocks import Array
from eigenflow.maths.components import count_to_keep
from eigenflow.maths.moments import Moments, column_moments, cross_moments
from eigenflow.maths.noise import noise_levels
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling


@dataclass(frozen=True)
class Solution:
    """Holds cross-products, or, while there are more columns than rows, the rows themselves."""

    moments: Moments
    rows: tuple[Array, ...]
    precision: Array
    components: int | float | str
    scale: bool
    whiten: bool

    @staticmethod
    def absorb(earlier: "Solution | None", table: Array) -> tuple[Moments, tuple[Array, ...]]:
        """The `moments` and `rows` of the earlier rows and these together."""
        held = earlier.rows if earlier else ()
        if len(table) + (earlier.moments.rows if earlier else 0) < table.shape[1]:
            moments, rows = column_moments(table), (*held, table.copy(order="K"))
        elif held:
            return cross_moments(np.vstack([*held, table])), ()
        else:
            moments, rows = cross_moments(table), ()
        return earlier.moments.merge(moments) if earlier else moments, rows

    @cached_property  # so that many calls of partial_fit cost one decomposition
    def projection(self) -> Projection:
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
        noise = noise_levels(scaling.rows, scaling.variances) if self.components == "auto" else None
        count = count_to_keep(self.components, found.eigenvalues, noise)
        if wanted and count < wanted:
            warnings.warn(
                f"n_components={wanted} is past the table's rank; keeping {count}.", stacklevel=2
            )
        return Projection.of(scaling, found, count, self.whiten)
