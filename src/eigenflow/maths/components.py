"""How many components to keep."""

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.noise import count_above_noise
from eigenflow.maths.spectrum import TIE


def count_for_fraction(eigenvalues: Array, fraction: float) -> int:
    reached = np.cumsum(eigenvalues) / eigenvalues.sum() >= fraction - TIE
    return int(np.argmax(reached)) + 1


def count_to_keep(setting: int | float | str, eigenvalues: Array, noise: Array | None) -> int:
    """`eigenvalues` reach to the rank. `noise` is needed for "auto" only."""
    rank = len(eigenvalues)
    if setting == "auto":
        assert noise is not None
        above = count_above_noise(eigenvalues, noise)
        return min(max(above, 2), rank) if above else rank
    if isinstance(setting, str) or (isinstance(setting, float) and setting == 1):
        return rank
    if setting < 1:
        return count_for_fraction(eigenvalues, setting)
    return min(int(setting), rank)


def component_names(count: int) -> list[str]:
    return [f"PC{number}" for number in range(1, count + 1)]
