"""Taking from the table the little that figures need of it."""

import numpy as np

from eigenflow.analysis.correlations import correlations_of
from eigenflow.analysis.model import Model
from eigenflow.analysis.results import Excerpts
from eigenflow.base.errors import EigenflowError, require_columns
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments
from eigenflow.maths.projection import Projection
from eigenflow.maths.sampling import sample_positions
from eigenflow.maths.spectrum import Spectrum
from eigenflow.settings.keys import Settings
from eigenflow.tables.table import Table

HEAT_MAP_COLUMNS = 45
PAIR_ROWS = 30_000
PICTURES = 10


def _heat_map_columns(model: Model) -> Array:
    """The positions of the columns that the heat map shows.

    Each leading component in turn gives its best column, so that all their themes appear.
    """
    closeness = np.abs(model.shown.loadings[:, :5])
    turns = np.argsort(-closeness, axis=0, kind="stable")[:HEAT_MAP_COLUMNS]
    shown = np.sort(list(dict.fromkeys(turns.ravel().tolist()))[:HEAT_MAP_COLUMNS])
    return model.projection.scaling.active[shown]


def _pair(table: Table, names: list[str]) -> Array:
    require_columns(names, table.columns, "figures: pairs")
    columns = np.array([table.columns.index(name) for name in names])
    return table.take(sample_positions(table.rows, PAIR_ROWS), columns) + table.base_values[columns]


def _pictures(table: Table, spectrum: Spectrum, model: Model) -> tuple[list[int], Array]:
    rows, held = table.take(sample_positions(table.rows, PICTURES)), len(spectrum.eigenvectors)
    counts = sorted({min(count, held) for count in (1, 5, 20, 200, model.components)})
    scaling = model.projection.scaling
    projections = [Projection.of(scaling, spectrum, count, False) for count in counts]
    return counts, np.array([*(p.rows_from(p.scores(rows)) for p in projections), rows])


def take_excerpts(
    table: Table, moments: Moments, spectrum: Spectrum, model: Model, settings: Settings
) -> Excerpts:
    """Take from the table what the heat map, the pair plots and the images need."""
    image = settings.image
    if image and image[0] * image[1] != len(table.columns):
        raise EigenflowError(
            f"`image` is {image[0]} by {image[1]}, but {len(table.columns):,} columns are "
            "analysed. There must be one for each pixel; list any others under `labels`."
        )
    shown = _heat_map_columns(model)
    counts, pictures = _pictures(table, spectrum, model) if image else ([], np.empty(0))
    return Excerpts(
        [table.columns[j] for j in shown],
        correlations_of(table, moments)(shown, shown),
        [_pair(table, names) for names in settings.figures.pairs],
        counts,
        pictures,
    )
