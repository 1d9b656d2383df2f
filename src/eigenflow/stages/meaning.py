"""What the components mean: their tables by column and by label, and the headline facts."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import polars as pl

from eigenflow.frames import labelled, write_csv
from eigenflow.maths.components import component_names
from eigenflow.model import Model
from eigenflow.sample import SHOWN_COMPONENTS
from eigenflow.stages.label_sums import LabelSums

LEADING_COLUMNS = 5


def write_column_tables(model: Model, output: SimpleNamespace) -> dict[str, Any]:
    """Returns the columns that contribute most to the first components."""
    projection = model.projection
    names = [model.columns[j] for j in projection.scaling.active]
    components = component_names(len(projection.eigenvalues))
    vectors = projection.eigenvectors[:, projection.scaling.active].T
    correlations = projection.correlations()
    for path, values in {
        output.eigenvectors: vectors,
        output.correlations: correlations,
        output.contributions: 100 * vectors**2,
        output.cos2: correlations**2,
    }.items():
        write_csv(path, [labelled("column", names, components, values)])
    return {
        component: [
            {
                "column": names[j],
                "contribution": 100 * vectors[j, k] ** 2,
                "correlation": correlations[j, k],
            }
            for j in np.argsort(-np.round(vectors[:, k] ** 2, 12), kind="stable")[:LEADING_COLUMNS]
        ]
        for k, component in enumerate(components[:SHOWN_COMPONENTS])
    }


def write_associations(
    model: Model, kinds: dict[str, str], sums: dict[str, LabelSums], path: Any
) -> list[dict[str, Any]]:
    """Returns the labels worth showing, ranked by how well they explain PC1 and PC2."""
    eigenvalues = model.projection.eigenvalues
    values, ranked = np.full((len(sums), len(eigenvalues)), np.nan), []
    for row, (name, label) in enumerate(sums.items()):
        association, worth_ranking = label.result()
        if association:
            values[row] = association.value
        if association and worth_ranking:
            strength = np.average(association.adjusted[:2], weights=eigenvalues[:2])
            shown = association.adjusted[:SHOWN_COMPONENTS].tolist()
            ranked.append(
                {"label": name, "kind": kinds[name], "strength": float(strength), "adjusted": shown}
            )
    frame = labelled("label", list(sums), component_names(len(eigenvalues)), values)
    measures = ["r" if kinds[name] == "number" else "eta2" for name in sums]
    write_csv(path, [frame.insert_column(1, pl.Series("measure", measures, pl.String))])
    return sorted(ranked, key=lambda entry: -entry["strength"])
