"""Labels that account for one another: a batch for a treatment, or text for the target."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from eigenflow.analysis.labelled import LabelledRows
from eigenflow.base.names import words_of
from eigenflow.maths import anova

CONFOUNDED, PREDICTIVE = 0.5, 0.05  # shares of variance
CONFOUNDED_LEVEL, PREDICTIVE_LEVEL = 0.05, 0.01  # for each pair; and for all text together
MOST_BATCHES, MOST_OTHERS = 5, 20
BATCH_WORDS = {"batch", "plate", "run", "lane", "flowcell", "chip", "lot", "site", "centre", "lab"}
BATCH_WORDS |= {"center", "instrument", "machine", "scanner", "operator", "session", "interviewer"}


@dataclass(frozen=True)
class Tie:
    """A label that accounts for a share of another."""

    label: str
    other: str
    share: float


def is_batch(label: str) -> bool:
    return bool(BATCH_WORDS & set(words_of(label)))


def _tie(rows: LabelledRows, label: str, other: str, least: float, chance: float) -> Tie | None:
    """How much of one label another accounts for, if that is at least so much and no chance."""
    own = rows.having(label, other)
    if len(own) < 4:
        return None
    design, response = rows.design(label, own), rows.design(other, own)
    if not (design.size and response.size):
        return None
    share, terms = float(np.sum((design.T @ response) ** 2)) / response.shape[1], design.shape[1]
    worth = rows.worth(label, own, response / np.sqrt(rows.weights[own])[:, None]).min()
    left, responses = len(own) * worth - terms - 1, response.shape[1]
    adjusted = 1 - (1 - share) * (len(own) - 1) / max(len(own) - terms - 1, 1)
    is_real = (
        share > 0.999 or anova.chance_of_share(share, terms * responses, left * responses) < chance
    )
    return Tie(label, other, min(adjusted, 1)) if is_real and adjusted >= least else None


def confounded(rows: LabelledRows, labels: list[str], adjusted: list[str]) -> list[Tie]:
    """Each batch among the labels, or label that is adjusted for, with others that it explains."""
    batches = [name for name in labels if name in adjusted or is_batch(name)]
    others = [name for name in labels if name not in batches and name != rows.table.groups]
    pairs = product(batches[:MOST_BATCHES], others[:MOST_OTHERS])
    return [tie for pair in pairs if (tie := _tie(rows, *pair, CONFOUNDED, CONFOUNDED_LEVEL))]


def predictive(rows: LabelledRows, labels: list[str], text_labels: list[str]) -> list[Tie]:
    """The text columns among the labels that explain some of the target."""
    target, texts = rows.table.target, [name for name in labels if name in text_labels]
    if not (target and texts and target in labels):
        return []
    level = PREDICTIVE_LEVEL / len(texts)
    return [tie for name in texts if (tie := _tie(rows, name, target, PREDICTIVE, level))]
