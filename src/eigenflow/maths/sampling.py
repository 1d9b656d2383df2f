"""How many rows a step looks at where it cannot afford them all, and which."""

import numpy as np

from eigenflow.maths.blocks import SEED, Array

SAMPLE_CELLS = 8_000_000  # 64 MB, and about a second of the usual work
SAMPLE_ROWS = 20_000  # with more, no test or limit gets noticeably better


def sample_size(columns: int, cost: float = 1, fewest: int = 100, most: int = SAMPLE_ROWS) -> int:
    """The rows that work on a sample can afford, if a cell takes `cost` times the usual work."""
    return int(np.clip(SAMPLE_CELLS / cost // max(columns, 1), fewest, most))


def sample_positions(rows: int, size: int) -> Array:
    """Sorted row positions: all of them, or a seeded sample."""
    if rows <= size:
        return np.arange(rows)
    return np.sort(np.random.default_rng(SEED).choice(rows, size, replace=False))
