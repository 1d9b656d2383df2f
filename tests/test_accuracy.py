"""Against 60-digit arithmetic, where the usual tools fail."""

from fractions import Fraction

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, configure, factor_table, result, snakemake

from eigenflow import PCA, analyze
from eigenflow.analysis.decomposition import measure, reduce_table
from eigenflow.analysis.results import Decomposition
from eigenflow.maths.moments import column_moments, cross_moments, merged
from eigenflow.maths.noise import noise_levels
from eigenflow.maths.scaling import Scaling
from eigenflow.tables.stores import numbers_of, save_numbers
from eigenflow.tables.table import Block, Table


def exact_pca(table, scale):
    with mpmath.workdps(60):
        columns = [[mpmath.mpf(value) for value in column] for column in table.T.tolist()]
        columns = [[value - sum(column) / len(column) for value in column] for column in columns]
        if scale:
            columns = [
                [v / mpmath.sqrt(mpmath.fdot(c, c) / (len(c) - 1)) for v in c] for c in columns
            ]
        centred = mpmath.matrix(columns).T
        values, vectors = mpmath.eigsy(centred.T * centred / (len(table) - 1))
        scores = np.array((centred * vectors).tolist(), float)[:, ::-1]
        vectors = np.array(vectors.tolist(), float)[:, ::-1]
        signs = np.sign(vectors[np.abs(vectors).argmax(axis=0), range(len(vectors))])
        return np.array(values.tolist(), float).ravel()[::-1], scores * signs


def assert_exact(values, scores, table, scale, tolerance=1e-8):
    true_values, true_scores = exact_pca(table, scale)
    rank = min(len(table) - 1, table.shape[1])
    np.testing.assert_allclose(values, true_values[:rank], rtol=tolerance)
    spread = np.abs(true_scores[:, :rank]).max(axis=0)
    np.testing.assert_allclose(scores / spread, true_scores[:, :rank] / spread, atol=tolerance)


HARD = {
    "large offsets": lambda x: x + 1e12,
    "sorted rows far from zero": lambda x: x[np.argsort(x[:, 0])] + 1.7e9,
    "float32": lambda x: (x + 1e4).astype(np.float32),
    "integers whose squares overflow": lambda x: (x * 1e9).astype(np.int64),
    "integers past 2**53": lambda x: (x * 100).astype(np.int64) + 2**62,
    "bytes": lambda x: np.clip(x * 20 + 100, 0, 255).astype(np.uint8),
    "tiny units": lambda x: x * 1e-60,
    "an almost constant column": lambda x: np.column_stack([x[:, 1:], 1 + 1e-12 * x[:, 0]]),
    "mixed units": lambda x: (
        x * np.logspace(-5, 6, x.shape[1])[np.random.default_rng(0).permutation(x.shape[1])]
    ),
}


@pytest.mark.parametrize("kind", HARD)
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    "shape", [(60, 6), (6, 11), (45, 30)], ids=["tall", "wide", "many columns"]
)
def test_estimator(kind, scale, shape):
    table = HARD[kind](factor_table(1, *shape, 2))
    pca = PCA(scale=scale)
    scores = pca.fit_transform(table)
    assert_exact(pca.explained_variance_, scores, table, scale)
    np.testing.assert_allclose(
        pca.transform(table) / scores.std(axis=0), scores / scores.std(axis=0), atol=1e-8
    )


@pytest.mark.slow
@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_workflow_keeps_large_integers_across_files(suffix, tmp_path):
    table = HARD["integers past 2**53"](factor_table(2, 50, 3, 1))
    frame = pd.DataFrame(table, columns=list("abc"))
    for name, rows in {"1": frame[:20], "2": frame[20:], "new": frame[5:]}.items():
        getattr(rows, f"to_{suffix[1:]}")(tmp_path / f"{name}{suffix}", index=False)
    configure(tmp_path, {"source": f"[12]{suffix}", "components": "all", "project": f"new{suffix}"})
    snakemake(tmp_path, "results/x/summary.json")
    scores = result(tmp_path, "scores.parquet").filter(like="PC").to_numpy()
    assert_exact(result(tmp_path, "eigenvalues.csv").eigenvalue, scores, table, True)
    np.testing.assert_allclose(
        result(tmp_path, "projected/new.parquet").filter(like="PC"), scores[5:], atol=1e-10
    )


@given(
    st.integers(0, 999), st.lists(st.integers(1, 39), unique=True), st.sampled_from([0, 1e9, -1e13])
)
def test_moments_merge_to_the_exact_answer_however_rows_are_split(seed, cuts, offset):
    table = factor_table(seed, 40, 2, 1) + offset
    x, y = ([Fraction(value) for value in column] for column in table.T.tolist())
    exact = float(sum(a * b for a, b in zip(x, y, strict=True)) - sum(x) * sum(y) / 40)
    blocks = np.split(table, sorted(cuts))
    moments = merged(map(cross_moments, blocks))
    assert moments.products[0, 1] == pytest.approx(exact, abs=1e-11)
    np.testing.assert_allclose(
        merged(map(column_moments, blocks)).variance, moments.variance, rtol=1e-12
    )


def test_a_rare_pixel_in_many_rows_of_bytes_is_exact():
    table = np.zeros((600_000, 2), np.uint8)
    table[7, 0], table[::2, 1] = 1, 255
    assert cross_moments(table).variance[0] == pytest.approx(1 / 600_000, rel=1e-13)


@given(st.integers(0, 999), st.integers(1, 5), st.sampled_from([8, 200]), st.booleans())
def test_rank_ignores_units_and_offsets(seed, rank, rows, scale):
    rng = np.random.default_rng(seed)
    units = 10.0 ** rng.uniform(-4, 4, 12)
    table = (factor_table(seed, rows, 12, rank, noise=0) + 10.0 ** rng.uniform(0, 9, 12)) * units
    assert PCA(scale=scale).fit(table).n_components_ == rank


def test_a_sum_in_float32_adds_no_rank():
    table = (factor_table(0, 500, 2, 2) + 1000).astype(np.float32)
    assert PCA().fit(np.column_stack([table, table.sum(axis=1)])).n_components_ == 2


@pytest.mark.parametrize("constant", [0.1, 0, 1e15 / 7, -3e-20])
def test_a_column_that_varies_only_by_rounding_is_constant(constant):
    column = np.where(np.arange(99) % 2, constant, np.nextafter(constant, 2 * constant))
    pca = PCA().fit(np.column_stack([factor_table(0, 99, 2, 1), column]))
    assert pca.explained_variance_.sum() == pytest.approx(2) and not pca.components_[:, 2].any()


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_values_that_cannot_be_squared_are_refused(unit):
    with pytest.raises(ValueError, match="x1 are too large or too small"):
        PCA().fit(factor_table(0, 20, 2, 1) * [1, unit])


@given(
    st.integers(0, 999),
    st.sampled_from([0, 2, 5, 12]),
    st.sampled_from([1, 200, 1e7]),
    st.sampled_from([0.0, np.nan, 1e300, 1 / 3]),
)
def test_stored_blocks_come_back_equal(tmp_path_factory, seed, decimals, size, odd_cell):
    block = (np.random.default_rng(seed).normal(size=(7000, 10)) * size).round(decimals)
    block[3001, 4] = odd_cell
    path = tmp_path_factory.getbasetemp() / "block.npy"
    save_numbers(path, block)
    np.testing.assert_array_equal(numbers_of(path), block)
    np.testing.assert_array_equal(numbers_of(path, [1, 3001], [4, 2]), block[[1, 3001]][:, [4, 2]])


@given(st.integers(0, 999), st.sampled_from([(40, 5), (6, 20)]), st.booleans(), st.integers(1, 5))
def test_weighted_rows_give_the_weighted_spectrum(seed, shape, scale, cut):
    numbers = factor_table(seed, *shape, 2)
    weights = np.random.default_rng(seed).uniform(0.1, 900, len(numbers))
    weights[2] = 0
    blocks = [
        Block(len(numbers[rows]), rows.start, numbers[rows] + 1e6, weights=weights[rows, None])
        for rows in (slice(0, cut), slice(cut, None))
    ]
    table = Table(list(map(str, range(shape[1]))), blocks)
    moments = measure(table)
    scaling = Scaling.of(moments, table.precision, scale)
    matrix = np.cov(numbers.T, aweights=weights)
    matrix /= np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal())) if scale else 1
    values, vectors = np.linalg.eigh(matrix)
    spectrum = reduce_table(table, moments, scaling, "all")[0]
    assert spectrum.rank == min(shape[0] - 2, shape[1])
    np.testing.assert_allclose(spectrum.eigenvalues, values[::-1][: spectrum.rank], rtol=1e-6)
    assert abs(spectrum.eigenvectors[0] @ vectors[:, -1]) == pytest.approx(1)
    assert scaling.effective_rows == pytest.approx(weights.sum() ** 2 / (weights @ weights))


def test_a_partial_spectrum_knows_its_share_of_the_whole():
    analysis = analyze(ROOT / "data/breast_cancer.csv", components=5)
    partial = reduce_table(
        analysis._analysis.table, analysis._analysis.products.moments, analysis._analysis.scaling, 5
    )[0]
    analysis._analysis.decomposition = Decomposition(
        partial, noise_levels(analysis._analysis.scaling, partial)
    )
    assert len(analysis.eigenvalues) == 5 and analysis.summary["components_for"]["95%"] is None
    assert "explain 84.7%" in " ".join(analysis.findings) and analysis.diagnostics.q.min() > 0
