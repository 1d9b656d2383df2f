"""Which columns follow from others, with an equation for each; and which few say the most."""

from dataclasses import replace

import numpy as np

from eigenflow.analysis.decomposition import correlations_of
from eigenflow.analysis.results import Dimension, Shortlist
from eigenflow.maths import rounding, shortlist
from eigenflow.maths.blocks import Array, sample_positions
from eigenflow.maths.dependencies import Dependency, find_dependencies
from eigenflow.maths.equations import check_equation
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum
from eigenflow.tables.table import Table

CHECKED_CELLS = 20_000_000
SHORTLIST_SHARE = 0.95


def _checked(table: Table, found: list[Dependency], near_r2: float) -> list[Dependency]:
    """Those that the rows bear out, each with the R squared that they give it as printed."""
    if not found:
        return []
    used = np.unique([j for d in found for j in (d.column, *d.equation.terms)])
    # Long equations are many times the work, so they get fewer rows.
    work = max(len(used), sum(len(d.equation.terms) + 1 for d in found))
    positions = sample_positions(table.rows, max(CHECKED_CELLS // work, 300))
    if (weights := table.weights()) is not None:
        positions = positions[weights[positions] > 0]
    rows = np.asfortranarray(table.unfilled().take(positions, used), float)
    bases, kept = table.base_values, []
    for dependency in found:
        involved = [*dependency.equation.terms, dependency.column]
        check = check_equation(
            dependency.equation, rows[:, np.searchsorted(used, involved)], bases[involved]
        )
        least = near_r2 if dependency.kind == "near" else 0.99
        # Filled cells or a sample may leave too little to go by. The cross-products then stand.
        is_whole = check.rows == table.rows
        # An exact relation holds in every row, though its printed digits may not show it in all.
        holds = check.r2 > least if dependency.kind == "exact" else check.usual_r2 > 4 * least - 3
        if check.is_anecdotal or (check.rows > 20 and not holds):
            continue
        r2 = (
            check.r2
            if is_whole or (len(positions) == table.rows and check.rows > 20)
            else dependency.equation.r2
        )
        kept.append(replace(dependency, equation=replace(dependency.equation, r2=r2)))
    return kept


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
    search = find_dependencies(correlate, scaling, means, rounding_variance, rank, near_r2)
    found = _checked(table, search.found, near_r2 or 1)
    lost = {d.column: d.kind for d in search.found}
    for dependency in found:
        del lost[dependency.column]
    # What rounding seemed to take comes back. An exact relation lowers the rank all the same.
    dimension = search.dimension + list(lost.values()).count("rounding")
    sparse = [column for column, kind in lost.items() if kind == "exact"]
    is_bounded = search.rows_ran_out or (rank == scaling.rows - 1 < len(scaling.active))
    return Dimension(rank, min(dimension, rank or dimension), is_bounded, found, sparse)


def examine_columns(
    table: Table, moments: Moments, scaling: Scaling, spectrum: Spectrum, near_r2: float
) -> Dimension:
    """With a target, the shortlist is left to selection."""
    dimension = find_dimension(table, moments, spectrum.rank, near_r2)
    if table.target:
        return dimension
    chosen, cumulative = shortlist.for_variance(
        spectrum.eigenvalues, spectrum.eigenvectors, spectrum.total, SHORTLIST_SHARE
    )
    return replace(dimension, shortlist=Shortlist(scaling.active[chosen].tolist(), cumulative))
