"""The rows' order makes no difference, and repeated rows are no further evidence."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from support import factor_table

from eigenflow import analyze
from eigenflow.maths.hashing import row_keys


def skewed(rows, columns=8):
    numbers = np.exp(factor_table(0, rows, columns, 3) / 2)
    frame = pd.DataFrame(numbers, index=[f"r{n}" for n in range(rows)]).add_prefix("x")
    return frame.assign(y=np.where(frame.x0 * frame.x1 > 1, "a", "b"))


@pytest.mark.parametrize("rows", [150, 4000])
def test_the_same_rows_in_another_order_give_the_same_result(rows):
    table = skewed(rows)
    table.iloc[::9, 2] = np.nan
    settings = {"target": "y", "missing": "iterative", "robust": True}
    first, second = (analyze(t, **settings) for t in (table, table.sample(frac=1, random_state=1)))
    assert first.findings == second.findings
    pd.testing.assert_frame_equal(first.intervals, second.intervals)
    pd.testing.assert_frame_equal(first.diagnostics, second.diagnostics.loc[table.index])


def test_a_rows_key_does_not_depend_on_how_it_is_stored():
    counts = np.random.default_rng(0).poisson(0.5, (200, 30))
    keys = row_keys(counts.astype(np.uint8))
    for form in (sparse.csr_array(counts), np.where(counts, counts, -0.0), counts.astype("f4")):
        np.testing.assert_array_equal(row_keys(form), keys)
    assert len(set(keys)) == len(np.unique(counts, axis=0))
    signs = np.array(np.meshgrid(*[[-1.0, 1.0]] * 10)).reshape(10, -1).T
    assert len(set(row_keys(signs))) == 1024


def test_rows_that_tie_with_a_limit_are_flagged_alike_sparse_and_dense(monkeypatch):
    monkeypatch.setattr("eigenflow.base.limits.DENSE_CELLS", 0)
    rng = np.random.default_rng(0)
    table = np.eye(40)[rng.choice(40, 6000, p=rng.dirichlet(np.ones(40) * 20))] * 3.1
    dense, thin = (
        analyze(t, components=3).diagnostics.outlier for t in (table, sparse.csr_array(table))
    )
    assert dense.tolist() == thin.tolist()


def test_copies_are_reported_and_stay_in_one_fold():
    table = pd.DataFrame(factor_table(0, 40, 60, 0)).add_prefix("x").assign(y=["a", "b"] * 20)
    analysis = analyze(pd.concat([table] * 3, ignore_index=True), target="y")
    assert analysis.summary["duplicate_rows"] == 80 and "80 rows repeat" in str(analysis.findings)
    assert analysis.evaluation.score.max() < 0.75


@pytest.mark.parametrize("columns", [3, 10, 16])
def test_answers_that_agree_by_chance_are_counted_but_are_no_finding(columns):
    answers = (factor_table(0, 500, columns, 1, 0.5) > 0).astype(int)
    analysis = analyze(answers)
    assert analysis.summary["duplicate_rows"] == pd.DataFrame(answers).duplicated().sum() > 50
    assert "repeat" not in str(analysis.findings)
