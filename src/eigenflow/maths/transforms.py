"""The transforms that can be applied to the analysed columns."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eigenflow.maths.blocks import Array


class Transform(NamedTuple):
    """An elementwise function, its inverse, and the `floor` that its input must exceed."""

    apply: Callable[[Array], Array]
    inverse: Callable[[Array], Array]
    floor: int  # values must lie above this


TRANSFORMS = {"log": Transform(np.log, np.exp, 0), "log1p": Transform(np.log1p, np.expm1, -1)}
