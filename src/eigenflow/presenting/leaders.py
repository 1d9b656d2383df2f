"""The columns that matter most, to a component or to the target."""

from dataclasses import dataclass

import numpy as np

from eigenflow.analysis.model import Model
from eigenflow.analysis.results import Screening
from eigenflow.analysis.sample import SHOWN_COMPONENTS

LEADERS = 5


@dataclass(frozen=True)
class Leader:
    column: str
    contribution: float  # in percent
    correlation: float


def leading_columns(model: Model) -> dict[str, list[Leader]]:
    """Of the components that are shown."""
    shown, names = model.shown, model.varying_columns
    return {
        component: [
            Leader(names[j], float(100 * shown.contributions[j, k]), float(shown.loadings[j, k]))
            for j in shown.ranked(k)[:LEADERS]
        ]
        for k, component in enumerate(shown.names[:SHOWN_COMPONENTS])
    }


def strongest_columns(names: list[str], screening: Screening) -> list[str]:
    kept = np.flatnonzero(screening.keep)
    order = np.argsort(-np.abs(screening.correlation[kept]), kind="stable")
    return [names[j] for j in kept[order[:LEADERS]]]
