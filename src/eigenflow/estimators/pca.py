"""Exact principal component analysis."""

from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from eigenflow.analysis.model import Model
from eigenflow.analysis.model_file import load_model
from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import component_names
from eigenflow.estimators import inputs
from eigenflow.estimators.solution import FittedRows, Solution
from eigenflow.maths import likelihood
from eigenflow.maths.blocks import Array
from eigenflow.maths.projection import Projection
from eigenflow.maths.transforms import TRANSFORMS
from eigenflow.tables.table import check_range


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

    Attributes
    ----------
    components_ : array of shape (n_components_, n_features_in_)
        A unit vector per component, zero in constant columns.
    explained_variance_, explained_variance_ratio_, singular_values_ : array
        For each kept component: its variance, its share of the whole, and its singular value.
    noise_variance_ : float
        The mean of the eigenvalues that were not kept.
    mean_, scale_ : array of shape (n_features_in_,)
        What is taken from each column, and what it is then divided by.
    n_components_, n_samples_, n_samples_seen_, n_features_in_ : int
        The numbers of kept components, of rows (twice) and of columns.
    feature_names_in_ : array of str
        The columns' names, if X had any.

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

    def _absorb(
        self, X: Any, earlier: FittedRows | None, partial: bool, sample_weight: Any
    ) -> Array:
        setting, least_rows = self._setting(), 1 if partial else 2
        numbers, bases = inputs.as_numbers(self, X, self._bases if earlier else None, least_rows)
        table = inputs.as_table(
            self, X, numbers, inputs.as_weights(sample_weight, numbers.shape[0])
        )
        seen = (
            earlier.plus(table)
            if earlier
            else FittedRows.of(table, "all" if partial else setting, is_borrowed=not partial)
        )
        moments = seen.moments
        has_gaps = np.any(moments.counts < seen.counted_rows)
        inputs.require_finite(self, np.array(np.nan) if has_gaps else moments.mean, numbers)
        check_range(table.columns, moments.mean, np.sqrt(moments.variance))
        self._bases: dict[int, int] = bases
        self._fitted: Solution | Model = Solution(
            seen, setting, bool(self.scale), bool(self.whiten), partial
        )
        return numbers

    def _fit(self, X: Any, sample_weight: Any) -> Array:
        with inputs.all_or_nothing(self):
            numbers = self._absorb(X, None, False, sample_weight)
            most = min(numbers.shape)
            if isinstance(self.n_components, Integral) and int(self.n_components) > most:
                raise ValueError(
                    f"n_components={self.n_components} is more than min(n_samples, "
                    f"n_features)={most}."
                )
            _ = self._projection  # solved now, so that any error comes from fit
        return numbers

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> PCA:
        """Fit to the rows of X, forgetting any earlier ones. A fit that fails changes nothing.

        Parameters
        ----------
        X : array, frame or sparse matrix of shape (n_samples, n_features), without gaps
        y : ignored
        sample_weight : array of shape (n_samples,), optional
            Relative weights, not counts of repeats: multiplying them all changes nothing.
        """
        self._fit(X, sample_weight)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_weight: Any = None) -> Array:
        """Fit to X, as `fit` does, and return its scores."""
        numbers = self._fit(X, sample_weight)
        assert isinstance(self._fitted, Solution)
        scores = self._fitted.solved.scores
        return self._projection.scores(numbers) if scores is None else scores

    def partial_fit(self, X: Any, y: Any = None) -> PCA:
        """Add the rows of X. The result is that of one `fit` to all the rows so far.

        Only "auto" may differ, on counts: without the rows, it cannot allow for their uneven noise.
        """
        earlier = getattr(self, "_fitted", None)
        if isinstance(earlier, Solution) and earlier.seen and earlier.seen.is_weighted:
            raise EigenflowError("Rows cannot be added to a weighted fit. Use fit for them all.")
        if earlier and (isinstance(earlier, Model) or earlier.seen is None):
            raise EigenflowError(
                "A saved or pickled model has no cross-products to add rows to. Use fit, or, "
                "before pickling, partial_fit for the first rows too."
            )
        with inputs.all_or_nothing(self):
            self._absorb(X, earlier.seen if earlier else None, True, None)
        return self

    def _numbers(self, X: Any) -> Array:
        check_is_fitted(self)
        if isinstance(self._fitted, Model):
            from eigenflow.estimators.saved import prepared_rows  # only this needs the readers

            return prepared_rows(self._fitted.recipe, X)
        return inputs.as_numbers(self, X, self._bases)[0]

    def transform(self, X: Any) -> Array:
        """The scores of the rows of X, in float64: a column for each kept component."""
        numbers = self._numbers(X)
        scores = self._projection.scores(numbers)
        inputs.require_finite(self, scores, numbers)
        return scores

    def score_samples(self, X: Any) -> Array:
        """Each row's log-likelihood under probabilistic PCA, in the columns' own units.

        If the kept components leave no noise, a row that lies off them gets -inf.

        Examples
        --------
        >>> pca = PCA(1).fit([[1, 2], [2, 1], [3, 4], [4, 3]])
        >>> pca.score_samples([[2.5, 2.5], [1, 4]]).round(2).tolist()
        [-2.13, -5.5]
        """
        numbers = self._numbers(X)
        densities = likelihood.log_density(self._projection, self.noise_variance_, numbers)
        inputs.require_finite(self, densities, numbers)
        return densities

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`, by which `GridSearchCV` can choose `n_components`."""
        return float(self.score_samples(X).mean())

    def get_covariance(self) -> Array:
        """The columns' covariances under probabilistic PCA, in their own units."""
        return likelihood.covariance(self._projection, self.noise_variance_)

    def get_precision(self) -> Array:
        """The inverse of `get_covariance`; if that is singular, its inverse on the components."""
        return likelihood.precision(self._projection, self.noise_variance_)

    def inverse_transform(self, X: Any) -> Array:
        """The rows, in their original units, that the scores in X stand for."""
        projection, scores = self._projection, check_array(X, dtype=np.float64)
        if scores.shape[1] != self.n_components_:
            raise ValueError(
                f"X has {scores.shape[1]} columns, but {self.n_components_} components were kept."
            )
        rows = projection.rows_from(scores) + self._base_values
        recipe = self._fitted.recipe if isinstance(self._fitted, Model) else None
        if recipe and recipe.settings.transform:
            numeric = ~recipe.coding.is_indicator if recipe.coding else slice(None)
            rows[:, numeric] = TRANSFORMS[recipe.settings.transform].inverse(rows[:, numeric])
        return rows

    @classmethod
    def load(cls, path: str | PathLike[str]) -> PCA:
        """The model that a workflow saved: its `model.npz`, or the results folder that holds it.

        `transform` then recodes, derives, transforms and fills as the workflow did.

        Parameters
        ----------
        path : path

        Examples
        --------
        >>> import eigenflow, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     report = eigenflow.analyze([[1, 2], [2, 1], [3, 4], [4, 3]]).save(folder)
        ...     eigenflow.PCA.load(folder).explained_variance_.round(6).tolist()
        [1.6, 0.4]
        """
        model = load_model(Path(path))
        projection = model.projection
        pca = cls(
            len(projection.eigenvalues), scale=projection.scaling.scale, whiten=projection.whiten
        )
        columns, bases, needed = model.recipe.columns, model.recipe.bases, model.recipe.inputs
        pca._fitted, pca._bases = model, {columns.index(name): b for name, b in bases.items()}
        pca.feature_names_in_ = np.array(needed, object)
        pca.n_features_in_ = len(needed)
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_fitted")

    @property
    def _projection(self) -> Projection:
        check_is_fitted(self)
        fitted = self._fitted
        return fitted.projection if isinstance(fitted, Model) else fitted.solved.projection

    @property
    def _base_values(self) -> Array:
        return inputs.base_values(self._bases, self.components_.shape[1])

    @property
    def components_(self) -> Array:
        """A unit vector per component, zero in constant columns."""
        return self._projection.eigenvectors

    @components_.setter
    def components_(self, vectors: Array) -> None:
        self._projection.eigenvectors[:] = vectors

    @property
    def n_components_(self) -> int:
        """How many components were kept."""
        return len(self._projection.eigenvalues)

    @property
    def explained_variance_(self) -> Array:
        """The kept components' eigenvalues."""
        return self._projection.eigenvalues

    @property
    def explained_variance_ratio_(self) -> Array:
        """Each kept component's share of the whole variance."""
        return self.explained_variance_ / self._projection.scaling.variances.sum()

    @property
    def singular_values_(self) -> Array:
        """The kept singular values of the centred, and perhaps scaled, table."""
        return np.sqrt(self.explained_variance_ * (self.n_samples_ - 1))

    @property
    def noise_variance_(self) -> float:
        """The mean of the eigenvalues that were not kept."""
        count = min(self.n_samples_, self.components_.shape[1]) - self.n_components_
        fitted = self._fitted
        if isinstance(fitted, Model):
            total, values = self._projection.scaling.variances.sum(), fitted.eigenvalues
            unheld = total - values.sum() if total - values.sum() > 1e-9 * total else 0
            left = float(values[self.n_components_ :].sum() + unheld)
        else:
            left = fitted.solved.left_over
        return left / count if count else 0.0

    @property
    def mean_(self) -> Array:
        """Each column's mean."""
        return self._projection.scaling.mean + self._base_values

    @property
    def scale_(self) -> Array:
        """What each column is divided by."""
        return self._projection.scaling.divisor

    @property
    def n_samples_(self) -> int:
        """How many rows were fitted."""
        check_is_fitted(self)
        seen = None if isinstance(self._fitted, Model) else self._fitted.seen
        return seen.moments.rows if seen else self._projection.scaling.rows

    n_samples_seen_ = n_samples_
