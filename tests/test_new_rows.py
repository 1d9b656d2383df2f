"""The saved model, used on new rows from the command line and from Python."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT, eigenflow, survey

from eigenflow import PCA, EigenflowError, analyze
from eigenflow.analysis.model_file import load_model, save_model

PCS = ["PC1", "PC2"]


def fit(folder, table, **settings):
    """Save only the model in `folder`, since figures take seconds, and return the scores."""
    analysis = analyze(table, **settings)
    folder.mkdir(parents=True)
    save_model(analysis._analysis.model, folder / "model.npz")
    return analysis.scores


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fitted")
    table = survey().assign(smokes=np.resize(["y", "n", "n"], 80), fixed=3)
    table.loc[[2, 5], "b"] = np.nan
    table.to_csv(folder / "t.csv", index=False)
    table.drop(columns=["smokes", "group"]).melt("id").dropna().to_csv(
        folder / "long.csv", index=False
    )
    recipe = {
        "recode": {"y": 1, "n": 0},
        "derive": {"ratio": "a / c"},
        "exclude": ["c"],
        "transform": "log1p",
        "whiten": True,
    }
    shared = {"missing": "iterative", "components": 2}
    pivot = {"index": "id", "columns": "variable", "values": "value"}
    scores = {
        "x": fit(folder / "results/x", folder / "t.csv", target="group", **recipe, **shared),
        "long": fit(folder / "results/long", folder / "long.csv", pivot=pivot, **shared),
    }
    return folder, table, scores


def test_new_rows_pass_through_the_whole_recipe(fitted, tmp_path):
    folder, table, own = fitted
    new = table[2:7].drop(columns="group").iloc[:, ::-1].rename(columns=str.upper).assign(extra=1.5)
    new.to_csv(tmp_path / "new.csv", sep=";", decimal=",", index=False)
    assert "Filled 2 missing values" in eigenflow(
        tmp_path, "project", folder / "results/x", "new.csv", "-o", "s.csv"
    )
    scores = pd.read_csv(tmp_path / "s.csv")
    assert list(scores) == ["id", *PCS, "t2", "q", "outlier", "reason"]
    np.testing.assert_allclose(scores[PCS], own["x"][PCS][2:7], atol=1e-12)


def test_one_long_row_with_an_absent_cell(fitted, tmp_path):
    folder, _, own = fitted
    pd.read_csv(folder / "long.csv").query("id == 's002'").to_csv(tmp_path / "new.csv", index=False)
    eigenflow(tmp_path, "project", folder / "results/long", "new.csv", "-o", "s.parquet")
    np.testing.assert_allclose(
        pd.read_parquet(tmp_path / "s.parquet")[PCS],
        own["long"][PCS][2:3],
    )


def test_missing_columns_are_named_and_the_input_is_safe(fitted, tmp_path):
    folder, table, _ = fitted
    table.drop(columns=["c", "smokes"]).to_csv(tmp_path / "new.csv", index=False)
    output = eigenflow(
        tmp_path, "project", folder / "results/x", "new.csv", "-o", "s.csv", check=False
    )
    assert "new.csv lacks columns that the model needs: smokes, c" in output
    assert "is an input" in eigenflow(
        tmp_path, "project", folder / "results/x", "new.csv", "-o", "./new.csv", check=False
    )
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


def test_python_loads_the_model_with_its_recipe(fitted):
    folder, table, own = fitted
    pca = PCA.load(folder / "results/x").set_output(transform="pandas")
    scores = pca.transform(table[table.columns[::-1]])
    np.testing.assert_allclose(scores, own["x"][PCS], atol=1e-12)
    rebuilt = pca.inverse_transform(scores)
    assert np.abs(rebuilt[:, 0] - table.a).mean() < 0.5 * table.a.std()
    np.testing.assert_allclose(pca.transform(rebuilt), scores, atol=1e-9)


def test_a_model_of_format_version_1_opens():
    # Fitted to a = 1, 2, 3, 4 and b = 2, 1, 4, 3, whose correlation is 0.6. Never regenerate it.
    pca = PCA.load(ROOT / "tests/models/version-1.npz")
    np.testing.assert_allclose(pca.explained_variance_, [1.6, 0.4])
    np.testing.assert_allclose(pca.transform([[4, 3]]), np.array([[2, 1]]) / np.sqrt(2 * 5 / 3))


def test_a_newer_or_damaged_model_is_refused(fitted, tmp_path):
    saved = dict(np.load(fitted[0] / "results/x/model.npz", allow_pickle=False))
    np.savez(tmp_path / "model.npz", **saved | {"format_version": 99})
    with pytest.raises(EigenflowError, match="version 99"):
        PCA.load(tmp_path)
    (tmp_path / "model.npz").write_bytes(b"not a model")
    with pytest.raises(EigenflowError, match="damaged"):
        PCA.load(tmp_path)


def test_new_rows_remember_a_decimal_comma_but_not_skipped_lines(tmp_path):
    (tmp_path / "t.tsv").write_text("title\na\tb\n450\t10,5\n470\t11,5\n390\t9,5\n")
    fit(tmp_path / "results/x", tmp_path / "t.tsv", read={"skip_rows": 1})
    (tmp_path / "new.tsv").write_text("a\tb\n4.500\t10\n")
    command = ("project", "results/x", "new.tsv", "-o", "s.csv")
    assert "'4.500' could separate decimals or thousands" in eigenflow(
        tmp_path, *command, check=False
    )
    for _ in range(2):  # an earlier output may be replaced
        assert "1 row" in eigenflow(tmp_path, *command, "--decimal", ",")


def test_a_gap_in_new_rows_needs_no_refit_and_alarms_are_told(tmp_path):
    table = survey(200)
    own = fit(tmp_path / "saved", table)
    new = table[:10].copy()
    new.loc[0, "b"], new.loc[5:, "e"] = np.nan, 90
    new.to_csv(tmp_path / "new.csv", index=False)
    output = eigenflow(tmp_path, "project", "saved", "new.csv", "-o", "s.csv")
    assert "5 of the 10 new rows" in output and "e (5)" in output and "Filled 1 missing" in output
    scores = pd.read_csv(tmp_path / "s.csv")
    assert scores.reason[5].startswith("e = 90 (expected") and not scores.outlier[0]
    assert abs(scores.PC1[0] - own.PC1.iloc[0]) < 0.3


def test_codes_and_value_labels_match_each_other_and_other_values_are_refused(tmp_path):
    codes = survey().assign(roof=np.resize([1, 2, 3, 3], 80)).drop(columns="group")
    codes.to_csv(tmp_path / "t.csv", index=False)
    labels = {"roof": {1: "Thatch", 2: "Tin", 3: "Tile"}}
    codes.to_stata(tmp_path / "t.dta", write_index=False, value_labels=labels)
    for fitted, new in (("t.dta", "t.csv"), ("t.csv", "t.dta")):
        analysis = analyze(tmp_path / fitted, categories="roof")
        save_model(analysis._analysis.model, tmp_path / "model.npz")
        assert load_model(tmp_path).recipe.coding == analysis._analysis.table.coding
        np.testing.assert_allclose(analysis.project(tmp_path / new).PC1, analysis.scores.PC1)
    with pytest.raises(EigenflowError, match="60 of the 80 rows have values of 'roof'"):
        analysis.project(codes.assign(roof=codes.roof.replace({2: 20, 3: 30})))
