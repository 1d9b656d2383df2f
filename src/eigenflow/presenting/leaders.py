"""The columns that matter most, to a component or to the target."""

from dataclasses import dataclass

import numpy as np

from eigenflow.analysis.model import Model
from eigenflow.analysis.results import Screening
from eigenflow.analysis.sample import SHOWN_COMPONENTS
from eigenflow.base.names import component_names

LEADERS = 5


@dataclass(frozen=True)
class Leader:
    column: str
    contribution: float  # in percent
    correlation: float


def leading_columns(model: Model) -> dict[str, list[Leader]]:
    projection, names = model.projection, model.varying_columns
    squares = projection.eigenvectors[:SHOWN_COMPONENTS, projection.scaling.active] ** 2
    correlations = projection.correlations()
    return {
        component: [
            Leader(names[j], float(100 * squares[k, j]), float(correlations[j, k]))
            for j in np.argsort(-squares[k].round(12), kind="stable")[:LEADERS]
        ]
        for k, component in enumerate(component_names(len(squares)))
    }


def strongest_columns(names: list[str], screening: Screening) -> list[str]:
    kept = np.flatnonzero(screening.keep)
    order = np.argsort(-np.abs(screening.correlation[kept]), kind="stable")
    return [names[j] for j in kept[order[:LEADERS]]]
