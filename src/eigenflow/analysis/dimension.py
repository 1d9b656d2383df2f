"""The table's true dimension, and an equation for each dependent column."""

from eigenflow.analysis.decomposition import correlations_of
from eigenflow.analysis.results import Dimension
from eigenflow.maths import rounding
from eigenflow.maths.blocks import Array, sample_positions
from eigenflow.maths.dependencies import find_dependencies
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import Scaling
from eigenflow.tables.table import Table


def find_dimension(
    table: Table, moments: Moments, rank: int | None, near_r2: float | None
) -> Dimension:
    """Without `near_r2`, only the columns that add no dimension are sought."""

    def rounding_variance(columns: Array) -> Array:
        # Filled cells have no written decimals, so they are left out.
        sample = table.unfilled().take(sample_positions(table.rows, rounding.SAMPLE_ROWS), columns)
        return rounding.rounding_variance(sample, table.precision[columns])

    scaling = Scaling.of(moments, table.precision, True)
    correlate, means = correlations_of(table, moments), scaling.mean + table.base_values
    found = find_dependencies(correlate, scaling, means, rounding_variance, rank, near_r2)
    is_bounded = found.rows_ran_out or (rank == scaling.rows - 1 < len(scaling.active))
    return Dimension(rank, found.dimension, is_bounded, found.found)
