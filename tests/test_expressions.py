"""`where` and `derive`, held to NumPy."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cleaned

from eigenflow import EigenflowError
from eigenflow.cleaning.expressions import Expression

A = np.array([57, 1000, 49, 0, -3, 0.1, 8, 2.5, 1e-3, 29.0])
B = np.array([100, 10, 49, 0, 2, 0.3, -8, 0.5, 7, 100.0])
FUNCTIONS = ["abs", "sqrt", "exp", "log", "log2", "log10", "log1p", "floor", "ceil", "round"]
formulas = st.recursive(
    st.sampled_from(["a", "b", "(a / 100)", "(a // 49)", "(b * 0.57)", "(3 - a)", "(b ** 2)"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/%", "//", "**"]), inner)
        | st.builds("{}({})".format, st.sampled_from(FUNCTIONS), inner)
    ),
    max_leaves=5,
)


def ours(text):
    expression, columns = Expression(text, "where"), {"a": pl.Series(A), "b": pl.Series(B)}
    return expression.evaluate([columns[name] for name in expression.columns], len(A))


def numpys(text):
    with np.errstate(all="ignore"):
        return eval(text, {name: getattr(np, name) for name in FUNCTIONS} | {"a": A, "b": B})


@settings(max_examples=300)
@given(formulas, st.sampled_from(["<", "<=", "==", "!=", ">=", ">"]), formulas)
def test_arithmetic_is_numpys_and_nan_meets_nothing(left, comparison, right):
    np.testing.assert_array_equal(ours(left).to_numpy(), numpys(left))
    condition = f"{left} {comparison} {right}"
    expected = numpys(condition) & ~np.isnan(numpys(left)) & ~np.isnan(numpys(right))
    np.testing.assert_array_equal(ours(condition).fill_null(False).to_numpy(), expected)


DAYS = pd.to_datetime(["2025-12-31", "2026-01-02", "2026-01-15", "2026-02-01", "2026-11-03"])


def dated(cells):
    return pd.DataFrame({"a": [1.5, 2, 4, 8, 16], "day": cells})


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%Y-%m-%d %H:%M:%S"],
)
@pytest.mark.parametrize(
    "where, kept",
    [
        ("'2026-01-02' < day <= '2026-02-01'", [4, 8]),
        ("day >= '2026-02'", [8, 16]),
        ("day in ['2025-12-31', '2026-01-15']", [1.5, 4]),
    ],
)
def test_dates_compare_as_dates(form, where, kept):
    assert cleaned(dated(DAYS.strftime(form)), where=where).numbers[:, 0].tolist() == kept


@pytest.mark.parametrize(
    "last, words", [("05/06/2026", "day or the month first"), ("soon", "'soon' is no date")]
)
def test_dates_that_cannot_be_put_in_order_are_refused(last, words):
    with pytest.raises(EigenflowError, match=words):
        cleaned(dated([*(f"0{n}/02/2026" for n in "1345"), last]), where="day > '2026-02-02'")
