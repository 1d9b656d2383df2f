"""True dimension and the equations of dependent columns."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import factor_table

from eigenflow import analyze
from eigenflow.analysis.decomposition import measure, reduce_table
from eigenflow.analysis.dimension import find_dimension
from eigenflow.maths.scaling import Scaling
from eigenflow.outputs.equations import equation_text
from eigenflow.tables.table import table_of


def search(columns):
    """Each dependent column's kind and equation, and the dimension."""
    if not isinstance(columns, dict):
        columns = {f"x{j}": column for j, column in enumerate(columns.T)}
    names, numbers = list(columns), np.column_stack(list(columns.values()))
    table = table_of(
        numbers, names, dict.fromkeys(names, 2.0**-23) if numbers.dtype == np.float32 else {}
    )
    moments = measure(table)
    rank = reduce_table(table, moments, Scaling.of(moments, table.precision, True), "all")[0].rank
    # The search is told the rank, so the rank is held to an independent one.
    standardized = (numbers - numbers.mean(axis=0, dtype=float)) / numbers.std(axis=0, dtype=float)
    assert rank == np.linalg.matrix_rank(standardized, tol=1e-6 * np.sqrt(len(numbers)))
    dimension = find_dimension(table, moments, rank, 0.95)
    found = {names[d.column]: (d.kind, equation_text(d, names)) for d in dimension.dependencies}
    return found, dimension.dimension


def normal(count, rows=200, seed=0):
    return np.random.default_rng(seed).normal(size=(count, rows))


def test_exact_equations_are_short_and_in_original_units():
    a, b, c, other = normal(4) * 10 + 20
    found, dimension = search(
        {
            "celsius": a,
            "other": other,
            "fahrenheit": 1.8 * a + 32,
            "kelvin": a + 273.15,
            "inches": b,
            "feet": b / 12,
            "c": c,
            "gap": c - b,
            "loss": -c,
        }
    )
    assert dimension == 4
    assert list(found.values()) == [
        ("exact", "fahrenheit = 1.8 * celsius + 32"),
        ("exact", "kelvin = celsius + 273.15"),
        ("exact", "feet = 0.08333 * inches"),
        ("exact", "gap = -inches + c"),
        ("exact", "loss = -c"),
    ]


def test_a_shift_between_timestamps_is_kept():
    start = np.round(1.7e9 + 1000 * normal(1)[0])
    assert search({"start": start, "end": start + 3600})[0] == {
        "end": ("exact", "end = start + 3600")
    }


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("order", [1, -1])
def test_rounding_names_the_later_column(dtype, order):
    inches = (68 + 3 * normal(1)[0]).round(1)
    columns = dict(
        [("inches", inches.astype(dtype)), ("feet", (inches / 12).round(2).astype(dtype))][::order]
    )
    found, dimension = search(columns)
    assert ({name: kind for name, (kind, _) in found.items()}, dimension) == (
        {list(columns)[1]: "rounding"},
        1,
    )


def test_a_copy_of_a_rounded_column_is_exact_and_is_counted_once():
    inches = (68 + 3 * normal(1)[0]).round(1)
    found, dimension = search(
        {"inches": inches, "feet": (inches / 12).round(2), "copy": (inches / 12).round(2)}
    )
    assert (found["feet"][0], found["copy"], dimension) == ("rounding", ("exact", "copy = feet"), 1)


def test_a_rounded_total_of_many_parts_is_found():
    parts = normal(12) * 5 + 20
    found, dimension = search(np.column_stack([*parts, parts.sum(axis=0)]).round(1))
    assert (list(found), found["x12"][0], dimension) == (["x12"], "rounding", 12)


def test_significant_digits_count_as_rounding():
    metres = np.exp(3 * normal(1)[0])
    written = {
        n: np.array([float(f"{v:.5g}") for v in c])
        for n, c in {"m": metres, "ft": metres / 0.3048}.items()
    }
    assert search(written)[0]["ft"][0] == "rounding"


def test_whole_numbers_count_as_exact():
    cm = np.round(170 + 30 * normal(1)[0])
    found, dimension = search({"cm": cm, "inches": np.round(cm / 2.54)})
    assert (found["inches"][0], dimension) == ("near", 2)


def test_a_near_difference_of_two_similar_columns_is_found():
    a, d, e, *others = normal(9)
    columns = {f"o{j}": d + 2 * other for j, other in enumerate(others)} | {
        "a": a,
        "b": a + 0.3 * d,
        "d": d + 0.1 * e,
    }
    kind, equation = search(columns)[0]["d"]
    assert kind == "near" and "* a" in equation and "* b" in equation and equation.count("*") == 2


@pytest.mark.parametrize("decimals", [1, 2, 17])
@pytest.mark.parametrize("shape", [(100, 99), (12, 10), (30, 400)])
def test_pure_noise_has_no_dependency(shape, decimals):
    for seed in range(10):
        assert search(normal(*shape, seed).round(decimals)) == ({}, min(shape[0] - 1, shape[1]))


def test_a_wide_table_lists_only_what_comes_before_the_rows_run_out():
    table = normal(20, 3000)
    table[:, 3], table[:, 2000] = 2 * table[:, 1], table[:, 0]
    assert search(table) == ({"x3": ("exact", "x3 = 2 * x1")}, 19)


@given(st.integers(0, 999), st.integers(1, 70), st.integers(1, 70))
def test_printed_equations_hold_and_leave_the_true_dimension(seed, free, dependent):
    rng = np.random.default_rng(seed)
    base = factor_table(seed, 300, free, 2) * 10.0 ** rng.uniform(-1, 1, free) + 5
    combined = [
        base[:, rng.integers(free, size=2)] @ rng.uniform(1, 3, 2) for _ in range(dependent)
    ]
    table = np.column_stack([base, *combined])
    found, dimension = search(table)
    exact = {name: text for name, (kind, text) in found.items() if kind == "exact"}
    assert (dimension, list(exact)) == (free, [f"x{free + j}" for j in range(dependent)])
    values = {f"x{j}": column for j, column in enumerate(table.T)}
    for name, text in exact.items():
        assert (
            np.abs(eval(text.split("=")[1], values.copy()) - values[name]).max()
            < 0.02 * values[name].std()
        )


def test_repeated_rows_do_not_flood_a_wide_table_with_equations():
    table = normal(11, 2000)
    table[2] = table[0]
    assert search(table) == ({}, 9)


def test_a_coarse_column_does_not_make_others_dependent():
    a, b, c = normal(3)
    assert search(np.column_stack([1.7e9 + 400 * a, 0.9 * a + 0.44 * b, c]).astype(np.float32)) == (
        {},
        3,
    )


def test_zeros_are_not_taken_for_rounded_values():
    table = np.zeros((1000, 2))
    table[:10], table[500, 1] = 10.5, 1.5
    assert search(table)[1] == 2


@pytest.mark.parametrize(
    "inches",
    [np.array([61.0, 70, 65]), (68 + 3 * normal(1)[0]).round()],
    ids=["three rows", "many"],
)
def test_rounding_shows_through_widened_float32(inches):
    assert search({"inches": inches, "feet": (inches / 12).round(2).astype(np.float32)})[1] == 1


@given(st.integers(0, 999), st.integers(1, 30), st.integers(0, 30))
def test_the_search_finds_the_planted_dimension_without_being_told_a_rank(seed, free, dependent):
    rng = np.random.default_rng(seed)
    base = rng.normal(size=(120, free))
    numbers = np.hstack([base, base @ rng.normal(size=(free, dependent))])
    table = table_of(numbers, list(map(str, range(free + dependent))), [])
    found = find_dimension(table, measure(table), None, None)
    assert (found.dimension, list(found.redundant)) == (free, list(range(free, free + dependent)))


def test_a_near_sum_of_eight_parts_is_found_with_its_measured_r2():
    *parts, error = normal(9) * 3 + 10
    table = pd.DataFrame(parts).T.add_prefix("x").assign(total=sum(parts) + 0.2 * error)
    found = analyze(table).dependencies.loc["total"]
    left = table.total - table.eval(found.equation.removeprefix("total ≈ "))
    assert found.kind == "near" and found.equation.count("x") == 8
    assert found.r2 == pytest.approx(1 - left @ left / table.total.var() / 199, abs=1e-12)


@pytest.mark.parametrize("digits", [5, 6, 7, 8])
@pytest.mark.parametrize("seed", range(5))
def test_a_borderline_sum_blames_no_later_column(digits, seed):
    rng = np.random.default_rng(seed)
    parts = np.exp(rng.normal(16, 1, (24, 4)))
    written = np.vectorize(lambda v: float(f"{v:.{digits}g}"))(
        np.column_stack([parts.sum(1), parts])
    )
    summary = analyze(np.hstack([written, rng.poisson(30, (24, 10))])).summary
    assert (summary["redundant_columns"], summary["dimension"]) == (["V5"], 14)


def test_one_shared_extreme_row_makes_no_equation():
    table = normal(200, 3)
    table[7, :2] = 500
    assert search(table) == ({}, 3)


@pytest.mark.parametrize("decimals, noise", [(5, 0), (8, 0), (6, 1e-5)])
def test_smooth_spectra_have_no_exact_relation_that_fails_as_printed(decimals, noise):
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 601)
    centres = rng.uniform(size=(30, 1, 1)) + rng.normal(0, 0.01, (30, 50, 1))
    peaks = rng.uniform(0.2, 1, (30, 50, 1)) * np.exp(-(((x - centres) / 0.1) ** 2))
    analysis = analyze((peaks.sum(axis=0) + noise * rng.normal(size=(50, 601))).round(decimals))
    assert (analysis.dependencies.query("kind == 'exact'").r2 > 0.9999).all()
    assert "too few rows" not in str(analysis.findings)


def test_few_rows_do_not_pass_a_little_noise_for_rounding():
    def is_redundant(rng):
        seasons = np.cos(np.arange(12) * np.pi / 6) * rng.normal(8, 1.5, (15, 1))
        table = rng.normal(12, 2, (15, 1)) - seasons + rng.normal(0, 0.15, (15, 12))
        return (analyze(table.round(1)).dependencies.kind != "near").any()

    assert sum(is_redundant(np.random.default_rng(seed)) for seed in range(40)) <= 3
