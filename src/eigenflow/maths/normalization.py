"""Taking each row's own size or level out of it."""

import numpy as np

from eigenflow.maths.blocks import Array


def normalized(rows: Array, method: str, total: float | None) -> Array:
    """`total` is what the method of that name makes each row add up to."""
    if method in ("total", "hellinger"):
        sums = rows.sum(axis=1, keepdims=True)
        return rows * (total / sums) if total else np.sqrt(rows / sums)
    values = np.log(rows) if method == "clr" else rows
    centred = values - values.mean(axis=1, keepdims=True)
    return centred if method == "clr" else centred / centred.std(axis=1, ddof=1, keepdims=True)
