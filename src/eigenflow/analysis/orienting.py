"""`orient`: the signs with which components rise with chosen columns."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from eigenflow.base.errors import EigenflowError, suggestion
from eigenflow.base.names import component_names, respelled
from eigenflow.maths.blocks import Array
from eigenflow.maths.projection import Projection
from eigenflow.maths.sampling import sample_size
from eigenflow.tables.table import Table


def _label_sign(table: Table, name: str, scores_of: Callable[[Array], Array], k: int) -> float:
    column = table.label(name)
    if not column.dtype.is_numeric():
        raise EigenflowError(f"`orient` names '{name}', which is text. Name a column of numbers.")
    values, weights = column.cast(float).to_numpy(), table.weights()
    rows = table.sample(sample_size(len(table.columns)), ~np.isnan(values))
    own = np.ones(len(rows)) if weights is None else weights[rows]
    centred = values[rows] - np.average(values[rows], weights=own)
    return float(own * centred @ scores_of(table.take(rows))[:, k])


def signs_for(
    orient: dict[str, str],
    prefix: str,
    table: Table,
    loadings: dict[str, Array],
    scores_of: Callable[[Array], Array],
) -> Array:
    """1 or -1 for each component whose name has this prefix. `loadings` are by column."""
    names = component_names(len(next(iter(loadings.values()))), prefix)
    signs, known = np.ones(len(names)), [*loadings, *table.labels]
    for component, column in orient.items():
        if not component.upper().startswith(prefix):
            continue
        if component.upper() not in names:
            raise EigenflowError(
                f"`orient` names {component}, but the kept components end with {names[-1]}. "
                "Correct it, or set `components`."
            )
        k, (column,) = names.index(component.upper()), respelled([column], known)
        if column not in known:
            raise EigenflowError(
                f"`orient` names '{column}', which is no label and no analysed column that "
                f"varies. {suggestion(column, known)}"
            )
        rise = (
            loadings[column][k] if column in loadings else _label_sign(table, column, scores_of, k)
        )
        signs[k] = -1 if rise < 0 else 1
    return signs


def oriented(table: Table, projection: Projection, orient: dict[str, str]) -> Projection:
    """The projection, with each component that `orient` names turned to rise with its column."""
    if not orient:
        return projection
    names = (table.columns[j] for j in projection.scaling.active)
    loadings = dict(zip(names, projection.loadings, strict=True))
    signs = signs_for(orient, "PC", table, loadings, projection.scores)
    return replace(projection, eigenvectors=projection.eigenvectors * signs[:, None])
