"""Which columns follow from others, with an equation for each; and which few say the most."""

from dataclasses import replace
from functools import partial

import numpy as np

from eigenflow.analysis.correlations import correlations_of
from eigenflow.analysis.results import Determined, Dimension, Shortlist
from eigenflow.analysis.series import changes_of
from eigenflow.analysis.target import group_codes
from eigenflow.maths import correlations, rounding, shortlist
from eigenflow.maths.blocks import Array
from eigenflow.maths.dependencies import (
    ROUNDING_R2,
    SHORT,
    Dependencies,
    Dependency,
    find_dependencies,
)
from eigenflow.maths.equations import SPARE_ROWS, abridged, check_equation
from eigenflow.maths.formulas.checking import Formula
from eigenflow.maths.intrinsic import IntrinsicDimension, intrinsic_dimension
from eigenflow.maths.moments import Moments, cross_moments
from eigenflow.maths.sampling import sample_size
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum
from eigenflow.tables.table import Table, table_of

EXACT_R2 = 0.9999  # shortening an equation's numbers for print costs a tenth of what this leaves
CHANGES_R = 0.3
SHORTLIST_SHARE = 0.95
CURVED_COLUMNS = 20_000


def _holds_for_changes(table: Table, dependency: Dependency) -> bool:
    """Whether an equation also fits the changes in time. Series that wander can fit by chance."""
    if not table.timeline:
        return True
    columns = np.array([*dependency.equation.terms, dependency.column])
    changes = changes_of(table, table.timeline, columns, 2000)
    if len(changes) < 4:
        return True
    both = np.column_stack([changes[:, :-1] @ dependency.equation.coefficients, changes[:, -1]])
    r = correlations.from_rows(both)(np.array([0]), np.array([1]))[0, 0]
    return bool(r > max(CHANGES_R, 3 / np.sqrt(len(changes))))


def _checked(
    table: Table, found: list[Dependency], near_r2: float
) -> tuple[list[Dependency], list[int]]:
    """Those that the rows bear out, each with the R squared that they give it as printed.

    With them come the columns whose exact relation rests on only a few rows.
    """
    sparse: list[int] = []
    if not found:
        return [], sparse
    used = np.unique([j for d in found for j in (d.column, *d.equation.terms)])
    # Long equations are many times the work, so they get fewer rows.
    work = max(len(used), sum(len(d.equation.terms) + 1 for d in found))
    positions = table.sample(sample_size(work, cost=0.4, fewest=300, most=table.rows))
    if (weights := table.weights()) is not None:
        positions = positions[weights[positions] > 0]
    rows = np.asfortranarray(table.unfilled().take(positions, used), float)
    some = rows[:: max(len(rows) // 200, 1)]
    usual = (
        np.ma.median(np.ma.masked_invalid(some), axis=0).filled(0)
        if np.isnan(some).any()
        else np.median(some, axis=0)
    )
    departures, usual, kept = rows - usual, usual + table.base_values[used], []
    for dependency in found:
        involved = np.searchsorted(used, [*dependency.equation.terms, dependency.column])
        check = check_equation(dependency.equation, departures[:, involved], usual[involved])
        least = {"exact": EXACT_R2, "rounding": ROUNDING_R2, "near": near_r2}[dependency.kind]
        # Filled cells or a sample may leave too little to go by. The cross-products then stand.
        is_whole = check.rows == table.rows
        # An exact relation holds in every row, though its printed digits may not show it in all.
        holds = check.r2 > least if dependency.kind == "exact" else check.usual_r2 > 4 * least - 3
        if check.is_anecdotal and dependency.kind == "exact":
            sparse.append(dependency.column)
        if dependency.kind == "near" and not _holds_for_changes(table, dependency):
            continue
        if check.is_anecdotal or (check.rows > 20 and not holds):
            continue
        r2 = (
            check.r2
            if is_whole or (len(positions) == table.rows and check.rows > 20)
            else dependency.equation.r2
        )
        equation = replace(abridged(dependency.equation), r2=r2)
        kept.append(replace(dependency, equation=equation))
    return kept, sparse


def _renumbered(dependency: Dependency, columns: Array) -> Dependency:
    """A dependency among these columns, by their positions in the table."""
    equation = replace(dependency.equation, terms=columns[dependency.equation.terms].tolist())
    return Dependency(int(columns[dependency.column]), dependency.kind, equation)


def _search(
    table: Table, moments: Moments, rank: int | None, near_r2: float | None
) -> Dependencies:
    """A category's own indicators add up to 1, which is no finding, so one of them is left out."""
    order = table.coding.free_columns if table.coding else np.arange(len(table.columns))
    correlate = correlations_of(table, moments)

    def rounding_variance(columns: Array) -> Array:
        # Filled cells have no written decimals, so they are left out.
        size = sample_size(len(columns), cost=10, most=1000)
        positions = table.sample(size)
        sample = table.unfilled().take(positions, order[columns])
        return rounding.rounding_variance(sample, table.precision[order[columns]])

    scaling = Scaling.of(moments.diagonal().take(order), table.precision[order], True)
    search = find_dependencies(
        lambda left, right: correlate(order[left], order[right]),
        scaling,
        scaling.mean + table.base_values[order],
        rounding_variance,
        rank,
        near_r2,
        table.is_large,
    )
    found = [_renumbered(dependency, order) for dependency in search.found]
    is_bounded = search.rows_ran_out or (rank == scaling.rows - 1 < len(scaling.active))
    return replace(search, found=sorted(found, key=lambda d: d.column), rows_ran_out=is_bounded)


def _search_rows(table: Table, rows: Array, near_r2: float | None) -> list[Dependency]:
    """The dependencies among the complete ones of these rows of the table."""
    complete = rows[~np.isnan(rows).any(axis=1)]
    if len(complete) < 2 * rows.shape[1] + SPARE_ROWS:
        return []
    own = replace(table.with_rows(complete), bases=table.bases)
    return _search(own, cross_moments(complete), None, near_r2).found


def dependencies_among(rows: Array, columns: Array) -> list[Dependency]:
    """The exact and rounding dependencies in some rows, whose columns have these positions."""
    table = table_of(rows, list(map(str, columns)), {})
    return [_renumbered(found, columns) for found in _search_rows(table, rows, None)]


def _on_recorded_values(table: Table, search: Dependencies, near_r2: float | None) -> Dependencies:
    """The search's result, with each relation fitted to the rows that have all its values.

    Filling blurs an exact relation, and can feign one. So the filled table and the complete rows
    only propose sets of columns.
    """
    rows = table.unfilled().take(table.fitted_sample(sample_size(len(table.columns), cost=4)))
    has_gaps, found = np.isnan(rows).any(axis=0), dict[int, Dependency]()
    for proposed in [*search.found, *_search_rows(table, rows, near_r2)]:
        involved = np.array([*proposed.equation.terms, proposed.column])
        own = [proposed] if proposed in search.found else []
        if has_gaps[involved].any() or not own:
            part = replace(table, columns=[table.columns[j] for j in involved], coding=None)
            refitted = _search_rows(part, rows[:, involved], near_r2)
            own = [_renumbered(d, involved) for d in refitted if d.column == len(involved) - 1]
        if own and (proposed.column not in found or found[proposed.column].kind == "near"):
            found[proposed.column] = own[0]
    before, after = (sum(d.kind != "near" for d in own) for own in (search.found, found.values()))
    dimension = search.dimension + before - after
    return replace(search, found=[found[j] for j in sorted(found)], dimension=dimension)


def _determined(table: Table, found: list[Dependency]) -> list[Determined]:
    exact = {d.column: d.equation.terms for d in found if d.kind == "exact"}
    determined = []
    for owner in np.unique(table.owners[list(exact)]) if table.coding else ():
        own = np.flatnonzero(table.owners == owner).tolist()
        if len(own) > 1 and sum(j in exact for j in own) == len(own) - 1:
            determined.append(Determined(own, sorted({t for j in own for t in exact.get(j, [])})))
    return determined


def find_dimension(
    table: Table, moments: Moments, rank: int | None, near_r2: float | None
) -> Dimension:
    """Find the table's dimension, and the columns that follow from others.

    Without `near_r2`, only the columns that add no dimension are sought.
    """
    if not table.has_matrix:
        return Dimension(rank, rank, False, [], [], [], searched=0)
    search = _search(table, moments, rank, near_r2)
    if table.is_filled and not search.rows_ran_out:
        search = _on_recorded_values(table, search, near_r2)
    determined = _determined(table, search.found)
    accounted = {j for whole in determined for j in whole.columns}
    if search.rows_ran_out:  # so a long equation may only have used up the rows that it concerns
        longest = max(table.rows // 2, SHORT)
        exact = (d for d in search.found if d.kind == "exact")
        accounted |= {d.column for d in exact if len(d.equation.terms) > longest}
    search = replace(search, found=[d for d in search.found if d.column not in accounted])
    found, sparse = _checked(table, search.found, near_r2 or 1)
    lost = {d.column: d.kind for d in search.found}
    for dependency in found:
        del lost[dependency.column]
    # What rounding seemed to take comes back. An exact relation lowers the rank all the same.
    dimension = search.dimension + list(lost.values()).count("rounding")
    dimension = min(dimension, rank or dimension)
    return Dimension(
        rank, dimension, search.rows_ran_out, found, sparse, determined, search.searched
    )


def _from_leading(
    table: Table, moments: Moments, scaling: Scaling, spectrum: Spectrum
) -> Shortlist:
    """A shortlist of columns, chosen by the leading components and then measured on the table."""
    loadings = spectrum.eigenvectors.T * np.sqrt(spectrum.eigenvalues[: len(spectrum.eigenvectors)])
    chosen = shortlist.by_factors(loadings, scaling.variances, shortlist.FEWEST_STEPS)
    sizes, columns = np.sqrt(scaling.variances), scaling.active[chosen]
    covariances = correlations_of(table, moments)(scaling.active, columns) * np.outer(
        sizes, sizes[chosen]
    )
    shares = shortlist.reproduced(covariances, chosen, spectrum.total)
    count = int(np.searchsorted(shares, SHORTLIST_SHARE)) + 1
    return Shortlist(columns[:count].tolist(), shares[:count].tolist())


def shortlist_for_variance(
    table: Table, moments: Moments, scaling: Scaling, spectrum: Spectrum, formulas: list[Formula]
) -> Shortlist:
    """A few columns that reproduce the variance. A source goes before what is made from it."""
    if len(spectrum.eigenvectors) != spectrum.rank:
        return _from_leading(table, moments, scaling, spectrum)
    place = partial(np.searchsorted, scaling.active)
    chosen, cumulative = shortlist.for_variance(
        spectrum.eigenvalues,
        spectrum.eigenvectors,
        spectrum.total,
        SHORTLIST_SHARE,
        table.owners[scaling.active],
        {int(place(formula.column)): place(formula.sources).tolist() for formula in formulas},
    )
    return Shortlist(scaling.active[chosen].tolist(), cumulative)


def curvature(table: Table, scaling: Scaling) -> IntrinsicDimension | None:
    """The intrinsic dimension, from a sample of complete rows that are independent."""
    width = len(scaling.active)
    if table.coding or table.timeline or not 1 < width <= CURVED_COLUMNS or table.is_sparse:
        return None
    positions = table.fitted_sample(sample_size(width, cost=8, fewest=400, most=1200))
    if (groups := group_codes(table)) is not None:
        positions = positions[np.sort(np.unique(groups[positions], return_index=True)[1])]
    rows = table.unfilled().take(positions)
    rows = (scaling.centred(rows) / scaling.divisor)[:, scaling.active]
    rows = rows[~np.isnan(rows).any(axis=1)]
    return intrinsic_dimension(rows) if len(rows) > 1 else None
