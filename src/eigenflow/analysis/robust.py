"""`robust: true`: gross outliers get no weight, so that they are scored but not fitted."""

from dataclasses import replace

import numpy as np

from eigenflow.analysis.decomposition import measure, reduce_table, standardize
from eigenflow.analysis.outlier_model import fit_outlier_model, judged_block
from eigenflow.base.errors import counted
from eigenflow.cleaning.gaps import measure_filled
from eigenflow.cleaning.results import Cleaned
from eigenflow.maths.blocks import ordered_map
from eigenflow.maths.projection import Projection
from eigenflow.settings.keys import Settings
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Block


def without_gross_outliers(cleaned: Cleaned, settings: Settings, store: Store) -> Cleaned:
    """The cleaned table with its gross outliers at zero weight, if `robust` is set."""
    if not settings.robust:
        return cleaned
    table, moments = cleaned.table, measure(cleaned.table, settings.components)
    scaling = standardize(table, moments, settings.scale, cleaned.account.name)
    spectrum, count = reduce_table(table, moments, scaling, settings.components)
    projection = Projection.of(scaling, spectrum, count, False)
    outlier_model = fit_outlier_model(
        table, projection, spectrum, settings.outlier_level, every_row=True
    )
    ordinary = outlier_model.projection

    def reweighted(block: Block) -> tuple[Block, int]:
        assert ordinary
        weights = np.ones(block.rows) if block.weights is None else block.row_weights()
        is_gross = (
            outlier_model.fitted_limits.excess(ordinary.distances(judged_block(block, ordinary)[0]))
            > outlier_model.gross_excess
        )
        kept = np.where(is_gross, 0.0, weights)[:, None]  # type: ignore[arg-type]
        stored = store.keep_numbers(f"robust-{block.first_row}", kept)
        return replace(block, weights=stored), int(is_gross.sum())

    left_out = 0
    if ordinary:
        blocks, counts = zip(*ordered_map(reweighted, table.blocks), strict=True)
        table, left_out = replace(table, blocks=list(blocks)), sum(counts)
        cleaned = measure_filled(replace(cleaned, table=table))
    decisions = [
        *cleaned.account.decisions,
        f"Fitted without {counted(left_out, 'gross outlier')}.",
    ]
    return replace(
        cleaned, account=replace(cleaned.account, gross_rows=left_out, decisions=decisions)
    )
