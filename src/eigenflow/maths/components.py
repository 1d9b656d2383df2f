"""How many components to keep."""

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.noise import count_above_noise
from eigenflow.maths.spectrum import TIE, Spectrum


def is_all(setting: int | float | str) -> bool:
    """Whether a `components` setting asks for all of them."""
    return setting == "all" or (isinstance(setting, float) and setting == 1)


def count_for_fraction(spectrum: Spectrum, fraction: float) -> int | None:
    """The fewest components that explain this fraction of the variance.

    None if it takes more components than a partial spectrum holds.
    """
    reached = np.cumsum(spectrum.eigenvalues) / spectrum.total >= fraction - TIE
    return int(np.argmax(reached)) + 1 if reached.any() else None


def count_to_keep(setting: int | float | str, spectrum: Spectrum, noise: Array | None) -> int:
    """The number of components that a `components` setting keeps.

    No more than the spectrum holds. `noise` is needed for "auto" only.
    """
    held = len(spectrum.eigenvectors)
    if setting == "auto":
        assert noise is not None
        above = count_above_noise(spectrum.eigenvalues, noise)
        return min(max(above, 2), held) if above else held
    if is_all(setting):
        return held
    if float(setting) < 1:
        return min(count_for_fraction(spectrum, float(setting)) or held, held)
    return min(int(setting), held)
