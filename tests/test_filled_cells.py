"""A filled cell is no evidence."""

import numpy as np
import pandas as pd
import pytest
from support import ROOT, factor_table, textbook_pca

from eigenflow import analyze

each_method = pytest.mark.parametrize("missing", ["mean", "iterative"])


def frame_of(numbers):
    return pd.DataFrame(numbers).add_prefix("x")


@each_method
def test_a_vote_that_both_parties_split_is_not_related_to_party(missing):
    settings = {"recode": {"y": 1, "n": 0}, "target": "party", "missing": missing}
    selection = analyze(ROOT / "data/house84.csv", **settings).selection
    assert not selection.keep.filter(like="water").any() and selection.keep.sum() >= 14


def test_filling_does_not_pass_a_relation_on_to_another_column():
    def reason(seed):
        rng = np.random.default_rng(seed)
        y, shared = rng.normal(size=(2, 600))
        table = frame_of(shared[:, None] + 0.5 * rng.normal(size=(600, 5))).assign(y=y)
        table.loc[np.abs(y) > 0.5, "x0"] = np.nan  # its gaps depend on the target, its values not
        return analyze(table, target="y", missing="iterative").selection.keep["x0"]

    assert sum(map(reason, range(10))) <= 1


@each_method
def test_a_gap_neither_flags_a_row_nor_is_blamed(missing):
    table = frame_of(factor_table(0, 400, 8, 2, 0.1))
    table.iloc[:5] *= 5
    gaps = np.random.default_rng(0).random(table.shape) < 0.1
    gaps[:5, :4] = True
    diagnostics = analyze(table.mask(gaps), missing=missing, components=2).diagnostics
    for row in np.flatnonzero(diagnostics.outlier):
        assert not [name for name in table.columns[gaps[row]] if name in diagnostics.reason[row]]
    assert diagnostics.outlier[:5].sum() >= 2 and diagnostics.outlier[5:].mean() < 0.025


@each_method
def test_rows_without_any_value_are_not_fitted(missing):
    table = frame_of(factor_table(0, 100, 5, 2))
    analysis = analyze(table.reindex(range(132)), missing=missing)
    np.testing.assert_allclose(analysis.eigenvalues.eigenvalue, textbook_pca(table)[0])
    assert "dropped 32 rows with no value" in str(analysis.findings)
    assert len(analysis.project(table.reindex(range(132)))) == 132


def test_a_nearly_empty_column_leads_no_component():
    table = frame_of(factor_table(3, 130, 8, 2))
    table.loc[9:, "x0"] = np.nan
    analysis = analyze(table, missing="iterative")
    assert analysis.cos2.PC1["x0"] < 0.1 and "x0 (121 of 130 rows)" in str(analysis.findings)


@each_method
@pytest.mark.parametrize("share", [0.005, 0.2])
def test_an_exact_sum_stays_exact_among_gaps(missing, share):
    rng = np.random.default_rng(0)
    table = frame_of(rng.normal(size=(400, 8))).eval("total = x0 + x1 + x2")
    analysis = analyze(table.mask(rng.random(table.shape) < share), missing=missing)
    assert analysis.dependencies.equation.to_dict() == {"total": "total = x0 + x1 + x2"}
    assert analysis.dependencies.kind.tolist() == ["exact"] and analysis.summary["dimension"] == 8


def test_one_row_in_the_wrong_unit_among_many_is_left_out_of_a_robust_fit():
    for seed in range(3):
        table = factor_table(seed, 20_000, 6, 2) + 50
        table[1234 * seed] *= 30
        assert analyze(table, robust=True).summary["gross_outliers"] == 1
