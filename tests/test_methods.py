"""Categories, weights, rotation, normalisation and intervals, against answers worked out apart."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    ROOT,
    configure,
    eigenflow,
    factor_table,
    result,
    snakemake,
    survey,
    textbook_pca,
)

from eigenflow import PCA, EigenflowError, analyze, load
from eigenflow.cleaning import categories


def mixed(rows=120, seed=0):
    rng, frame = np.random.default_rng(seed), survey(rows, seed)
    return frame.assign(
        colour=np.array(["red", "green", "blue"])[
            np.digitize(frame.b + rng.normal(size=rows), [19.5, 20.5])
        ],
        w=rng.integers(1, 5, rows),
    )


def counts(rows=30, columns=12, seed=0):
    rng = np.random.default_rng(seed)
    rates = np.exp(factor_table(seed, rows, columns, 2, 0.2) / 3) * rng.uniform(20, 200, (rows, 1))
    return pd.DataFrame(rng.poisson(rates) + 1).add_prefix("g")


def famd(frame, numbers, texts, weights):
    """Eigenvalues, from the definition."""
    shares = np.asarray(weights / weights.sum())
    x, indicators = frame[numbers].to_numpy(float), pd.get_dummies(frame[texts]).to_numpy(float)
    x, p = x - shares @ x, shares @ indicators
    coded = np.hstack([x / np.sqrt(shares @ x**2), (indicators - p) / np.sqrt(p)])
    values = np.linalg.svd(coded * np.sqrt(shares)[:, None], compute_uv=False) ** 2
    return values[values > 1e-12]


def text_of(analysis):
    return " ".join(analysis.findings)


@given(st.integers(0, 10**6), st.sampled_from([7, 40, 200]), st.sampled_from([1e-200, 1, 1e200]))
def test_weighted_famd_is_its_definition(seed, rows, unit):
    frame = mixed(rows, seed)
    analysis = analyze(
        frame.assign(w=frame.w * unit),
        categories=["colour", "group"],
        weights="w",
        accept="gap_codes",
    )
    expected = famd(frame, list("abcde"), ["colour", "group"], frame.w)
    np.testing.assert_allclose(analysis.eigenvalues.eigenvalue, expected, rtol=1e-7)


def test_a_categorys_point_is_the_mean_of_its_rows():
    frame = mixed().set_index("id")
    analysis = analyze(frame, categories="colour", weights="w", whiten=True, components=2)
    for colour, own in frame.groupby("colour"):
        mean = np.average(analysis.scores.PC2[own.index], weights=own.w)
        point = analysis.categories.loc[f"colour={colour}"]
        assert (point.rows, point.PC2) == (len(own), pytest.approx(mean))


def test_text_alone_is_analysed_and_a_gap_is_a_value(tmp_path):
    frame = mixed()[["id", "group", "colour"]]
    frame.loc[:9, "colour"] = None
    frame.to_csv(tmp_path / "t.csv", index=False)
    analysis = analyze(tmp_path / "t.csv")
    assert analysis.categories.rows["colour=(missing)"] == 10
    facts = analysis.summary
    assert (facts["columns"], facts["rank"], facts["redundant_columns"]) == (2, 4, [])


def test_categories_are_offered_where_text_outnumbers_numbers():
    assert "`categories`" in text_of(analyze(mixed()[["id", "a", "group", "colour"]]))
    assert "`categories`" not in text_of(analyze(mixed()))


@pytest.mark.parametrize("order", [1, -1])
def test_a_category_that_another_determines_is_redundant(order):
    frame = mixed()
    frame = frame[["a", "colour"]].assign(warm=frame.colour == "red").iloc[:, ::order]
    analysis = analyze(frame, categories=["colour", "warm"])
    assert analysis.dependencies.equation.to_dict() == {"warm": "warm follows from colour"}
    assert analysis.summary["rank"] == analysis.summary["dimension"] == 3


def test_unrelated_categories_show_no_pattern_even_with_rare_values():
    shares = np.array([0.5, 0.3, 0.18, 0.01, 0.01])
    tables = (np.random.default_rng(seed).choice(5, (150, 8), p=shares) for seed in range(30))
    assert sum(analyze(table, categories="all")._analysis.above_noise > 0 for table in tables) <= 2


def test_rare_values_that_make_a_component_are_named():
    frame = pd.DataFrame(np.random.default_rng(0).choice(list("abc"), (300, 4))).add_prefix("q")
    assert "rare values" not in text_of(analyze(frame))
    frame.iloc[:2] = "refused"
    assert (
        "PC1 rests on rare values" in (text := text_of(analyze(frame))) and "q0=refused (2)" in text
    )


def test_an_unseen_value_scores_as_the_average_and_is_reported(tmp_path):
    frame = mixed()
    frame.iloc[[0] * 4].assign(colour=["teal", "RED", "green", "blue"]).to_csv(
        tmp_path / "new.csv", index=False
    )
    analysis = analyze(frame, categories="colour", project=tmp_path / "new.csv")
    scores = analysis.projected["new"].PC1.to_numpy()
    shares = frame.colour.value_counts(normalize=True)[["red", "green", "blue"]]
    assert scores[0] == pytest.approx(shares.to_numpy() @ scores[1:])
    assert analysis.summary["projected"]["new"]["unseen"] == {"colour=teal": 1}
    assert "colour=teal" in text_of(analysis)


def test_spellings_of_a_value_are_one_and_recode_merges_values(tmp_path):
    (tmp_path / "t.csv").write_text("x,q\n1,2\n5,2.0\n2,3\n7,4\n4,9\n3,5+\n6,None\n")
    analysis = analyze(tmp_path / "t.csv", categories="q", recode={"q": {4: 3, 9: None}})
    expected = {"q=2": 2, "q=3": 2, "q=5+": 1, "q=None": 1, "q=(missing)": 1}
    assert analysis.categories.rows.to_dict() == expected


def test_blocks_are_cut_before_their_indicators_outgrow_memory(monkeypatch):
    settings = {"categories": "colour", "weights": "w", "target": "group"}
    whole = analyze(mixed(700), **settings).scores
    monkeypatch.setattr(categories, "CODED_CELLS", 1)
    cut = analyze(mixed(700), **settings)
    assert len(cut._analysis.table.blocks) == 3
    pd.testing.assert_frame_equal(cut.scores, whole)


@pytest.mark.parametrize(
    "settings", [{}, {"missing": "mean"}, {"normalize": "total", "top_columns": 3}]
)
def test_a_row_of_no_weight_is_scored_like_a_new_one(settings):
    frame = mixed()
    frame.loc[:19, "w"], frame.loc[:19, "a"], frame.loc[0, "colour"] = 0, frame.a * 3, "teal"
    frame.loc[50, "b"] = np.nan if "missing" in settings else 20
    settings = settings | {"weights": "w", "categories": "colour", "components": 2}
    expected = analyze(frame[20:], **settings).project(frame.drop(columns="w"))
    np.testing.assert_allclose(analyze(frame, **settings).scores.PC2, expected.PC2, atol=1e-9)


def test_tests_count_what_weighted_rows_are_worth():
    frame = pd.DataFrame(factor_table(0, 400, 6, 1, 3)).add_prefix("x")
    frame = frame.assign(y=frame.x0 + np.random.default_rng(1).normal(0, 10, 400), w=1.0)
    plain = analyze(frame, weights="w", target="y")
    uneven = analyze(frame.assign(w=np.where(frame.index < 20, 1, 1e-6)), weights="w", target="y")
    assert plain._analysis.above_noise == 1 and plain._analysis.kept_columns
    assert uneven._analysis.above_noise == 0 and not uneven._analysis.kept_columns
    assert "worth 20 of equal weight" in text_of(uneven)


@pytest.mark.parametrize("shape", [(50, 6), (6, 50)])
def test_sample_weight(shape):
    table, weights = factor_table(0, *shape, 2), np.arange(shape[0])
    pca = PCA(2, scale=False)
    scores = pca.fit_transform(table, sample_weight=weights)
    expected = np.linalg.eigvalsh(np.cov(table.T, aweights=weights))[::-1][:2]
    np.testing.assert_allclose(pca.explained_variance_, expected)
    np.testing.assert_allclose(np.cov(scores.T, aweights=weights), np.diag(expected), atol=1e-9)


NORMALISED = {
    "total": lambda x: x / x.sum(1, keepdims=True) * np.median(x.sum(1)),
    "hellinger": lambda x: np.sqrt(x / x.sum(1, keepdims=True)),
    "clr": lambda x: np.log(x) - np.log(x).mean(1, keepdims=True),
    "snv": lambda x: (x - x.mean(1, keepdims=True)) / x.std(1, ddof=1, keepdims=True),
}


@pytest.mark.parametrize("method", NORMALISED)
def test_normalising_and_top_columns_are_replayed_for_new_rows(method, tmp_path):
    frame = counts()
    analysis = analyze(frame, normalize=method, top_columns=5, scale=False, components=2)
    rows = NORMALISED[method](frame.to_numpy(float))
    top = np.sort(np.argsort(-rows.var(axis=0))[:5])
    expected = textbook_pca(rows[:, top], scale=False)[1][:, 0]
    np.testing.assert_allclose(analysis.scores.PC1, expected)
    assert len(analysis.summary["excluded_columns"]) == 7
    analysis.save(tmp_path)
    np.testing.assert_allclose(PCA.load(tmp_path).transform(frame[:3] * 10)[:, 0], expected[:3])


def test_an_array_is_scored_whole_after_top_columns():
    table = counts().to_numpy()
    analysis = analyze(table, top_columns=4)
    np.testing.assert_allclose(analysis.project(table).PC1, analysis.scores.PC1)


def test_a_class_of_no_weight_is_no_class():
    frame = mixed().assign(w=lambda f: (f.colour != "blue") * 1)
    found = analyze(frame, weights="w", target="colour").selection
    expected = analyze(frame[frame.w > 0].drop(columns="w"), target="colour").selection
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("shape", [(1000, 300), (100, 500), (200, 20)])
@pytest.mark.parametrize("factors", [0, 3])
def test_uneven_weights_invent_no_pattern_and_hide_none(shape, factors):
    frame = pd.DataFrame(factor_table(0, *shape, factors)).add_prefix("x")
    frame["w"] = np.random.default_rng(1).lognormal(0, 0.7, len(frame))
    assert analyze(frame, weights="w")._analysis.above_noise == factors


@pytest.mark.parametrize("method", NORMALISED)
def test_normalising_invents_no_pattern(method):
    table = np.random.default_rng(0).lognormal(0, 0.3, (2000, 10))
    assert analyze(table, normalize=method)._analysis.above_noise == 0
    # Two factors of the logarithms bend into three more of the shares.
    most = 5 if method == "total" else 3
    assert 2 <= analyze(counts(200, 40), normalize=method)._analysis.above_noise <= most


def test_uneven_depth_is_one_pattern_at_most():
    rng = np.random.default_rng(0)
    table = rng.poisson(rng.lognormal(-1, 1.5, 400) * rng.lognormal(0, 0.4, (300, 1)))
    settings = {"normalize": "total", "transform": "log1p", "top_columns": 100, "scale": False}
    assert analyze(table, **settings)._analysis.above_noise <= 1


@pytest.mark.parametrize("values", [2, 3, 5])
def test_an_unrelated_category_is_no_pattern(values):
    frame = pd.DataFrame(planted(0, 500, [8]) + 2 * planted(0, 500, [8]).mean(axis=1)[:, None])
    frame["g"] = np.random.default_rng(1).integers(values, size=500)
    assert analyze(frame, categories="g")._analysis.above_noise == 1


def test_a_rotation_that_the_data_do_not_settle_is_said_to_be_so():
    rng, angles = np.random.default_rng(0), np.arange(12) * np.pi / 6
    circle = rng.normal(size=(300, 2)) @ [np.cos(angles), np.sin(angles)] + rng.normal(
        size=(300, 12)
    )
    assert "not settled" in text_of(analyze(circle, rotation="varimax"))
    assert "not settled" not in text_of(analyze(planted(0, 300, [5, 5]), rotation="varimax"))


def test_gaps_as_zeros_and_rows_with_no_total():
    frame = counts().mask(counts() < 30, 0)
    expected = analyze(frame[frame.sum(axis=1) > 0], normalize="hellinger").eigenvalues
    blanks = analyze(
        frame[frame.sum(axis=1) > 0].replace(0, np.nan), normalize="hellinger", missing="zero"
    )
    pd.testing.assert_frame_equal(blanks.eigenvalues, expected)
    assert blanks.summary["filled_cells"] > 0
    frame.loc[len(frame)] = 0
    dropped = analyze(frame, normalize="hellinger", missing="drop_rows")
    pd.testing.assert_frame_equal(dropped.eigenvalues, expected)
    assert "with a total of zero" in " ".join(dropped.summary["decisions"])


def test_the_sum_that_normalising_fixes_is_no_redundant_column():
    text = text_of(analyze(counts(), normalize="total"))
    assert "same sum" in text and "redundant" not in text


def varimax_criterion(loadings):
    return np.var(loadings**2 / np.sum(loadings**2, axis=-1, keepdims=True), axis=-2).sum(axis=-1)


@given(st.integers(0, 10**6))
def test_varimax_beats_every_angle(seed):
    analysis = analyze(factor_table(seed, 30, 4, 2), components=2, rotation="varimax")
    found = analysis.rotated_loadings[["RC1", "RC2"]].to_numpy()
    c, s = np.cos(angles := np.linspace(0, np.pi / 2, 2000)), np.sin(angles)
    others = analysis.correlations.to_numpy() @ np.array([[c, -s], [s, c]]).transpose(2, 0, 1)
    assert varimax_criterion(found) >= varimax_criterion(others).max() - 1e-12


@pytest.mark.parametrize("rotation", ["varimax", "promax"])
@pytest.mark.parametrize("whiten", [False, True])
def test_rotated_components_rebuild_what_the_plain_ones_do(rotation, whiten):
    table, names = factor_table(1, 90, 8, 3), ["RC1", "RC2", "RC3"]
    analysis = analyze(table, components=3, rotation=rotation, whiten=whiten)
    scores, plain = analysis.rotated_scores[names], analyze(table, components=3)
    rebuilt = scores.to_numpy() @ analysis.rotated_loadings[names].T.to_numpy()
    np.testing.assert_allclose(rebuilt, plain.scores.to_numpy() @ plain.eigenvectors.T.to_numpy())
    np.testing.assert_allclose(scores.cov(), analysis.rotated_correlations, atol=1e-12)
    np.testing.assert_allclose(scores.std(), 1)
    np.testing.assert_allclose(analysis.project(table)[names], scores)
    assert "RC3 (" in text_of(analysis) and "RC1" in analysis.figure("scores").axes[0].get_xlabel()


def test_kmo_and_bartlett_are_psychs():
    facts = analyze(ROOT / "tests/cases/method-swiss-promax/input.csv").summary
    assert facts["kmo"] == pytest.approx(0.62568073, abs=1e-7)
    assert facts["bartlett"]["chi2"] == pytest.approx(144.74955, abs=1e-4)


def planted(seed, rows, sizes):
    """Columns in groups of these sizes, with r = 0.5 inside each group."""
    rng = np.random.default_rng(seed)
    factors = np.repeat(rng.normal(size=(rows, len(sizes))), sizes, axis=1)
    return factors + rng.normal(size=factors.shape)


@pytest.mark.parametrize("rows, repeats", [(150, 1), (150, 4), (6000, 1)])
def test_intervals_cover_the_truth(rows, repeats):
    shares, loadings, widths = [], [], []
    for seed in range(60):
        frame = pd.DataFrame(planted(seed, rows, [7, 3])).assign(g=np.arange(rows).astype(str))
        frame = frame.loc[frame.index.repeat(repeats)].reset_index(drop=True)
        found = analyze(frame, components=2, groups="g" if repeats > 1 else "none").intervals.loc[
            "PC1"
        ]
        shares.append(found.low.iloc[0] < 0.4 < found.high.iloc[0])
        loadings += list(((found.low < (4 / 7) ** 0.5) & (found.high > (4 / 7) ** 0.5))[1:])
        widths.append(found.high.iloc[0] - found.low.iloc[0])
    assert np.mean(shares) > 0.87 and np.mean(loadings) > 0.87
    assert np.mean(widths) < 1.5 / np.sqrt(rows)


def test_components_too_close_to_tell_apart():
    tied, apart = (
        [analyze(planted(seed, 300, sizes)) for seed in range(20)] for sizes in ([5, 5], [9, 3])
    )
    assert sum("PC1 and PC2 are too close" in text_of(analysis) for analysis in tied) >= 18
    assert not any("too close" in text_of(analysis) for analysis in apart)


@pytest.mark.parametrize(
    "change, settings, words",
    [
        ({"w": -1}, {"weights": "w"}, "row 6: The weight 'w' is -1"),
        ({"w": None}, {"weights": "w"}, "row 6: The weight 'w' is missing"),
        (dict.fromkeys("abcdew", 0), {"normalize": "total"}, "s005: .* total is zero"),
        ({"b": 0}, {"normalize": "clr"}, "s005, column 'b'"),
        ({"b": None}, {"normalize": "snv", "missing": "mean"}, "s005, column 'b'.*missing"),
        ({}, {"normalize": "snv", "transform": "log"}, "have no log"),
        ({}, {"categories": "colour", "scale": False}, "no units"),
        ({}, {"categories": "all", "transform": "log"}, "more than 200 values|not on categories"),
        ({}, {"categories": "a"}, "'a' has more than 200 values"),
        ({}, {"categories": "group", "target": "group"}, "one role"),
    ],
)
def test_refusals(change, settings, words):
    frame = mixed(300)
    for name, value in change.items():
        frame[name] = frame[name].mask(frame.index == 5, value)
    with pytest.raises(EigenflowError, match=words):
        _ = analyze(frame, **settings).summary


@pytest.mark.slow
def test_everything_at_once_on_many_files(tmp_path):
    frame = mixed(150)
    frame.loc[149, "colour"] = "teal"
    for part in range(3):
        frame[50 * part : 50 * part + 50].to_csv(tmp_path / f"part{part}.csv", index=False)
    settings = {"categories": "colour", "weights": "w", "rotation": "promax", "components": 3}
    settings |= {"normalize": "total", "transform": "log", "top_columns": 4, "target": "group"}
    configure(tmp_path, {"source": "part*.csv", **settings})
    snakemake(tmp_path)
    expected, saved = analyze(frame, **settings), load(tmp_path / "results/x")
    assert saved.findings == expected.findings and saved.figure("categories")
    for stem in ("rotated_scores", "rotated_loadings", "categories"):
        pd.testing.assert_frame_equal(
            getattr(saved, stem), getattr(expected, stem), check_dtype=False
        )
    eigenflow(tmp_path, "project", "results/x", "part2.csv", "-o", "new.csv")
    scores = result(tmp_path, "rotated_scores.parquet")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "new.csv").RC2, scores.RC2[100:])

    configure(tmp_path, {"source": "part*.csv"})
    snakemake(tmp_path)
    left = [path.name for path in (tmp_path / "results/x").rglob("*")]
    assert [name for name in left if name.startswith(("rotated", "categories"))] == []
