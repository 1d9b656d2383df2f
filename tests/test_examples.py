"""The default run, against the published results of its data sets."""

import gzip
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import ROOT, result, rules_run, snakemake, summary

from eigenflow import PCA
from eigenflow.tables.records import load_record

pytestmark = pytest.mark.slow
SHIPPED = ["house84", "mnist_sample", "breast_cancer"]
DOWNLOADED = ["votes", "mnist", "bodyfat", "heights"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    shutil.copytree(ROOT / "data", folder / "data")
    shutil.copy(ROOT / "config.yaml", folder)
    snakemake(folder)
    return folder


def needs(folder, name):
    if not (folder / "results" / name).exists():
        pytest.skip(f"{name} is not downloaded: run make with a network, or set EIGENFLOW_MIRROR")


def eigenvalues(folder, name):
    needs(folder, name)
    return result(folder, "eigenvalues.csv", name)


def digits(folder, file):
    path = next((folder / "data/downloads").glob(f"*/{file}-images-idx3-ubyte.gz"))
    return np.frombuffer(gzip.decompress(path.read_bytes())[16:], np.uint8).reshape(-1, 784)


@pytest.mark.parametrize("name", SHIPPED + DOWNLOADED)
def test_every_example_has_its_results_and_a_small_report(built, name):
    needs(built, name)
    folder = built / "results" / name
    assert {"scree.png", "scree.svg", "scores.png", "outliers.png"} <= set(
        os.listdir(folder / "figures")
    )
    assert len(result(built, "diagnostics.parquet", name)) == summary(built, name)["rows"]
    assert (folder / "report.html").stat().st_size < 10_000_000
    assert f'href="{name}/report.html"' in (built / "results/index.html").read_text("utf-8")


def test_a_second_run_does_nothing(built):
    assert rules_run(snakemake(built)) == set()


def test_votes(built):
    values = eigenvalues(built, "votes")
    np.testing.assert_allclose(
        values.eigenvalue[:3], [7.07473831, 0.46343317, 0.17777563], atol=5e-9
    )
    assert (100 * values.proportion[:2]).round(2).tolist() == [80.30, 5.26]
    facts = summary(built, "votes")
    assert [facts[key] for key in ("rows", "columns", "rank", "dimension")] == [441, 41, 41, 41]
    assert (
        len(np.unique(load_record(built / "work/votes/clean/record.bin").table.stacked(), axis=0))
        == 150
    )
    scores = result(built, "scores.parquet", "votes")
    assert scores.party.isna().sum() == 9
    partisans = scores[scores.party.isin(["Democrat", "Republican"])]
    assert (len(partisans), ((partisans.PC1 > 0) == (partisans.party == "Democrat")).sum()) == (
        431,
        423,
    )


def test_party_outranks_birthday_although_its_raw_measure_is_lower(built):
    needs(built, "votes")
    raw = result(built, "associations.csv", "votes").set_index("label").PC1.round(3)
    assert (raw["birthday"], raw["party"]) == (0.985, 0.944)
    ranked = [entry["label"] for entry in summary(built, "votes")["label_ranking"]]
    assert not any("PC2 tracks" in sentence for sentence in summary(built, "votes")["findings"])
    assert ranked[0] == "party" and "birthday" not in ranked
    assert (built / "results/votes/figures/scores_by_party.svg").exists()


def test_votes_equal_the_textbook_pivot(built):
    needs(built, "votes")
    reference = Path(os.environ.get("EIGENFLOW_REFERENCE", ""), "vote_pivot.csv")
    if not reference.exists():
        pytest.skip("set EIGENFLOW_REFERENCE to a folder with the textbook's vote_pivot.csv")
    table, expected = (
        load_record(built / "work/votes/clean/record.bin").table,
        pd.read_csv(reference, index_col=0),
    )
    ours = pd.DataFrame(
        table.stacked(), result(built, "scores.parquet", "votes").member, table.columns
    )
    assert ours.shape == expected.shape
    np.testing.assert_array_equal(ours.loc[expected.index, expected.columns], expected)


def test_mnist_scaled(built):
    values = eigenvalues(built, "mnist").eigenvalue
    np.testing.assert_allclose(values[:3], [40.48696031, 29.24121016, 26.81135762], atol=5e-9)
    facts = summary(built, "mnist")
    assert (facts["rows"], facts["columns"], len(facts["constant_columns"]), facts["rank"]) == (
        60_000,
        784,
        67,
        712,
    )
    assert [facts["components_for"][share] for share in ("90%", "95%", "99%")] == [236, 331, 543]


def test_mnist_unscaled(built):
    needs(built, "mnist")
    pca = PCA(scale=False).fit(digits(built, "train"))
    np.testing.assert_allclose(
        pca.explained_variance_[:3], [332724.667447, 243283.939071, 211507.367058], atol=5e-7
    )
    assert pca.n_components_ == 712
    assert (
        np.searchsorted(np.cumsum(pca.explained_variance_ratio_), [0.9, 0.95, 0.99]) + 1
    ).tolist() == [87, 154, 331]


def test_mnist_test_digits_are_scored_with_the_training_model(built):
    needs(built, "mnist")
    train, test = digits(built, "train"), digits(built, "t10k")
    deviation = train.std(axis=0, ddof=1)
    standardized = (test - train.mean(axis=0))[:, deviation > 0] / deviation[deviation > 0]
    scores = result(built, "projected/t10k-images-idx3-ubyte.parquet", "mnist")
    np.testing.assert_allclose(
        scores.PC2, standardized @ result(built, "eigenvectors.csv", "mnist").PC2, atol=1e-8
    )
    assert 0.003 < scores.outlier.mean() < 0.02
    evaluation = result(built, "evaluation.csv", "mnist").set_index("representation")
    assert evaluation.rows.min() >= 10_000 and evaluation["columns"]["components"] == 150
    assert scores.label[:5].tolist() == [7, 2, 1, 0, 4]


def test_bodyfat(built):
    singular = np.sqrt(eigenvalues(built, "bodyfat").eigenvalue * 250).round(2).tolist()
    assert (singular[:3], singular[-2:], len(singular)) == (
        [585.57, 261.06, 166.31],
        [1.95, 0.04],
        18,
    )
    table = load_record(built / "work/bodyfat/clean/record.bin").table
    r = pd.DataFrame(table.stacked(), columns=table.columns).corr().round(5)
    assert (table.rows, r.density.fat_siri, r.height.weight) == (251, -0.98765, 0.48885)
    density = result(built, "dependencies.csv", "bodyfat").set_index("column").loc["density"]
    assert summary(built, "bodyfat")["components_above_noise"] == 2
    assert density.kind == "near" and "fat_" in density.equation


def test_heights(built):
    assert len(eigenvalues(built, "heights")) == 1
    assert result(built, "dependencies.csv", "heights").equation.tolist() == [
        "feet = 0.08333 * inches"
    ]
    assert [summary(built, "heights")[key] for key in ("rows", "columns", "dimension")] == [
        251,
        2,
        1,
    ]


def test_house84_keeps_every_member_who_voted(built):
    facts = summary(built, "house84")
    assert [facts[key] for key in ("rows", "columns", "filled_cells", "missing")] == [
        434,
        16,
        376,
        "iterative",
    ]


def test_breast_cancer(built):
    values = eigenvalues(built, "breast_cancer").eigenvalue
    np.testing.assert_allclose(values[:3], [13.28160768, 5.69135461, 2.81794898], atol=5e-9)
    evaluation = result(built, "evaluation.csv", "breast_cancer")
    assert evaluation.representation.tolist() == [
        "all columns",
        "kept columns",
        "components",
        "shortlist",
    ]
    assert (evaluation.score > 0.94).all() and (evaluation.fit_seconds > 0).all()


def test_mnist_sample(built):
    facts = summary(built, "mnist_sample")
    assert (facts["rows"], facts["columns"], facts["target_type"]) == (5000, 784, "class")
    assert (built / "results/mnist_sample/figures/reconstructions.png").exists()
