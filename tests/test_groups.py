"""Groups that differ, batches, clusters, comparisons and cross-tables."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.linalg import orthogonal_procrustes
from sklearn import datasets
from support import factor_table, textbook_pca

from eigenflow import PCA, EigenflowError, analyze, load


def people(rows=300, shift=0.0, seed=0):
    table = pd.DataFrame(factor_table(seed, rows, 8, 3)).add_prefix("x")
    side = np.resize(["left", "right", "right"], rows)
    table[["x1", "x2"]] += shift * (side == "left")[:, None]
    return table.assign(side=side)


def text_of(analysis):
    return " ".join(analysis.findings)


@pytest.mark.parametrize("rotation, component", [(None, "PC2"), ("promax", "RC2")])
def test_group_means_intervals_and_tests_are_the_textbooks(rotation, component):
    analysis = analyze(people(shift=2), rotation=rotation)
    scores = analysis.rotated_scores if rotation else analysis.scores
    groups = [own[component] for _, own in scores.groupby("side")]
    found = analysis.differences.query("component == @component")
    intervals = [stats.ttest_1samp(own, 0).confidence_interval() for own in groups]
    np.testing.assert_allclose(found[["low", "high"]], intervals)
    assert found.rows.tolist() == [100, 200]
    np.testing.assert_allclose(found.p, stats.f_oneway(*groups).pvalue)
    assert component in analysis.associations and "The rows differ by side" in text_of(analysis)
    profile = analysis.profiles.query("group == 'left'").iloc[0]
    column = people(shift=2)[profile.column]
    effect = (column[::3].mean() - column.mean()) / column.std(ddof=0)
    assert profile.column in ("x1", "x2") and profile.effect == pytest.approx(effect)


def test_the_joint_test_is_that_of_all_permutations():
    analysis = analyze(people(9, 3), components=3)
    scores = analysis.scores[["PC1", "PC2", "PC3"]].to_numpy()
    exact = stats.permutation_test(
        (np.arange(0, 9, 3), np.delete(np.arange(9), [0, 3, 6])),
        lambda left, _: np.sum(scores[left].sum(axis=0) ** 2),
        alternative="greater",
    )
    assert analysis.summary["label_tests"]["side"] == pytest.approx(exact.pvalue, abs=0.01)


def verdict(table, **settings):
    tests = analyze(table, **settings)._analysis.label_tests.tests
    return next(test.verdict for test in tests if test.label == "side")


def test_shuffled_labels_stay_silent_on_skewed_rows_replicates_and_series():
    found = []
    for seed in range(30):
        rng, table = np.random.default_rng(seed), people(120, seed=seed).iloc[:, :8]
        found.append(
            verdict(np.exp(table).assign(side=rng.choice(list("abc"), 120, p=[0.9, 0.05, 0.05])))
        )
        twins = table[:20].loc[np.arange(120) // 6].reset_index(names="subject")
        twins.iloc[:, 1:] += 0.3 * rng.normal(size=(120, 8))
        found.append(
            verdict(twins.assign(side=np.where(twins.subject % 2, "a", "b")), groups="subject")
        )
        days = pd.date_range("2020", periods=120)
        found.append(verdict(table.cumsum().assign(day=days, side=np.repeat(["a", "b"], 60))))
    assert found.count("differs") <= 2


def test_few_rows_are_thin_evidence_with_a_figure():
    treated = np.resize([1, 0], 8)
    rng = np.random.default_rng(0)
    genes = np.outer(treated, rng.normal(0, 2, 200)) + rng.normal(size=(8, 200))
    table = pd.DataFrame(genes).assign(
        cell=np.repeat(list("ABCD"), 2), dex=np.where(treated, "y", "n")
    )
    analysis = analyze(table)
    assert "evidence is thin, but dex" in text_of(analysis) and "scores_by_dex" in analysis.figures
    assert "too thin to judge cell" in text_of(analyze(table.drop(columns="dex")))


def test_text_that_predicts_the_target_is_named():
    table = people().assign(y=lambda t: t.x0 + 3 * (t.side == "left"), hue=["a", "b"] * 150)
    assert "accounts for a share of y: side (" in (text := text_of(analyze(table, target="y")))
    assert "hue (" not in text


@pytest.fixture
def batches():
    table = people(90).assign(
        batch=np.repeat(["mon", "tue", "wed"], 30), age=np.arange(90) * 7 % 41 + 0.5
    )
    table.iloc[:, :8] += np.repeat(np.random.default_rng(1).normal(0, 4, (3, 8)), 30, axis=0)
    return table


@pytest.mark.parametrize("weights", [None, "w"])
def test_adjusting_leaves_the_residuals_for_new_rows_too(batches, weights, tmp_path):
    w = np.resize([1.0, 3.0], 90) if weights else np.ones(90)
    table = batches.assign(w=w) if weights else batches
    analysis = analyze(table, adjust_for=["batch", "age"], weights=weights)
    design = pd.get_dummies(batches[["batch", "age"]]).to_numpy(float)
    numbers = batches.iloc[:, :8].to_numpy()
    residuals = (
        numbers - design @ np.linalg.lstsq(design * np.c_[w**0.5], numbers * np.c_[w**0.5])[0]
    )
    expected = PCA().fit(residuals, sample_weight=w)
    np.testing.assert_allclose(analysis.eigenvalues.eigenvalue, expected.explained_variance_)
    analysis.save(tmp_path)
    np.testing.assert_allclose(load(tmp_path).project(table[50:]).PC1, analysis.scores.PC1[50:])
    np.testing.assert_allclose(PCA.load(tmp_path).transform(table)[:, 0], analysis.scores.PC1)
    with pytest.warns(UserWarning, match="batch=thu"):
        analysis.project(table[:3].assign(batch="thu"))
    with pytest.raises(EigenflowError, match="lacks columns.*batch"):
        analysis.project(table.drop(columns="batch"))


def test_a_column_that_a_batch_decides_is_constant_once_adjusted(batches):
    table = batches.assign(heat=np.repeat([-1.1, 0, 1.1], 30))
    table.loc[4, "x3"] = np.nan
    assert analyze(table, adjust_for="batch").summary["constant_columns"] == ["heat"]


def test_a_leading_batch_gets_advice_and_a_confounded_one_a_warning(batches):
    text = text_of(analyze(batches))
    assert "`adjust_for: [batch]`" in text and "confounded" not in text
    table = batches.assign(side=np.where(batches.batch == "mon", "left", "right"))
    assert "batch is confounded with side" in text_of(analyze(table, adjust_for="batch"))


@pytest.mark.parametrize("settings", [{}, {"whiten": True, "rotation": "varimax"}])
def test_clusters_are_found_described_and_given_to_new_rows(settings, tmp_path):
    rows, truth = datasets.make_blobs([40, 120, 80], 6, random_state=3)
    analysis = analyze(rows, clusters="auto", **settings)
    assert analysis.summary["clusters"] == [120, 80, 40] and analysis.summary["label_tests"] == {}
    assert analysis.scores.cluster.tolist() == np.array([3, 1, 2])[truth].tolist()
    assert "are stable" in text_of(analysis) and "Cluster 3 is" in text_of(analysis)
    assert "scores_by_cluster" in analysis.figures and analysis.differences.p.isna().all()
    analysis.save(tmp_path)
    assert load(tmp_path).project(rows).cluster.tolist() == analysis.scores.cluster.tolist()


@pytest.mark.parametrize("shape", [np.asarray, np.exp, np.tanh, np.rint])
def test_one_cloud_is_one_cluster(shape):
    for rows in (40, 1000):
        table = shape(0.5 * factor_table(rows, rows, 8, 2))
        assert analyze(table, clusters="auto", accept="gap_codes").summary["clusters"] == [rows]


def test_groups_weaken_the_evidence_for_clusters_only_if_their_rows_are_alike():
    rows, _ = datasets.make_blobs([40, 120, 80], 6, random_state=3)
    mixed = pd.DataFrame(rows).add_prefix("x").assign(site=np.resize(list("abcdef"), 240))
    assert analyze(mixed, clusters="auto", groups="site").summary["clusters"] == [120, 80, 40]
    # Eight people from one cloud, each measured forty times, are no eight kinds of people.
    rng = np.random.default_rng(0)
    visits = np.repeat(factor_table(0, 8, 6, 2), 40, axis=0) + 0.05 * rng.normal(size=(320, 6))
    alike = pd.DataFrame(visits).add_prefix("x").assign(site=np.repeat(list("abcdefgh"), 40))
    assert analyze(alike, clusters="auto", groups="site").summary["clusters"] == [320]
    assert len(analyze(visits, clusters="auto").summary["clusters"]) > 1


def test_cuts_through_a_round_cloud_are_not_stable():
    analysis = analyze(np.random.default_rng(0).normal(size=(200, 4)), clusters=5)
    assert len(analysis.summary["clusters"]) == 5 and "not all stable" in text_of(analysis)


def test_groups_are_compared_by_congruence():
    table = people(900)
    analysis = analyze(table, compare="side", components=3)
    values, vectors = np.linalg.eigh(table[::3].iloc[:, :8].corr())
    own, whole = (vectors * np.sqrt(values))[:, -3:], analysis.correlations.to_numpy()
    own = own @ orthogonal_procrustes(own, whole)[0]
    expected = (
        np.sum(own * whole, axis=0) / np.linalg.norm(own, axis=0) / np.linalg.norm(whole, axis=0)
    )
    np.testing.assert_allclose(analysis.comparison.congruence["left"], expected)
    np.testing.assert_allclose(analysis.comparison.proportion["left"], np.sum(own**2, axis=0) / 8)
    assert "The structure is the same" in text_of(analysis)
    table.iloc[::3, :8] = factor_table(5, 300, 8, 3)
    assert "The structure differs where side is left" in text_of(analyze(table, compare="side"))


def test_small_groups_do_not_differ_by_chance_and_dates_are_cut_into_periods():
    table = people(48).assign(day=pd.date_range("2020", periods=48).strftime("%Y-%m-%d"))
    analysis = analyze(table, compare="day", components=3)
    assert analysis.comparison.index[0] == "2020-01-01 to 2020-01-12"
    assert "not shown to differ" in text_of(analysis)


@pytest.mark.parametrize("sign", [1, -1])
def test_components_rise_with_what_orients_them(sign):
    table = people().assign(age=lambda t: sign * t.x4 + 0.5)
    table["x0"] *= sign
    analysis = analyze(
        table,
        labels="age",
        rotation="varimax",
        orient={"PC1": "age", "PC2": "x0", "RC1": "x0", "rc2": "AGE"},
    )
    both = (
        analysis.scores.join(analysis.rotated_scores[["RC1", "RC2"]])
        .assign(x0=table.x0)
        .corr(numeric_only=True)
    )
    assert min(both.age.PC1, both.x0.PC2, both.x0.RC1, both.age.RC2) > 0
    np.testing.assert_allclose(analysis.project(table).PC1, analysis.scores.PC1)
    np.testing.assert_allclose(
        analysis.scores.PC1.abs(), np.abs(textbook_pca(table.iloc[:, :8])[1][:, 0])
    )


@pytest.mark.parametrize("orient", [{"PC9": "x0"}, {"PC1": "side"}, {"PC1": "x"}, {"RC1": "x0"}])
def test_what_cannot_orient_is_an_error(orient):
    with pytest.raises(EigenflowError, match="`orient` names"):
        _ = analyze(people(), orient=orient).scores


@pytest.mark.parametrize("shape", [(9, 4), (4, 9)])
def test_correspondence_analysis_is_the_svd_of_the_residuals(shape, tmp_path):
    counts = np.random.default_rng(0).poisson(np.random.default_rng(1).uniform(2, 90, shape))
    shares = counts / counts.sum()
    rows, columns = shares.sum(axis=1, keepdims=True), shares.sum(axis=0, keepdims=True)
    left, values, right = np.linalg.svd((shares - rows * columns) / np.sqrt(rows * columns))
    analysis = analyze(counts, correspondence=True, components="all")
    np.testing.assert_allclose(analysis.eigenvalues.eigenvalue, values[:3] ** 2)
    np.testing.assert_allclose(analysis.scores.abs(), np.abs(left[:, :3] * values[:3] / rows**0.5))
    np.testing.assert_allclose(
        analysis.coordinates.abs(), np.abs(right[:3].T * values[:3] / columns.T**0.5)
    )
    assert f"χ²(24) = {stats.chi2_contingency(counts).statistic:,.1f}" in text_of(analysis)
    assert analysis.summary["components_above_noise"] == 3
    analysis.save(tmp_path)
    np.testing.assert_allclose(load(tmp_path).project(3 * counts[:2]).PC1, analysis.scores.PC1[:2])


def test_an_independent_cross_table_has_no_pattern():
    means = np.outer(np.arange(1, 9), np.arange(2, 7))
    tables = (np.random.default_rng(seed).poisson(means) for seed in range(30))
    assert sum(analyze(own, correspondence=True)._analysis.above_noise > 0 for own in tables) <= 1


def test_the_fewest_components_that_predict_as_well_as_all():
    table = people(600).drop(columns="side")
    table["y"] = textbook_pca(table)[1][:, 2] + np.random.default_rng(3).normal(0, 0.5, 600)
    analysis = analyze(table, target="y")
    scores = analysis.evaluation_by_components.score
    assert analysis.summary["fewest_components"] == 3 and scores[2] < 0.1 < 0.6 < scores[3]
