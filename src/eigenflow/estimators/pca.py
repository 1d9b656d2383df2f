"""Exact principal component analysis."""

from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from eigenflow.errors import EigenflowError
from eigenflow.estimators import inputs
from eigenflow.estimators.solution import Solution, absorb
from eigenflow.maths.blocks import Array
from eigenflow.maths.components import component_names
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import check_range
from eigenflow.maths.transforms import TRANSFORMS
from eigenflow.model import Model


class PCA(TransformerMixin, BaseEstimator):
    """Principal components, exact whatever the columns' offsets, units and types.

    Parameters
    ----------
    n_components : int, float, "auto", "all" or None
        A count; the fraction of variance to reach; "auto" for parallel analysis; or, by default,
        all of them. None past the rank is ever kept.
    scale : bool
        Divide each column by its standard deviation (n - 1). Columns are always centred.
    whiten : bool
        Give the scores unit variance.

    Examples
    --------
    >>> from eigenflow import PCA
    >>> pca = PCA().fit([[60, 5.0], [66, 5.5], [72, 6.0]])  # inches and feet
    >>> pca.n_components_
    1
    >>> pca.transform([[72, 6.0]]).round(3).tolist()
    [[1.414]]
    """

    def __init__(
        self,
        n_components: int | float | str | None = None,
        *,
        scale: bool = True,
        whiten: bool = False,
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.whiten = whiten

    def _setting(self) -> int | float | str:
        value: Any = "all" if self.n_components is None else self.n_components
        if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1:
            return int(value)
        if isinstance(value, Real) and not isinstance(value, Integral) and 0 < float(value) <= 1:
            return float(value)
        if isinstance(value, str) and value in ("auto", "all"):
            return value
        raise ValueError(
            f"n_components must be a count, a fraction, 'auto', 'all' or None, not {value!r}."
        )

    def _absorb(self, X: Any, earlier: Solution | None, partial: bool) -> Array:
        setting = self._setting()
        numbers, bases = inputs.as_numbers(
            self, X, self._bases if earlier else None, 1 if partial else 2
        )
        moments, rows = absorb(earlier, numbers, copy=partial)
        has_gaps = np.any(moments.counts < len(numbers) + (earlier.moments.rows if earlier else 0))
        inputs.require_finite(self, np.array(np.nan) if has_gaps else moments.mean, numbers)
        check_range(moments.mean, np.sqrt(moments.variance), lambda j: inputs.column_names(self)[j])
        precision = inputs.precision_of(X, numbers)
        precision = np.maximum(precision, earlier.precision) if earlier else precision
        self._bases: dict[int, int] = bases
        self._fitted: Solution | Model = Solution(
            moments,
            rows,
            precision,
            setting,
            bool(self.scale),
            bool(self.whiten),
            borrowed=bool(rows) and not partial,
        )
        return numbers

    def _fit(self, X: Any) -> Array:
        numbers = self._absorb(X, None, partial=False)
        if isinstance(self.n_components, Integral) and int(self.n_components) > min(numbers.shape):
            raise ValueError(
                f"n_components={self.n_components} is more than min(n_samples, "
                f"n_features)={min(numbers.shape)}."
            )
        _ = self._projection  # solved now, so that any error comes from fit
        return numbers

    def fit(self, X: Any, y: Any = None) -> "PCA":
        """Fit to the rows of X, forgetting any earlier ones."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        """Fit to X and return its scores."""
        numbers = self._fit(X)
        assert isinstance(self._fitted, Solution)
        return self._fitted.fitted_scores(numbers)

    def partial_fit(self, X: Any, y: Any = None) -> "PCA":
        """Add any number of rows. The result is that of one `fit` to all the rows so far."""
        earlier = getattr(self, "_fitted", None)
        if isinstance(earlier, Model):
            raise EigenflowError("A saved model has no cross-products to add rows to. Use fit.")
        self._absorb(X, earlier, partial=True)
        return self

    def transform(self, X: Any) -> Array:
        """Scores, in float64."""
        projection = self._projection
        if isinstance(self._fitted, Model):
            from eigenflow.estimators.saved import prepared_rows  # only this needs the readers

            return projection.scores(prepared_rows(self._fitted, X))
        numbers, _ = inputs.as_numbers(self, X, self._bases)
        scores = projection.scores(numbers)
        inputs.require_finite(self, scores, numbers)
        return scores

    def inverse_transform(self, X: Any) -> Array:
        """The rows, in their original units, that these scores stand for."""
        projection, scores = self._projection, check_array(X, dtype=np.float64)
        if scores.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {scores.shape[1]} columns, but {self.n_components_} components were kept."
            )
        rows = projection.rows_from(scores) + inputs.base_values(self._bases, self.n_features_in_)
        transform = isinstance(self._fitted, Model) and self._fitted.recipe["transform"]
        return TRANSFORMS[transform].inverse(rows) if transform else rows

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "PCA":
        """The model that a workflow saved: its `model.npz`, or the results folder that holds it.

        `transform` then recodes, derives, transforms and fills as the workflow did.
        """
        model = Model.load(Path(path))
        projection = model.projection
        pca = cls(
            len(projection.eigenvalues), scale=projection.scaling.scale, whiten=projection.whiten
        )
        pca._fitted, pca._bases = model, {model.columns.index(n): b for n, b in model.bases.items()}
        pca.feature_names_in_ = np.array(model.columns, object)
        pca.n_features_in_ = len(model.columns)
        return pca

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """PC1, PC2, and so on."""
        count = self.n_components_
        if input_features is not None:
            names = getattr(self, "feature_names_in_", input_features)
            if not np.array_equal(input_features, names):
                raise ValueError("input_features is not equal to feature_names_in_")
            if len(input_features) != self.n_features_in_:
                raise ValueError(
                    f"input_features should have length equal to {self.n_features_in_}"
                )
        return np.array(component_names(count), object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    @property
    def _projection(self) -> Projection:
        check_is_fitted(self)
        return self._fitted.projection

    @property
    def components_(self) -> Array:
        """A unit vector per component, zero in constant columns."""
        return self._projection.eigenvectors

    @property
    def n_components_(self) -> int:
        return len(self._projection.eigenvalues)

    @property
    def explained_variance_(self) -> Array:
        return self._projection.eigenvalues

    @property
    def explained_variance_ratio_(self) -> Array:
        return self.explained_variance_ / self._projection.scaling.variances.sum()

    @property
    def singular_values_(self) -> Array:
        return np.sqrt(self.explained_variance_ * (self.n_samples_ - 1))

    @property
    def noise_variance_(self) -> float:
        """The mean of the eigenvalues that were not kept."""
        left = self._projection.scaling.variances.sum() - self.explained_variance_.sum()
        count = min(self.n_samples_, self.n_features_in_) - self.n_components_
        return max(float(left), 0) / count if count else 0.0

    @property
    def mean_(self) -> Array:
        return self._projection.scaling.mean + inputs.base_values(self._bases, self.n_features_in_)

    @property
    def scale_(self) -> Array:
        """What each column is divided by."""
        return self._projection.scaling.divisor

    @property
    def n_samples_(self) -> int:
        check_is_fitted(self)
        is_saved = isinstance(self._fitted, Model)
        return self._projection.scaling.rows if is_saved else self._fitted.moments.rows  # type: ignore[union-attr]

    n_samples_seen_ = n_samples_
