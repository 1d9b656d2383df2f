"""Turning what a caller passes into the arrays that the mathematics takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import get_tags
from sklearn.utils.validation import check_array, validate_data

from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import LARGE_INTEGER, SINGLE_PRECISION
from eigenflow.maths.sparse import Matrix, canonical, check_structure, is_sparse
from eigenflow.tables.table import Table, table_of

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


def as_table(estimator: Any, original: Any, numbers: Array, weights: Array | None = None) -> Table:
    names = column_names(estimator)
    if is_frame(original) and hasattr(original, "dtypes"):
        types = (str(dtype).lower() for dtype in original.dtypes)
        single = [
            n for n, t in zip(names, types, strict=True) if t in ("float32", "float[pyarrow]")
        ]
    else:
        single = names if numbers.dtype == np.float32 else []
    return table_of(numbers, names, dict.fromkeys(single, SINGLE_PRECISION), weights)


def as_weights(sample_weight: Any, rows: int) -> Array | None:
    if sample_weight is None:
        return None
    weights = np.asarray(sample_weight, float)
    if weights.ndim and weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows.")
    weights = np.broadcast_to(weights, rows)
    if len(faulty := np.flatnonzero(~(weights >= 0) | np.isinf(weights))):
        raise ValueError(
            f"sample_weight[{faulty[0]}] is {weights[faulty[0]]:g}. Negative, missing and infinite "
            "weights are not allowed."
        )
    if np.count_nonzero(weights) < 2:
        raise ValueError("sample_weight needs at least two weights above zero.")
    return weights / weights.max()


def _exact_columns(table: Any, positions: list[int]) -> dict[int, Array]:
    """These columns as Python's numbers, since validation may have made floats of integers."""
    if not positions:
        return {}
    if is_frame(table):
        return {j: np.array(table[table.columns[j]].to_list(), object) for j in positions}
    cells = table if isinstance(table, np.ndarray) else np.array(table, object)
    return {j: np.array(np.asarray(cells)[:, j].tolist(), object) for j in positions}


@contextmanager
def all_or_nothing(estimator: Any) -> Iterator[None]:
    """Restore the estimator's attributes if the block fails.

    A fit that fails must not leave the old model under the new columns' names.
    """
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        vars(estimator).clear()
        vars(estimator).update(before)
        raise


def as_numbers(
    estimator: Any, table: Any, bases: dict[int, int] | None, least_rows: int = 1
) -> tuple[Matrix, dict[int, int]]:
    """The table less its large integers' bases. With no `bases` yet, this is the first fit.

    Gaps and infinities pass here; `require_finite` finds them later without a pass of its own.
    """
    check_structure(table)
    numbers = validate_data(
        estimator,
        table,
        reset=bases is None,
        accept_sparse="csr" if get_tags(estimator).input_tags.sparse else False,
        dtype=_AS_THEY_ARE,
        ensure_all_finite=False,
        ensure_min_samples=least_rows,
    )
    if is_sparse(numbers):
        return canonical(numbers), {}
    if bases is None:
        large = np.flatnonzero(np.abs(numbers[0].astype(float)) > LARGE_INTEGER).tolist()
        firsts = {j: column[0] for j, column in _exact_columns(table, large).items()}
        bases = {j: int(first) for j, first in firsts.items() if isinstance(first, Integral)}
    if not bases:
        return numbers, bases
    shifted = numbers.astype(np.float64)
    for position, column in _exact_columns(table, list(bases)).items():
        if not np.isnan(shifted[:, position]).any():
            shifted[:, position] = column - bases[position]
    return shifted, bases


def require_finite(estimator: Any, derived: Array, numbers: Array) -> None:
    """Raise scikit-learn's error if `numbers` has a gap or an infinity.

    `derived` holds sums over `numbers`, which a gap or an infinity would have spoilt.
    """
    with np.errstate(invalid="ignore"):
        total = derived.sum(dtype=np.float64)
    if not np.isfinite(total):
        check_array(numbers, True, estimator=estimator, input_name="X")


def column_names(estimator: Any) -> list[str]:
    default = (f"x{j}" for j in range(estimator.n_features_in_))
    return list(getattr(estimator, "feature_names_in_", default))


def base_values(bases: dict[int, int], width: int) -> Array:
    values = np.zeros(width)
    values[list(bases)] = [float(base) for base in bases.values()]
    return values
