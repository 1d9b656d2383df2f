"""Turning what a caller passes into the arrays that the mathematics takes."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, validate_data

from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import DOUBLE_PRECISION, LARGE_INTEGER, SINGLE_PRECISION

# Converted a block at a time, so these need no float64 copy of the table.
_AS_THEY_ARE = [
    np.float64,
    np.float32,
    np.uint8,
    np.int8,
    np.int16,
    np.uint16,
    np.int32,
    np.int64,
    np.uint64,
]


def is_frame(table: Any) -> bool:
    return hasattr(table, "columns")


def precision_of(table: Any, numbers: Array) -> Array:
    if is_frame(table) and hasattr(table, "dtypes"):
        single = [str(dtype).lower() in ("float32", "float[pyarrow]") for dtype in table.dtypes]
    else:
        single = [numbers.dtype == np.float32] * numbers.shape[1]
    return np.where(single, SINGLE_PRECISION, DOUBLE_PRECISION)


def _column(table: Any, numbers: Array, position: int) -> Array:
    """In its own type: a frame's integers are floats by the time they are in `numbers`."""
    return np.asarray(table[table.columns[position]]) if is_frame(table) else numbers[:, position]


def as_numbers(
    estimator: Any, table: Any, bases: dict[int, int] | None, least_rows: int = 1
) -> tuple[Array, dict[int, int]]:
    """The table less its large integers' bases. With no `bases` yet, this is the first fit.

    Gaps and infinities pass here; `require_finite` finds them later without a pass of its own.
    """
    numbers = validate_data(
        estimator,
        table,
        reset=bases is None,
        dtype=_AS_THEY_ARE,
        ensure_all_finite=False,
        ensure_min_samples=least_rows,
    )
    if bases is None:
        large = np.flatnonzero(np.abs(numbers[0].astype(float)) > LARGE_INTEGER).tolist()
        columns = {j: _column(table, numbers, j) for j in large}
        bases = {j: int(column[0]) for j, column in columns.items() if column.dtype.kind in "iu"}
    if not bases:
        return numbers, bases
    shifted = numbers.astype(np.float64)
    for position, base in bases.items():
        shifted[:, position] = _column(table, numbers, position).astype(object) - base
    return shifted, bases


def require_finite(estimator: Any, derived: Array, numbers: Array) -> None:
    """`derived` holds sums over `numbers`, which a gap or an infinity would have spoilt."""
    if not np.isfinite(derived.sum(dtype=np.float64)):
        check_array(numbers, estimator=estimator, input_name="X")


def column_names(estimator: Any) -> list[str]:
    default = (f"x{j}" for j in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", default))


def base_values(bases: dict[int, int], width: int) -> Array:
    values = np.zeros(width)
    values[list(bases)] = [float(base) for base in bases.values()]
    return values
