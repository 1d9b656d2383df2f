"""The simulated claims of docs/methods.md, each with fixed seeds."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT, factor_table

from eigenflow import PCA, ColumnSelector, analyze
from eigenflow.maths.imputation import Filler, fit_filler
from eigenflow.maths.moments import column_moments
from eigenflow.maths.noise import simulated_levels


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", [(300, 30), (5000, 40), (40, 400)])
def test_auto_finds_the_planted_number(shape, scale):
    planted = [2 + seed % 4 for seed in range(100)]
    found = [
        PCA("auto", scale=scale).fit(factor_table(seed, *shape, k)).n_components_
        for seed, k in enumerate(planted)
    ]
    assert np.sum(np.equal(found, planted)) >= 95


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", [(200, 10), (20, 300), (600, 250)])
def test_auto_keeps_everything_when_nothing_beats_noise(shape, scale):
    units = np.linspace(1, 2, shape[1])
    counts = [
        PCA("auto", scale=scale).fit(factor_table(seed, *shape, 0) * units).n_components_
        for seed in range(10)
    ]
    assert counts.count(min(shape[0] - 1, shape[1])) >= 9


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    "rows, columns, strengths",
    [
        (500, 20, [1] * 5),
        (500, 12, [1] * 3),
        (300, 50, [5, 3, 2, 1]),
        (30, 300, [3, 2, 1]),
        (2000, 10, [1, 1]),
    ],
)
def test_auto_sees_clear_factors_behind_larger_ones(rows, columns, strengths, scale):
    def table(rng):
        factors = rng.normal(size=(rows, len(strengths))) * strengths
        return factors @ rng.normal(size=(len(strengths), columns)) + 0.3 * rng.normal(
            size=(rows, columns)
        )

    found = [
        PCA("auto", scale=scale).fit(table(np.random.default_rng(seed))).n_components_
        for seed in range(100)
    ]
    assert found.count(len(strengths)) >= 95


def test_auto_keeps_at_least_two():
    assert PCA("auto").fit(factor_table(0, 300, 10, 1)).n_components_ == 2


def test_noise_level_is_that_of_real_noise_and_needs_no_rows():
    largest = [
        np.linalg.eigvalsh(np.corrcoef(factor_table(seed, 100, 8, 0).T))[-1] for seed in range(500)
    ]
    assert simulated_levels(100, np.ones(8))[0] == pytest.approx(
        np.mean(largest) + 3 * np.std(largest), rel=0.03
    )
    assert simulated_levels(10**12, np.ones(8)) == pytest.approx(1, abs=1e-4)


def flags(table, new_rows, count, level):
    model = analyze(table, components=count, outlier_level=level).model
    projection, limits = model.projection, (model.fitted_limits, model.new_limits)
    return [
        limit.exceeded(*projection.scores_and_distances(rows)[:, -2:].T)
        for limit, rows in zip(limits, (table, new_rows), strict=True)
    ]


@pytest.mark.parametrize("level", [0.01, 0.05])
@pytest.mark.parametrize(
    "rows, columns, count", [(3000, 12, 3), (3000, 4, 3), (3000, 5, 5), (60, 15, 3), (80, 500, 3)]
)
def test_flagged_share_matches_the_level(rows, columns, count, level):
    tables = (factor_table(seed, 2 * rows, columns, 3) for seed in range(24_000 // rows))
    shares = np.mean(
        [flags(table[:rows], table[rows:], count, level) for table in tables], axis=(0, 2)
    )
    assert shares == pytest.approx([level, level], rel=0.2 if rows > 1000 else 0.7)


@pytest.mark.parametrize(
    "rows, columns, count", [(200, 100, 45), (1000, 100, 60), (60, 40, 18), (60, 200, 40)]
)
def test_new_rows_keep_near_the_level_when_noise_components_are_kept(rows, columns, count):
    tables = (factor_table(seed, rows + 1000, columns, 3) for seed in range(10))
    assert (
        0.001
        < np.mean([flags(table[:rows], table[rows:], count, 0.01)[1] for table in tables])
        < 0.02
    )


def test_a_row_off_the_plane_is_found_although_no_value_is_extreme():
    table = factor_table(0, 500, 10, 2, noise=0.1)
    table[17] = table.mean(axis=0) + table.std(axis=0) * np.resize([1, -1], 10)
    assert all(flagged[17] for flagged in flags(table, table, 2, 0.01))


def test_a_new_row_that_breaks_an_exact_dependency_is_flagged():
    table = factor_table(0, 200, 3, 2, noise=0)
    assert flags(table, table.mean(axis=0) + [[0, 0, 0], [0.1, 0, 0]], 2, 0.01)[1].tolist() == [
        False,
        True,
    ]


def test_distances_follow_their_definitions():
    table = factor_table(0, 50, 6, 2) + 1e6
    pca = PCA(2, scale=False, whiten=True).fit(table)
    t2, q = pca._projection.scores_and_distances(table)[:, -2:].T
    np.testing.assert_allclose(t2, np.sum(pca.transform(table) ** 2, axis=1))
    np.testing.assert_allclose(
        q, np.sum((table - pca.inverse_transform(pca.transform(table))) ** 2, axis=1)
    )


@pytest.mark.parametrize("seed", range(5))
def test_iterative_filling_beats_the_mean_on_fitted_and_new_rows(seed):
    truth = pd.read_csv(ROOT / "data/breast_cancer.csv").drop(columns="diagnosis").to_numpy()
    hidden = np.random.default_rng(seed).random(truth.shape) < 0.1
    table = np.where(hidden, np.nan, truth)
    for fitted, judged in ((slice(None), slice(None)), (slice(0, None, 2), slice(1, None, 2))):
        moments = column_moments(table[fitted])
        fillers = (
            fit_filler(table[fitted], moments, np.ones(30, bool), None),
            Filler.of_means(moments),
        )
        ours, mean = (
            np.linalg.norm((f.fill(table[judged]) - truth[judged]) / truth.std(axis=0))
            for f in fillers
        )
        assert ours <= 0.6 * mean
        np.testing.assert_array_equal(fillers[0].fill(table)[~hidden], truth[~hidden])


def test_selector_keeps_and_drops_for_the_right_reasons():
    rng = np.random.default_rng(0)
    y, a, noise, jitter = rng.normal(size=(4, 1000))
    table = pd.DataFrame(
        {
            "CustomerID": rng.permutation(1000) + 5000,
            "counter": np.arange(1000),
            "constant": 0.1,
            "a": a,
            "b": a + 0.3 * y + 0.01 * jitter,
            "curved": rng.choice([-1, 1], 1000) * np.exp(y / 3),
            "tiny": 1e-9 * (y + rng.normal(size=1000)),
            "huge_noise": 1e9 * noise,
        }
    ).assign(twice=lambda t: 2 * t.tiny)
    selector = ColumnSelector().fit(table, y)
    assert selector.get_feature_names_out().tolist() == ["a", "b", "curved", "tiny"]
    words = [
        "identifier",
        "identifier",
        "constant",
        "given the other",
        "correlated",
        "straight line",
        "correlated",
        "no relation",
        "from tiny",
    ]
    assert [w in reason for w, reason in zip(words, selector.reasons_, strict=True)] == [True] * 9
    assert selector.correlation_[4] == pytest.approx(table.b.corr(pd.Series(y)))
    assert selector.covariance_[4] == pytest.approx(table.b.cov(pd.Series(y)))


def test_a_class_target_gives_the_correlation_ratio_and_sees_spread():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=600)
    table = rng.normal(size=(600, 2))
    table[:, 0] += classes == 1
    table[:, 1] *= 1 + 2 * classes
    selector = ColumnSelector().fit(table, np.array(["x", "y", "z"])[classes])
    f = stats.f_oneway(*(table[classes == k, 0] for k in range(3))).statistic
    assert selector.correlation_[0] == pytest.approx(np.sqrt(2 * f / (2 * f + 597)))
    assert selector.support_.all()


@pytest.mark.parametrize("rows, columns", [(2000, 300), (100, 2000)])
@pytest.mark.parametrize("classes", [False, True])
def test_noise_columns_are_kept_at_about_the_significance_level(rows, columns, classes):
    table = factor_table(0, rows, columns, 0)
    y = table[:, 0]
    kept = ColumnSelector().fit(table, np.digitize(y, [-0.5, 0.5]) if classes else y).support_
    assert kept[0] and kept[1:].mean() < 0.025


def test_a_redundant_column_stays_if_only_it_shows_the_relation():
    a, d = np.random.default_rng(0).normal(size=(2, 500))
    table = np.column_stack([a, a + 0.01 * d, 0.01 * d])
    assert ColumnSelector().fit(table, d**2).support_[2]


def test_a_redundant_column_goes_if_its_kept_terms_say_it_all():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    assert ColumnSelector().fit(np.column_stack([a, b, a + b]), a + noise).support_.tolist() == [
        True,
        False,
        False,
    ]


def test_a_repeated_row_does_not_make_a_wide_tables_columns_redundant():
    table, y = factor_table(0, 60, 500, 0), np.arange(60) % 2
    table[:, 400:410] += 3 * y[:, None]
    table[2] = table[0]
    assert ColumnSelector().fit(table, y).support_[400:410].all()
