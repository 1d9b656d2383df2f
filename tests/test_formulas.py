"""Columns that are computed from others, leaks, and curved data."""

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter, rotate
from sklearn import datasets
from support import factor_table

from eigenflow import analyze


def measured(rows=300, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "a": rng.lognormal(3, 0.5, rows).round(2),
            "b c": rng.uniform(1, 9, rows).round(2),
            "d": rng.normal(0, 5, rows).round(2),
            "age": rng.integers(18, 90, rows),
            "n": rng.poisson(20, rows),
            "m": rng.poisson(30, rows),
            "on": rng.integers(2, size=rows),
            "up": rng.integers(2, size=rows),
            "code": rng.integers(1, 7, rows),
        }
    )


def with_column(table, expression, decimals=4):
    made = analyze(table, derive={"z": expression}).project(table, give="cleaned")["z"]
    return table.assign(z=made.round(decimals))


FORMULAS = [
    "log(a)",
    "log10(a)",
    "log1p(n)",
    "sqrt(age)",
    "d ** 2",
    "d ** 3",
    "abs(d)",
    "100 / a",
    "(age - 45) ** 2",
    "a * d",
    "a / `b c` ** 2",
    "703 * a / age ** 2",
    "a * `b c` * age",
    "on * age",
    "(1 - on) * a",
    "on * up",
    "log(a / `b c`)",
    "n / (n + m)",
    "100 * n / (age + n + m)",
    "(n - m) / m",
    "age >= 65",
    "30 <= age < 50",
    "1 + (a >= 15) + (a >= 30)",
    "code in [2, 3, 6]",
]


@pytest.mark.parametrize("gaps", [0, 0.03])
@pytest.mark.parametrize("expression", FORMULAS)
def test_a_formula_is_printed_as_it_was_written(expression, gaps):
    table = with_column(measured(1000), expression)
    table = table.mask(np.random.default_rng(1).random(table.shape) < gaps)
    analysis = analyze(table, missing="mean")
    assert analysis.summary["formula_columns"] == ["z"] and analysis.summary["free_columns"] == 9
    assert analysis.dependencies.equation["z"] == f"z = {expression}"


def test_a_formula_holds_although_its_sources_were_rounded_after_it():
    weight, height = np.random.default_rng(0).normal([75, 1.7], [12, 0.1], (200, 2)).T
    table = pd.DataFrame(
        {"w": weight.round(1), "h": height.round(2), "bmi": (weight / height**2).round(2)}
    )
    assert analyze(table).dependencies.equation["bmi"] == "bmi = w / h ** 2"


def test_one_row_in_many_refutes_a_formula():
    table = measured(30_000).assign(z=lambda t: (t.a * t.age).round(2))
    assert analyze(table).summary["formula_columns"] == ["z"]
    table.loc[20_123, "z"] += 500
    assert analyze(table).summary["formula_columns"] == []


@pytest.mark.parametrize("rows", [6, 12, 40, 300])
def test_correlated_columns_have_no_formula(rows):
    for seed in range(10):
        table = np.exp(0.3 * factor_table(seed, rows, 8, 1, noise=0.1) + 2).round(2)
        table[:, 0] = table[:, 0].round()
        assert analyze(table, accept="gap_codes")._analysis.formulas == []


def test_classes_that_lie_apart_are_no_threshold_and_no_leak():
    iris = datasets.load_iris(as_frame=True)
    table = iris.data.assign(setosa=(iris.target == 0) * 1)
    assert analyze(table)._analysis.formulas == []
    assert analyze(table, target="setosa").summary["leaking_columns"] == []


def test_formulas_are_found_in_a_wide_table():
    table = np.random.default_rng(0).lognormal(size=(600, 300))
    table[:, 250], table[:, 299] = np.log(table[:, 3]), table[:, 7] * table[:, 120]
    assert analyze(table).summary["formula_columns"] == ["V251", "V300"]


def test_the_shortlist_prefers_sources_and_the_report_shows_them(tmp_path):
    table = measured()[["a", "age"]].eval("x = sqrt(a)\ny = log(a)")
    analysis = analyze(table)
    assert set(analysis.summary["shortlist"]) == {"a", "age"}
    assert "Only 2 are free" in analysis.findings[0]
    assert "<td>a<td>y<td>y = log(a)" in analysis.save(tmp_path).read_text()


def priced():
    table = measured()
    noise = np.random.default_rng(1).normal(0, 9, len(table))
    return table.assign(price=(100 + table.a + table.age + noise).round(2))


@pytest.mark.parametrize("form", ["0.92 * price", "1.8 * price + 32", "log(price)", "price > 170"])
def test_the_target_in_another_form_leaks(form):
    table = priced().assign(z=lambda t: t.eval(form).astype(float).round(3))
    analysis, honest = analyze(table, target="price"), analyze(priced(), target="price")
    assert "z leaks" in analysis.findings[0] and "z" not in analysis.selected
    assert analysis.summary["shortlist"] == honest.summary["shortlist"]
    assert analysis.evaluation.score.iloc[0] == pytest.approx(
        honest.evaluation.score.iloc[0], abs=0.03
    )
    assert "z" in analyze(table, target="price", accept="leaks").selected


def test_classes_leak_through_their_codes_and_their_source():
    table = measured().assign(old=lambda t: np.where(t.age >= 65, "yes", "no"))
    table = table.assign(flag=(table.old == "no") * 1, word=table.old.str.upper())
    summary = analyze(table, target="old", categories="word").summary
    assert summary["leaking_columns"] == ["age", "flag", "word"]


@pytest.mark.parametrize("expression", ["a * age", "a + age - n"])
def test_a_formula_of_several_columns_is_a_possible_leak(expression):
    analysis = analyze(with_column(measured(), expression), target="z")
    assert f"possible leak: z = {expression}" in analysis.findings[0]
    assert analysis.summary["leaking_columns"] == [] and "a" in analysis.selected


def test_a_strong_predictor_is_no_leak():
    noise = np.random.default_rng(2).normal(0, 0.5, 300)
    analysis = analyze(priced().assign(z=lambda t: (t.price + noise).round(2)), target="price")
    assert "leak" not in " ".join(analysis.findings) and analysis.summary["shortlist"] == ["z"]


def intrinsic(table, **settings):
    found = analyze(table, accept="gap_codes", **settings)._analysis.curvature
    return found and found.estimate


@pytest.mark.parametrize("scale", [True, False])
def test_curved_surfaces_have_their_dimension(scale):
    picture = np.zeros((28, 28))
    picture[6:22, 14], picture[6, 8:14] = 255, 255
    turned = [rotate(gaussian_filter(picture, 1), a, reshape=False, order=1) for a in range(360)]
    assert intrinsic(np.rint(turned), scale=scale) < 2
    roll = datasets.make_swiss_roll(1500, random_state=0)[0]
    for table in (roll, roll @ np.random.default_rng(0).normal(size=(3, 50))):
        assert intrinsic(table, scale=scale) == pytest.approx(2, abs=0.25)


def test_flat_tables_have_no_intrinsic_dimension():
    rng = np.random.default_rng(0)
    tables = [
        factor_table(0, 900, 12, 3),
        datasets.make_blobs(900, 10, centers=5, random_state=0)[0],
        datasets.make_blobs(900, 30, centers=60, random_state=0)[0],
        rng.integers(2, size=(900, 12)),
        np.repeat(rng.normal(size=(150, 10)), 6, axis=0) + 0.01 * rng.normal(size=(900, 10)),
        rng.lognormal(0, 1.5, (900, 15)),
    ]
    assert [intrinsic(table) for table in tables] == [None] * 6
