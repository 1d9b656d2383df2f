"""The simulated claims of docs/methods.md, each with fixed seeds."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import load_digits, load_wine
from support import ROOT, factor_table, textbook_pca

from eigenflow import PCA, ColumnSelector, analyze
from eigenflow.analysis import outlier_model
from eigenflow.base import limits
from eigenflow.maths.imputation import Filler, fit_filler
from eigenflow.maths.misfits import misfits
from eigenflow.maths.moments import column_moments
from eigenflow.maths.noise import simulated_levels
from eigenflow.maths.outliers import tail_limit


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
    analysis = analyze(table, components=count, outlier_level=level)
    return analysis.diagnostics.outlier.to_numpy(), analysis.project(new_rows).outlier.to_numpy()


@pytest.mark.parametrize("level", [0.01, 0.05])
@pytest.mark.parametrize("rows, columns, count", [(3000, 12, 3), (3000, 4, 3), (3000, 5, 5)])
def test_flagged_share_matches_the_level(rows, columns, count, level):
    tables = (factor_table(seed, 2 * rows, columns, 3) for seed in range(8))
    shares = np.mean([flags(t[:rows], t[rows:], count, level) for t in tables], axis=(0, 2))
    assert shares == pytest.approx([level, level], rel=0.25)


@pytest.mark.parametrize(
    "rows, columns, count", [(60, 15, 3), (80, 500, 3), (200, 100, 45), (60, 40, 18), (60, 200, 40)]
)
def test_few_rows_or_noise_components_flag_no_more_than_the_level(rows, columns, count):
    tables = (factor_table(seed, rows + 1000, columns, 3) for seed in range(10))
    shares = [[np.mean(own) for own in flags(t[:rows], t[rows:], count, 0.01)] for t in tables]
    assert np.mean(shares, axis=0).max() < 0.015 and np.mean(shares) > 0.0005


def test_a_row_off_the_plane_is_found_although_no_value_is_extreme():
    table = factor_table(0, 500, 10, 2, noise=0.1)
    table[17] = table.mean(axis=0) + table.std(axis=0) * np.resize([1, -1], 10)
    assert all(flagged[17] for flagged in flags(table, table, 2, 0.01))


def test_a_new_row_that_breaks_an_exact_dependency_is_flagged():
    table = factor_table(0, 200, 3, 2, noise=0)
    new_rows = table.mean(axis=0) + [[0, 0, 0], [0.1, 0, 0]]
    assert flags(table, new_rows, 2, 0.01)[1].tolist() == [False, True]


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
            fit_filler(table[fitted], None, moments, np.ones(30, bool), None),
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
        "not significant",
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


def skewed(seed, rows):
    return np.exp(factor_table(seed, rows, 12, 3) / 2.5)


def test_skewed_and_real_tables_keep_near_the_level():
    cancer = pd.read_csv(ROOT / "data/breast_cancer.csv").drop(columns="diagnosis").to_numpy()
    digits = load_digits().data
    tables = [cancer, digits, load_wine().data, *(skewed(seed, 1000) for seed in range(7))]
    shares = [flags(table[::2], table[1::2], "auto", 0.01)[1].mean() for table in tables]
    assert 0.005 <= np.median(shares) <= 0.02 and max(shares) < 0.04


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("rows, columns, planted", [(75, 4, 14), (40, 200, 6), (3500, 10, 400)])
def test_gross_outliers_cannot_hide_each_other(rows, columns, planted, scale):
    table = factor_table(0, rows, columns, 2, 0.3)
    table[:planted] += 12 * np.resize([1, 1, -1], columns)
    classical, robust = (
        analyze(table, scale=scale, robust=own, components=2) for own in (False, True)
    )
    for analysis in (classical, robust):
        flagged = analysis.diagnostics.outlier.to_numpy()
        assert flagged[:planted].all() and flagged[planted:].sum() <= max(3, 0.015 * rows)
        assert analysis.diagnostics.reason.notna().tolist() == flagged.tolist()
    np.testing.assert_allclose(
        classical.eigenvalues.eigenvalue[:2], textbook_pca(table, scale)[0][:2]
    )
    values, scores = textbook_pca(table[planted:], scale)
    np.testing.assert_allclose(robust.eigenvalues.eigenvalue[:2], values[:2])
    np.testing.assert_allclose(robust.scores[planted:], scores[:, :2], atol=1e-8)


def test_a_reason_names_the_cell_and_what_its_row_predicts():
    table = pd.DataFrame(np.exp(3 + factor_table(0, 300, 8, 1, 0.02) / 4)).add_prefix("x")
    new = table[:1].assign(x5=3 * table.x5[0])
    reason = analyze(table, transform="log", components=1).project(new).reason[0]
    value, expected = map(float, re.match(r"x5 = (\S+) \(expected (\S+)\)", reason).groups())
    assert (value, expected) == pytest.approx((3 * table.x5[0], table.x5[0]), rel=0.03)


def test_a_newly_seen_species_is_no_alarm_where_that_is_usual():
    table = np.random.default_rng(0).poisson(np.logspace(-3, 1, 150), (120, 150))
    assert flags(table[:60], table[60:], "auto", 0.01)[1].mean() < 0.1


@pytest.mark.parametrize("rank", [None, 3])
@pytest.mark.parametrize("rows, columns, hidden", [(300, 25, 0.2), (100, 10, 0.3), (60, 50, 0.3)])
def test_filling_invents_no_component(rows, columns, hidden, rank):
    for rng in map(np.random.default_rng, range(5)):
        table = np.where(
            rng.random((rows, columns)) < hidden, np.nan, rng.normal(size=(rows, columns))
        )
        assert analyze(table, missing="iterative", missing_rank=rank)._analysis.above_noise == 0


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("shape", [(1500, 25), (40, 300)])
def test_filling_a_third_keeps_the_shares(shape, scale):
    table = factor_table(0, *shape, 5, noise=2.2)
    gappy = np.where(np.random.default_rng(1).random(shape) < 1 / 3, np.nan, table)
    whole, filled = (
        analyze(t, missing="iterative", components=5, scale=scale) for t in (table, gappy)
    )
    assert filled._analysis.explained == pytest.approx(
        whole._analysis.explained, abs=0.01 if shape[0] > 40 else 0.04
    )
    vectors = filled.eigenvectors.to_numpy()
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(5), atol=1e-10)


def test_a_few_large_unrelated_columns_are_no_pattern():
    sizes = np.array([29, 19, 15, 10, 5, 3, *np.ones(30)])
    rows = np.linalg.qr(np.random.default_rng(0).normal(size=(40, 36)))[0] * np.sqrt(39)
    assert analyze(rows * sizes, scale=False)._analysis.above_noise == 0


@pytest.mark.parametrize("share", [0.05, 0.1])
def test_the_rarer_answer_to_a_question_makes_no_gross_outlier(share):
    for seed in range(5):
        table = (np.random.default_rng(seed).random((500, 10)) < share).astype(int)
        analysis = analyze(table, robust=True)
        assert (
            analysis.diagnostics.outlier.mean() < 0.03 and not analysis._analysis.constant_columns
        )


def test_a_column_that_only_gross_outliers_move_was_not_always_constant():
    table = np.column_stack([factor_table(0, 100, 5, 2), np.zeros(100)])
    table[:4] += 60
    reasons = analyze(table).diagnostics.reason[:4]
    assert reasons.str.startswith("V6 = 60 (expected 0)").all()


def test_one_extreme_row_does_not_raise_its_own_limit():
    values = np.append(np.random.default_rng(0).chisquare(3, 49), 40)
    further = np.append(values[:-1], 4000)
    assert tail_limit(values, 0.005, True) == tail_limit(further, 0.005, True) < 40


def test_two_swapped_cells_get_the_blame_and_not_their_neighbours():
    rng = np.random.default_rng(0)
    height = rng.normal(170, 9, 200)
    weight = height - 105 + rng.normal(0, 9, 200)
    table = pd.DataFrame({"height": height, "weight": weight})
    table = table.join((table + rng.normal(0, 2, (200, 2))).add_prefix("said_"))
    new = table[:1].assign(height=weight[0], weight=height[0])
    reason = analyze(table).project(new).reason[0]
    found = dict(re.findall(r"(\w+) = \S+ \(expected (\S+)\)", reason))
    assert {name: float(value) for name, value in found.items()} == pytest.approx(
        {"height": height[0], "weight": weight[0]}, abs=5
    )


@pytest.mark.parametrize("seed", range(5))
def test_misfits_are_held_against_their_conditional_mean(seed):
    table = factor_table(seed, 60, 7, 3)
    pca = PCA(3, scale=False).fit(table)
    rows, covariance = 5 * (factor_table(seed + 9, 20, 7, 0)), pca.get_covariance()
    for row, columns, errors in zip(
        rows, *misfits(pca._projection, rows, np.isnan(rows), 3, 0.25), strict=True
    ):
        own = columns[columns >= 0]
        rest = np.setdiff1d(range(7), own)
        slopes = np.linalg.solve(covariance[np.ix_(rest, rest)], covariance[np.ix_(rest, own)])
        np.testing.assert_allclose(errors[: len(own)], row[own] - row[rest] @ slopes)


def cell_counts(rows, genes):
    """Three kinds of cell at many depths, so that the signal has rank 3."""
    rng = np.random.default_rng(0)
    kinds = rng.gamma(0.25, 0.4, (3, genes))[rng.choice(3, rows, p=[0.6, 0.3, 0.1])]
    return rng.poisson(kinds * rng.uniform(0.5, 2, (rows, 1)))


@pytest.mark.parametrize("shape", [(1500, 600), (500, 1000)])
def test_the_uneven_noise_of_counts_makes_no_patterns(shape):
    table = cell_counts(*shape)
    assert analyze(table)._analysis.above_noise == PCA("auto").fit(table).n_components_ == 3


@pytest.mark.parametrize("rows", [700, 4500])
def test_new_rows_keep_near_the_level_on_a_partial_spectrum(rows, monkeypatch):
    monkeypatch.setattr(limits, "FULL_SPECTRUM_SIDE", 500)
    monkeypatch.setattr(outlier_model, "FOLD_WORK", 0)
    monkeypatch.setattr(outlier_model, "SAMPLE_CELLS", 1)
    table = cell_counts(rows + 1000, 700)
    assert flags(table[:rows], table[rows:], 20, 0.01)[1].mean() < 0.04


def test_a_small_tables_score_is_not_that_of_its_least_varied_fold():
    for seed in range(10):
        table = pd.DataFrame(factor_table(seed, 13, 2, 0), columns=["x", "noise"])
        table["y"] = table.x + 0.2 * table.pop("noise")
        score = analyze(table, target="y").evaluation.score["all columns"]
        assert score == pytest.approx(table.x.corr(table.y) ** 2, abs=0.1)


def test_intervals_allow_for_extreme_rows_that_a_sample_would_miss():
    table = factor_table(0, 40_000, 4, 1)
    table[:8] *= 50
    rng = np.random.default_rng(0)
    samples = (table[rng.integers(len(table), size=len(table))] for _ in range(100))
    shares = [np.linalg.eigvalsh(np.corrcoef(rows.T))[-1] / 4 for rows in samples]
    assert np.ptp(analyze(table)._analysis.certainty.shares[0]) == pytest.approx(
        4 * np.std(shares), rel=0.35
    )


def test_weights_that_follow_a_category_hide_no_pattern():
    rng = np.random.default_rng(0)
    region = rng.integers(10, size=2000)
    view = rng.normal(size=(2000, 1)) + rng.normal(size=(2000, 3)) > 0
    table = pd.DataFrame(np.where(view, "yes", "no")).assign(region=[f"r{n}" for n in region])
    assert analyze(table.assign(w=1.6**region), weights="w")._analysis.above_noise == 1


def test_a_category_of_many_values_is_kept_only_if_it_is_related():
    def is_kept(seed, strength):
        rng = np.random.default_rng(seed)
        codes = rng.integers(60, size=300)
        y = strength * np.resize([1, -1], 60)[codes] + rng.normal(size=300)
        table = pd.DataFrame({"town": [f"t{code}" for code in codes], "y": y})
        return analyze(table, target="y")._analysis.screening.keep.any()

    assert sum(is_kept(seed, 0) for seed in range(20)) <= 1
    assert all(is_kept(seed, 0.8) for seed in range(5))


def test_a_label_of_unequal_groups_is_seldom_tracked_by_chance():
    def is_tracked(seed):
        rng = np.random.default_rng(seed)
        who = rng.choice(120, 1200, p=(sizes := np.exp(1.3 * rng.normal(size=120))) / sizes.sum())
        table = pd.DataFrame(
            factor_table(seed, 120, 6, 2)[who] + factor_table(seed, 1200, 6, 0) / 9
        )
        table = table.assign(who=who, site=rng.choice(list("abcd"), 120)[who])
        ranking = analyze(table, groups="who")._analysis.scoring.ranking
        return any(label.tracked_by is not None for label in ranking)

    assert sum(map(is_tracked, range(25))) <= 1
