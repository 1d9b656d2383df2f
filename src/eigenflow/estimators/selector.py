"""Column selection against a target."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
)

from eigenflow.analysis.screening import screen
from eigenflow.analysis.target import with_target
from eigenflow.cleaning.targets import classes_of
from eigenflow.estimators import inputs
from eigenflow.maths.blocks import Array
from eigenflow.settings.keys import Selection


class ColumnSelector(SelectorMixin, BaseEstimator):
    """Drops identifiers, constant and redundant columns, and those unrelated to the target.

    Parameters
    ----------
    significance : float
        How often a column of pure noise is kept.
    min_share : float
        The least share of variance that counts as a relation, however many rows there are.
    target_type : "class", "number" or None
        By default text, or a few distinct whole numbers, is a class.

    Attributes
    ----------
    support_ : array of bool
        Whether each column is kept.
    covariance_, correlation_ : array of float
        Each column's with the target, as in selection.csv.
    reasons_ : array of str
        Why each column is kept or dropped.

    Examples
    --------
    >>> import numpy as np
    >>> from eigenflow import ColumnSelector
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 300))
    >>> ColumnSelector().fit(np.column_stack([x, noise, 2 * x]), x**2).get_support().tolist()
    [True, False, False]
    """

    def __init__(
        self,
        significance: float = 0.01,
        *,
        min_share: float = 0.0001,
        target_type: str | None = None,
    ) -> None:
        self.significance = significance
        self.min_share = min_share
        self.target_type = target_type

    def _encode(self, y: Any) -> tuple[Array, int]:
        """The target as numbers or class codes, and how many classes it has (0 for a number)."""
        if y is None:
            raise ValueError("ColumnSelector requires y to be passed, but the target y is None.")
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        if y.dtype == object and any(value is None for value in y):
            raise ValueError("The target has missing values. Leave those rows out.")
        values, codes = np.unique(y, return_inverse=True)
        if classes_of("y", values.tolist(), len(y), self.target_type):
            return codes, len(values)
        return y.astype(np.float64), 0

    def fit(self, X: Any, y: Any) -> ColumnSelector:
        """Judge each column of X against y. A fit that fails changes nothing.

        Parameters
        ----------
        X : array or frame of shape (n_samples, n_features), without gaps
        y : numbers or classes, one for each row
        """
        if not (0 < self.significance < 1 and 0 <= self.min_share < 1):
            raise ValueError("significance and min_share must lie between 0 and 1.")
        if self.target_type not in (None, "class", "number"):
            raise ValueError(
                f"target_type must be 'class', 'number' or None, not {self.target_type!r}."
            )
        with inputs.all_or_nothing(self):
            numbers, _ = inputs.as_numbers(self, X, None, least_rows=2)
            inputs.require_finite(self, numbers, numbers)
            target, classes = self._encode(y)
            check_consistent_length(numbers, target)
            table = with_target(inputs.as_table(self, X, numbers), target, classes)
            result = screen(table, Selection(self.significance, self.min_share))
        self.support_, self.reasons_ = result.keep, np.array(result.reasons, object)
        self.covariance_, self.correlation_ = result.covariance, result.correlation
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
