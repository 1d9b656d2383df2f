"""A target as numbers or classes."""

import numpy as np

from eigenflow.maths.blocks import Array

FEW_CLASSES = 12


def looks_like_classes(distinct_whole_numbers: int, rows: int) -> bool:
    return distinct_whole_numbers <= max(2, min(FEW_CLASSES, rows / 2))


def with_target(block: Array, target: Array, classes: int) -> Array:
    """The target as extra columns: itself, or (given as class codes) all indicators but one."""
    extra = (
        (target[:, None] == np.arange(1, classes)).astype(np.uint8) if classes else target[:, None]
    )
    return np.hstack([block, extra])
