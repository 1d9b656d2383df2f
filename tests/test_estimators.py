"""The scikit-learn contract."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import clone, decomposition
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from support import ROOT, factor_table, survey, textbook_pca

from eigenflow import PCA, ColumnSelector

pytestmark = pytest.mark.filterwarnings(
    "ignore:No features were selected", "ignore:X .* feature names"
)
ESTIMATORS = [PCA(), PCA(2, scale=False, whiten=True), PCA("auto"), ColumnSelector()]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_check_estimator(estimator):
    outcomes = estimator_checks.check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(outcomes) > 30
    failed = {o["check_name"]: o["exception"] for o in outcomes if o["status"] == "failed"}
    # Our weights are relative, so a weight of 2 is not two rows: the divisor differs.
    assert [name for name in failed if "sample_weight_equivalence" not in name] == [], failed


@pytest.mark.parametrize("estimator", [PCA(), ColumnSelector()], ids=repr)
@pytest.mark.parametrize(
    "check",
    [
        "transformer_get_feature_names_out",
        "transformer_get_feature_names_out_pandas",
        "set_output_transform",
        "set_output_transform_pandas",
        "get_feature_names_out_error",
        "dataframe_column_names_consistency",
    ],
)
def test_feature_name_checks(estimator, check):
    getattr(estimator_checks, f"check_{check}")(type(estimator).__name__, estimator)


def test_grid_search_over_a_pipeline():
    table = pd.read_csv(ROOT / "data/breast_cancer.csv")
    pipeline = make_pipeline(ColumnSelector(), PCA(), LogisticRegression()).set_output(
        transform="pandas"
    )
    search = GridSearchCV(pipeline, {"pca__n_components": [1, 0.95]}, cv=3).fit(
        table.iloc[:, :30], table.diagnosis
    )
    assert search.best_params_ == {"pca__n_components": 0.95} and search.best_score_ > 0.95
    assert search.best_estimator_[:2].transform(table.iloc[:, :30]).columns[:2].tolist() == [
        "PC1",
        "PC2",
    ]


@pytest.mark.parametrize("shape", [(100, 8), (8, 100), (30_000, 40), (50, 20_000)])
def test_attributes_equal_scikit_learns(shape):
    table = factor_table(0, *shape, 3)
    ours = PCA(3, scale=False, whiten=True)
    theirs = decomposition.PCA(3, svd_solver="full", whiten=True)
    np.testing.assert_allclose(ours.fit_transform(table), theirs.fit_transform(table), atol=1e-9)
    for name in (
        "components_",
        "explained_variance_",
        "explained_variance_ratio_",
        "singular_values_",
        "mean_",
        "noise_variance_",
        "n_samples_",
    ):
        np.testing.assert_allclose(
            getattr(ours, name), getattr(theirs, name), rtol=1e-9, atol=1e-10
        )


@given(
    st.integers(0, 999),
    st.lists(st.integers(1, 29), unique=True),
    st.sampled_from([4, 12, 50]),
    st.booleans(),
    st.booleans(),
)
def test_partial_fit_is_exact_for_any_batches(seed, cuts, columns, scale, start_with_fit):
    table = factor_table(seed, 30, columns, 2) + 100
    estimator, batches = PCA(scale=scale), np.split(table, sorted(cuts))
    if start_with_fit and len(batches[0]) > 1:
        estimator.fit(batches.pop(0))
    for batch in map(np.copy, batches):
        estimator.partial_fit(batch)
        batch[:] = 0  # callers reuse their buffers
    values, scores = textbook_pca(table, scale)
    np.testing.assert_allclose(estimator.explained_variance_, values[:29], rtol=1e-8)
    np.testing.assert_allclose(estimator.transform(table)[:, :3], scores[:, :3], atol=1e-7)
    np.testing.assert_allclose(estimator.inverse_transform(estimator.transform(table)), table)


def test_a_wide_fit_neither_pickles_its_rows_nor_trusts_changed_ones():
    table = factor_table(0, 50, 2000, 2)
    fitted = PCA(2).fit(table)
    assert table[7].tobytes() not in pickle.dumps(fitted)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(fitted)).transform(table), fitted.transform(table)
    )
    table[0] += 1
    with pytest.raises(ValueError, match="have been changed"):
        fitted.partial_fit(table)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_columns_in_another_order_are_never_read_by_position(frame):
    table = frame(survey()[list("abcde")])
    with pytest.raises(ValueError, match="same order"):
        PCA().fit(table).transform(table[list("edcba")])


@pytest.mark.parametrize("shape", [(20, 3), (3, 20)])
@pytest.mark.parametrize("value, word", [(np.nan, "NaN"), (np.inf, "infinity")])
def test_gaps_and_infinities_are_refused(shape, value, word):
    table = factor_table(0, *shape, 1)
    fitted = PCA().fit(table)
    table[1, 2] = value
    for method in (PCA().fit, PCA().partial_fit, fitted.transform):
        with pytest.raises(ValueError, match=word):
            method(table)


def test_no_component_past_the_rank():
    with pytest.warns(UserWarning, match="past the table's rank"):
        assert PCA(3, whiten=True).fit_transform(factor_table(0, 50, 4, 2, noise=0)).shape == (
            50,
            2,
        )


@pytest.mark.parametrize("shape", [(100, 8), (8, 30)])
def test_the_likelihood_equals_scikit_learns(shape):
    table, new = (factor_table(seed, *shape, 3) + 50 for seed in (0, 1))
    table[:, 5] = 2  # a constant column has the noise's variance
    ours, theirs = (
        PCA(3, scale=False).fit(table),
        decomposition.PCA(3, svd_solver="full").fit(table),
    )
    np.testing.assert_allclose(ours.get_covariance(), theirs.get_covariance(), atol=1e-9)
    np.testing.assert_allclose(ours.get_precision(), theirs.get_precision(), atol=1e-9)
    np.testing.assert_allclose(ours.score_samples(new), theirs.score_samples(new))
    assert ours.score(new) == pytest.approx(theirs.score(new))


@pytest.mark.parametrize("count", [2, 5])
def test_a_scaled_likelihood_is_in_the_columns_own_units(count):
    table = factor_table(0, 100, 5, 2) * [1, 10, 100, 0.1, 3]
    pca = PCA(count, whiten=True).fit(table)
    normal = stats.multivariate_normal(table.mean(axis=0), pca.get_covariance())
    np.testing.assert_allclose(pca.score_samples(table), normal.logpdf(table))
    np.testing.assert_allclose(pca.get_precision() @ pca.get_covariance(), np.eye(5), atol=1e-9)
    if count == 5:
        np.testing.assert_allclose(pca.get_covariance(), np.cov(table.T))


@pytest.mark.parametrize("scale", [True, False])
def test_without_noise_a_row_off_the_components_is_impossible(scale):
    table, new = factor_table(0, 20, 50, 3), factor_table(1, 5, 50, 3)
    pca = PCA(scale=scale).fit(table)
    assert np.isfinite(pca.score_samples(table)).all() and pca.score(new) == -np.inf


@pytest.mark.parametrize("rows", [50, 2000])
def test_a_pickle_is_small_unless_more_rows_are_to_come(rows):
    table = factor_table(0, rows, 400, 3)
    ours, theirs = (len(pickle.dumps(kind(10).fit(table))) for kind in (PCA, decomposition.PCA))
    assert ours < 1.4 * theirs
    with pytest.raises(ValueError, match="partial_fit for the first rows"):
        pickle.loads(pickle.dumps(PCA(10).fit(table))).partial_fit(table)
    resumed = pickle.loads(pickle.dumps(PCA(2).partial_fit(table[:20]))).partial_fit(table[20:])
    np.testing.assert_allclose(resumed.explained_variance_, textbook_pca(table)[0][:2])


@pytest.mark.parametrize("estimator", [PCA(2), ColumnSelector()], ids=repr)
def test_a_failed_refit_leaves_the_old_model_with_its_own_columns(estimator):
    table = survey()[list("abcde")]
    fitted = clone(estimator).fit(table, table.a)
    before, other = fitted.transform(table), table[list("edcba")]
    with pytest.raises(ValueError, match="NaN"):
        fitted.fit(other.where(other > 19), table.a)
    np.testing.assert_array_equal(fitted.transform(table), before)
    with pytest.raises(ValueError, match="same order"):
        fitted.transform(other)


def test_a_flipped_component_flips_its_scores():
    table = factor_table(0, 50, 4, 2)
    pca = PCA().fit(table)
    before = pca.transform(table)
    pca.components_[0] *= -1
    np.testing.assert_allclose(pca.transform(table), before * [-1, 1, 1, 1])
    np.testing.assert_allclose(pca.inverse_transform(pca.transform(table)), table)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        lambda x: x.astype(">i8"),
        lambda x: x.astype(">u8"),
        lambda x: x.astype(object),
        lambda x: pd.DataFrame(x, dtype="Int64"),
        lambda x: [[a, float(b - 2**60), c] for a, b, c in x.tolist()],
    ],
)
def test_large_integers_keep_their_digits_in_any_container(form):
    small = (10 * factor_table(0, 30, 3, 1)).astype(np.int64)
    table = form(small + 2**60)
    np.testing.assert_allclose(PCA().fit(table).transform(table), textbook_pca(small)[1], atol=1e-9)
