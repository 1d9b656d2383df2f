"""From a table to its components. This is the one place that chooses among the ways to get them.

A tall table has cross-products, and a wide one a Gram matrix. Where either would cost more than
some passes over the table, those give the leading components without it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from eigenflow.analysis import leading
from eigenflow.analysis.chance import with_noise
from eigenflow.analysis.results import Decomposition, Products
from eigenflow.base import limits, progress
from eigenflow.base.errors import EigenflowError, listing
from eigenflow.cleaning.results import Cleaned
from eigenflow.maths import correlations, spectrum
from eigenflow.maths.blocks import Array
from eigenflow.maths.components import count_to_keep, is_all
from eigenflow.maths.gram import from_gram, gram_matrix, row_factors
from eigenflow.maths.imputation import FillCovariance
from eigenflow.maths.indicators import coded_moments
from eigenflow.maths.lanczos import MOST_WANTED, Wanted, of_matrix
from eigenflow.maths.moments import Moments, column_moments, cross_moments, merged, streamed_moments
from eigenflow.maths.noise import for_each
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum
from eigenflow.settings.keys import Settings
from eigenflow.tables.coding import Coding
from eigenflow.tables.stores import coded_parts
from eigenflow.tables.table import Table

ALL_VECTORS_CELLS = 10_000_000  # past this, a wide table's would take as much room as it does
MANY_VALUES = 15  # for each variable: counting pairs of values is then quicker than multiplying
COUNTED_CELLS = 8_000_000


def _counted_products(table: Table, coding: Coding) -> Iterator[Moments]:
    numeric, width = np.flatnonzero(~coding.is_indicator), len(table.columns)
    for run in table.runs(COUNTED_CELLS // len(coding.variables)):
        weights, parts = table.weights(run), [coded_parts(block.numbers) for block in run]
        numbers, places = (np.vstack(own) for own in zip(*filter(None, parts), strict=True))
        if weights is None or weights.any():
            yield coded_moments(numbers, numeric, places.T.copy(), width, weights)


def cross_products(table: Table) -> Moments:
    """The table's moments, with the whole matrix of centred cross-products."""
    coding, first = table.coding, table.blocks[0].numbers
    if coding and len(table.columns) > MANY_VALUES * len(coding.variables) and coded_parts(first):
        return merged(_counted_products(table, coding))
    if len(table.blocks) == 1:
        return cross_moments(table.stacked(), table.weights())
    runs = list(table.runs())
    tracked = progress.track(runs, len(runs), "cross-products")
    return streamed_moments(
        lambda run: (table.stacked(run), table.weights(run)), tracked, len(table.columns)
    )


def measure(table: Table, components: leading.Setting = "all") -> Moments:
    """The table's moments, with cross-products unless these components have no use for them."""
    if table.is_wide or leading.passes_allowed(table, components):
        return merged(column_moments(b.matrix(), b.row_weights()) for b in table.blocks)
    return cross_products(table)


def measure_for_columns(table: Table) -> Moments:
    """The table's moments, with the cross-products wherever they are affordable."""
    return measure(table, "all" if table.has_matrix else 1)


def measure_files(table: Table, files: list[int]) -> Moments | None:
    """Some files' share of the cross-products. None if they have no rows or it gets none."""
    own = table.of_files(files)
    is_affordable = own.blocks and table.affords_matrix(own.is_sparse)
    return cross_products(own) if is_affordable and not table.is_wide else None


def standardize(table: Table, moments: Moments, scale: bool, name: str) -> Scaling:
    """Each column's centre and scale. No standardized copy of the table is ever made."""
    if table.coding and not scale:
        raise EigenflowError(
            f"{name} has categories ({listing(list(table.coding.counts))}), which have no units to "
            "keep, so `scale: false` makes no sense. Leave it out, or list them under `labels`."
        )
    scaling = table.scaling(moments, scale)
    if not scaling.varies.any():
        raise EigenflowError(
            f"Every analysed column of {name} is constant ({listing(table.variables)}), so there "
            "is no variation to analyse. Check that this is the right table."
        )
    return scaling


def _row_factors(table: Table) -> Array:
    return row_factors(table.rows, table.weights())


def _whole_products(
    table: Table, moments: Moments, scaling: Scaling, fill_covariance: FillCovariance | None
) -> Products:
    if moments.has_products or not table.is_wide:
        moments = moments if moments.has_products else cross_products(table)
        if fill_covariance and fill_covariance.products.ndim == 2:
            moments = replace(moments, products=moments.products + fill_covariance.products)
        return Products(moments)
    roots = _row_factors(table)
    gram = gram_matrix(table, roots, scaling, scaling.scale)
    if fill_covariance:
        # rows' errors are independent, so they add to the diagonal before it is centred
        centring = np.eye(len(roots)) - np.outer(roots, roots) / (roots @ roots)
        added = fill_covariance.by_row[:, 0 if scaling.scale else 1] * roots**2
        added = centring * added @ centring
        # The diagonal must add up to the columns' variances.
        gram += added * max(scaling.variances.sum() - gram.trace(), 0) / max(added.trace(), 1e-300)
    return Products(moments, gram, is_exact=fill_covariance is None)


def products_of(cleaned: Cleaned, scaling: Scaling, parts: Iterable[Moments]) -> Products:
    """The table's cross-products, merged from those of its `parts` if there are any."""
    table, parts = cleaned.table, iter(parts)
    first = next(parts, None)
    moments = merged(chain([first], parts)) if first else cleaned.moments
    if table.has_matrix or cleaned.fill_covariance:
        return _whole_products(table, moments, scaling, cleaned.fill_covariance)
    return Products(moments)


def _from_matrix(
    table: Table,
    products: Products,
    scaling: Scaling,
    wanted: int | None,
    vector_count: Wanted = len,
) -> Spectrum:
    """Every component, or, with `wanted`, at least that many if the table has them."""
    if products.gram is None and not products.moments.has_products:
        if min(table.shape) > limits.SMALLER_SIDE:
            raise EigenflowError(
                f"The table has {table.rows:,} rows and {len(table.columns):,} columns. Past "
                f"{limits.SMALLER_SIDE:,} on both sides, only up to {MOST_WANTED:,} leading "
                "components can be found. Ask for a count, or use `top_columns`."
            )
        products = _whole_products(table, products.moments, scaling, None)
    if products.gram is None:
        return spectrum.from_moments(products.moments, scaling, wanted)
    found = from_gram(products.gram, table, _row_factors(table), scaling, wanted, vector_count)
    return found if products.is_exact else spectrum.orthonormal(found)


def _rank(table: Table, products: Products, scaling: Scaling) -> int | None:
    if products.gram is not None:
        is_unit = scaling.scale and products.is_exact
        matrix = (
            products.gram.copy()
            if is_unit
            else gram_matrix(table, _row_factors(table), scaling, True)
        )
    elif products.moments.has_products:
        matrix = correlations.from_moments(products.moments)(scaling.active, scaling.active)
    else:
        return None
    return spectrum.cholesky_rank(matrix, scaling)


def _lanczos_of_matrix(
    table: Table, products: Products, scaling: Scaling, wanted: Wanted
) -> Spectrum | None:
    if products.gram is not None:
        pairs = of_matrix(products.gram, wanted)
        return pairs and _from_matrix(table, products, scaling, len(pairs[0]))
    pairs = of_matrix(spectrum.decomposed_matrix(products.moments, scaling), wanted)
    return spectrum.from_leading(pairs, scaling, strict=True)


def solve(
    table: Table,
    products: Products,
    scaling: Scaling,
    components: leading.Setting,
    wanted: Wanted,
    count: int | None = None,
    vectors: Wanted = len,
) -> Spectrum:
    """Find the `wanted` components by the cheapest way. Every caller's solver is chosen here.

    Unless all `components` are asked for, iteration comes first: over the table, for as many passes
    as its matrix would cost, or over a large matrix that is at hand. Otherwise, or if that does not
    converge, the matrix is decomposed: whole, or for only its first `count` components. A wide
    table then gets only so many `vectors`.
    """
    found = None
    if products.gram is None and not products.moments.has_products:
        if passes := leading.passes_allowed(table, components):
            found = leading.of_table(table, scaling, wanted, passes)
    elif table.is_large and not (is_all(components) or count):
        found = _lanczos_of_matrix(table, products, scaling, wanted)
    return found or _from_matrix(table, products, scaling, count, vectors)


def follows_components(table: Table) -> bool:
    """Whether `decompose` finds less than everything, and so depends on what is asked for."""
    return table.is_large or (table.is_wide and table.rows * len(table.columns) > ALL_VECTORS_CELLS)


def decompose(
    cleaned: Cleaned, products: Products, scaling: Scaling, settings: Settings
) -> Decomposition:
    """Find the eigenvalues, the eigenvectors and the rank, and what noise alone would reach."""
    table = cleaned.table
    # Chance has more room if each pair of columns is known together in only some rows.
    known = 1 - cleaned.account.filled_cells / (table.rows * len(table.columns))
    rows = scaling.effective_rows * known ** (1 if table.is_wide else 2)
    rows -= cleaned.recipe.adjustment.freedom if cleaned.recipe.adjustment else 0
    effective = replace(scaling, effective_rows=rows)
    components: leading.Setting = "all"
    wanted: Wanted = len
    if follows_components(table) and not is_all(settings.components):
        wanted = leading.to_report(settings.components, effective)
        components = (
            settings.components if table.is_large and settings.spectrum == "auto" else "all"
        )
    found = solve(table, products, scaling, components, wanted, vectors=wanted)
    if found.rank is None and (rank := _rank(table, products, scaling)):
        found = replace(found, rank=max(rank, len(found.eigenvalues)))
    if margins := cleaned.recipe.margins:
        return Decomposition(found, for_each(found.eigenvalues, margins.noise_levels(scaling.rows)))
    return with_noise(table, effective, found)


def reduce_table(
    table: Table, moments: Moments, scaling: Scaling, components: leading.Setting
) -> tuple[Spectrum, int]:
    """As much of the spectrum as this setting needs, and the number of components to keep."""
    wanted = len if is_all(components) else leading.to_keep(components, scaling)
    count = components if isinstance(components, int) else None
    found = solve(table, Products(moments), scaling, components, wanted, count)
    noise = with_noise(table, scaling, found).noise if components == "auto" else None
    return found, count_to_keep(components, found, noise)
