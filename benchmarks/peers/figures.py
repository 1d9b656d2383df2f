"""The two figures that both peers draw."""

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray


def draw(shares: NDArray[np.float64], points: NDArray[np.float64]) -> None:
    scree = Figure()
    scree.subplots().bar(range(1, len(shares) + 1), shares)
    scree.savefig("scree.png")
    scores = Figure()
    scores.subplots().scatter(points[:, 0], points[:, 1], s=1)
    scores.savefig("scores.png")
