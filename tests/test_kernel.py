"""Products that skip the zeros of sparse tables and of indicators, against dense ones."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from eigenflow import PCA, analyze
from eigenflow.analysis.decomposition import MANY_VALUES, cross_products
from eigenflow.maths.kernel import SparseRows
from eigenflow.maths.moments import cross_moments
from eigenflow.maths.sparse import row_range
from eigenflow.tables.stores import Store

TYPES = ["f2", "f4", "f8", ">f8", "u1", "i1", "u2", "i4", "u8", "i8"]


@settings(deadline=None, derandomize=True)
@given(
    st.integers(0, 30),
    st.integers(1, 30),
    st.integers(1, 20),
    st.sampled_from(TYPES),
    st.sampled_from([np.int32, np.int64]),
)
def test_products_are_the_dense_ones(rows, width, count, number, index):
    rng = np.random.default_rng(rows * width)
    table = (rng.integers(-120, 120, (rows, width)) * (rng.random((rows, width)) < 0.2)).astype(
        number
    )
    matrix = sparse.csr_array(table.astype(float))
    matrix.data, matrix.indices = table[table != 0], matrix.indices.astype(index)
    vectors, centre, weights = rng.random((width, count)), rng.random(count), rng.random(rows)
    scores = table.astype(float) @ vectors - centre
    total, sums = SparseRows(matrix).there_and_back(vectors, centre, weights)
    np.testing.assert_allclose(SparseRows(matrix).scores(vectors, centre), scores, 1e-10, 1e-10)
    np.testing.assert_allclose(total, table.astype(float).T * weights @ scores, 1e-10, 1e-8)
    np.testing.assert_allclose(sums, weights @ scores, 1e-10, 1e-8)


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize(
    "part, value", [("indices", 10**9), ("indices", -1), ("indices", 40), ("indptr", 10**9)]
)
def test_damaged_indices_are_refused(form, part, value):
    matrix = sparse.random_array((40, 40), density=0.2, format=form, rng=0)
    fitted = PCA(2).fit(matrix)
    getattr(matrix, part)[5] = value
    for use in (PCA(2).fit, fitted.transform, lambda table: analyze(table).eigenvalues):
        with pytest.raises(ValueError, match="damaged"):
            use(matrix)


def test_a_dense_table_does_not_load_the_compiler():
    code = "import eigenflow, sys; eigenflow.analyze([[1, 2], [2, 1], [3, 5]]).findings"
    subprocess.run(
        [sys.executable, "-c", f"{code}; assert 'llvmlite' not in sys.modules"], check=True
    )


@pytest.mark.parametrize("weights", [None, "w"])
def test_counted_cross_products_are_those_of_the_indicators(weights):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(90, size=(3000, 3))).map("v{}".format).add_prefix("c")
    table = table.assign(x=1e9 + rng.normal(size=3000), same="one", w=rng.integers(0, 4, 3000) / 3)
    table.loc[::50, "c1"] = None
    table.loc[7, ["c0", "w"]] = "unweighted", 0
    steps = analyze(table, categories=["c*", "same"], weights=weights)._analysis
    assert len(steps.table.columns) > MANY_VALUES * len(steps.table.variables)
    found = cross_products(steps.table)
    expected = cross_moments(steps.table.stacked().astype(float), steps.table.weights())
    np.testing.assert_allclose(found.products, expected.products, atol=1e-8)
    np.testing.assert_allclose(found.mean, expected.mean, rtol=1e-12)
    assert found.variance[steps.table.columns.index("same=one")] == 0


def test_a_block_of_a_sparse_table_is_read_without_a_copy():
    whole = sparse.random_array((100, 50), density=0.2, format="csr", rng=0)
    block = Store().keep_numbers("block", row_range(whole, slice(10, 20))).matrix()
    assert np.shares_memory(block.indices, whole.indices)
    np.testing.assert_array_equal(block.toarray(), whole.toarray()[10:20])
