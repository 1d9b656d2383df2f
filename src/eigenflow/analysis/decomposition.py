"""From a table to its components. This is the one place that chooses between tall and wide."""

from dataclasses import replace

import numpy as np

from eigenflow.analysis.results import Decomposition, Products
from eigenflow.base import progress
from eigenflow.base.errors import EigenflowError, listing
from eigenflow.maths import correlations, spectrum
from eigenflow.maths.blocks import Array
from eigenflow.maths.components import count_to_keep
from eigenflow.maths.correlations import Correlate
from eigenflow.maths.imputation import Doubt
from eigenflow.maths.moments import Moments, column_moments, cross_moments, merged, streamed_moments
from eigenflow.maths.noise import noise_levels, shuffled_levels
from eigenflow.maths.scaling import Scaling
from eigenflow.tables.table import Table

SHUFFLED_ROWS, SHUFFLE_WORK = 10_000, 5e8


def cross_products(table: Table) -> Moments:
    if len(table.blocks) == 1:
        return cross_moments(table.stacked(), table.weights())
    runs = list(table.runs())
    tracked = progress.track(runs, len(runs), "cross-products")
    return streamed_moments(
        lambda run: (table.stacked(run), table.weights(run)), tracked, len(table.columns)
    )


def measure(table: Table) -> Moments:
    """With the cross-products, unless the table is too wide for them to be of use."""
    if table.is_wide:
        return merged(column_moments(b.values(), b.row_weights()) for b in table.blocks)
    return cross_products(table)


def measure_file(table: Table, file: int) -> Moments | None:
    """One file's share of `measure`. None if the table is wide, or the file has no row left."""
    own = table.of_file(file)
    return None if table.is_wide or not own.blocks else cross_products(own)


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
    return spectrum.row_factors(table.rows, table.weights())


def products_of(
    table: Table, moments: Moments, scaling: Scaling, doubt: Doubt | None = None
) -> Products:
    """`moments` may have the cross-products already."""
    if moments.has_products or not table.is_wide:
        moments = moments if moments.has_products else cross_products(table)
        return Products(
            replace(moments, products=moments.products + doubt.products) if doubt else moments
        )
    roots = _row_factors(table)
    gram = spectrum.gram_matrix(table.stacked(), roots, scaling, scaling.scale)
    if doubt:  # rows' errors are independent, so they add to the diagonal before it is centred
        centring = np.eye(len(roots)) - np.outer(roots, roots) / (roots @ roots)
        added = doubt.by_row[:, 0 if scaling.scale else 1] * roots**2
        added = centring * added @ centring
        # The diagonal must add up to the columns' variances.
        gram += added * max(scaling.variances.sum() - gram.trace(), 0) / max(added.trace(), 1e-300)
    return Products(moments, gram, is_exact=doubt is None)


def spectrum_of(
    table: Table, products: Products, scaling: Scaling, wanted: int | None = None
) -> spectrum.Spectrum:
    """Every component, or, with `wanted`, at least that many if the table has them."""
    if products.gram is None:
        return spectrum.from_moments(products.moments, scaling, wanted)
    found = spectrum.from_gram(products.gram, table.stacked(), _row_factors(table), scaling, wanted)
    return found if products.is_exact else spectrum.orthonormal(found)


def _noise(table: Table, scaling: Scaling, found: spectrum.Spectrum) -> Array:
    """Rare values coincide by chance as normal columns never do, so few rows are shuffled."""
    is_small = table.rows <= SHUFFLED_ROWS and table.rows * len(table.columns) ** 2 <= SHUFFLE_WORK
    if not (table.coding and is_small):
        return noise_levels(scaling, found)
    rows = scaling.standardized(table.stacked())
    levels = shuffled_levels(rows, table.owners, table.weights())
    return noise_levels(scaling, found, levels)


def decompose(
    table: Table, products: Products, scaling: Scaling, filled_cells: int
) -> Decomposition:
    """Chance has more room if each pair of columns is known together in only some rows."""
    found = spectrum_of(table, products, scaling)
    known = 1 - filled_cells / (table.rows * len(table.columns))
    scaling = replace(
        scaling, effective_rows=scaling.effective_rows * known ** (1 if table.is_wide else 2)
    )
    return Decomposition(found, _noise(table, scaling, found))


def reduce_table(
    table: Table, moments: Moments, scaling: Scaling, components: int | float | str
) -> tuple[spectrum.Spectrum, int]:
    """As much of the spectrum as this setting needs, and the number of components to keep."""
    wanted = components if isinstance(components, int) else None
    found = spectrum_of(table, products_of(table, moments, scaling), scaling, wanted)
    noise = _noise(table, scaling, found) if components == "auto" else None
    return found, count_to_keep(components, found, noise)


def correlations_of(table: Table, moments: Moments) -> Correlate:
    """From the cross-products, or, for a wide table, from just the columns that are asked for."""
    if moments.has_products:
        return correlations.from_moments(moments)
    roots = _row_factors(table)[:, None]

    def standardized(columns: Array) -> Array:
        numbers = np.vstack([block.values(columns=columns) for block in table.blocks])
        centred = (numbers - moments.origin[columns]) - moments.offset[columns]
        centred *= roots
        return centred / np.sqrt(np.einsum("ij,ij->j", centred, centred))

    return lambda left, right: standardized(left).T @ standardized(right)
