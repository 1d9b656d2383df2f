"""Taking each row's own size or level out of it."""

import numpy as np

from eigenflow.maths.blocks import Array
from eigenflow.maths.sparse import Matrix, is_sparse, per_entry, row_sums, with_entries

BY_TOTAL = ("total", "hellinger")  # the methods that divide a row by its total


def has_ceiling(rows: Array) -> bool:
    """Whether many columns reach the same largest value, as answers and pixels do but no counts."""
    return bool(np.mean(rows.max(axis=0) == rows.max()) > 0.2)


def normalized(rows: Matrix, method: str, total: float | None) -> Matrix:
    """The rows normalised by `method`.

    `total` is what the method of that name makes each row add up to.
    """
    if method in BY_TOTAL:
        factors = (total or 1) / row_sums(rows)
        parts = rows.data * per_entry(rows, factors) if is_sparse(rows) else rows * factors[:, None]
        parts = parts if total else np.sqrt(parts)
        return with_entries(rows, parts) if is_sparse(rows) else parts
    values = np.log(rows) if method == "clr" else rows
    centred = values - values.mean(axis=1, keepdims=True)
    return centred if method == "clr" else centred / centred.std(axis=1, ddof=1, keepdims=True)
