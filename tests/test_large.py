"""The solver for leading components, and sparse and large tables. The size limits are lowered."""

import gzip

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import io, sparse
from support import (
    configure,
    factor_table,
    result,
    rules_run,
    snakemake,
    summary,
    textbook_pca,
)

from eigenflow import PCA, EigenflowError, analyze, load
from eigenflow.analysis import decomposition, leading
from eigenflow.base import limits
from eigenflow.maths import lanczos
from eigenflow.tables import table as table_module


@pytest.fixture
def iterating(monkeypatch):
    """Every fit iterates, and may not fall back."""
    monkeypatch.setattr(leading, "passes_allowed", lambda table, components: 5000)
    monkeypatch.setattr(decomposition, "_from_matrix", None)


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(limits, "FULL_SPECTRUM_SIDE", 100)
    monkeypatch.setattr(limits, "DENSE_CELLS", 100)
    monkeypatch.setattr(table_module, "COPIED_CELLS", 10_000)
    return lambda: monkeypatch.setattr(limits, "MATRIX_SIDE", 100)


def with_spectrum(values, rows=400, columns=300, seed=0):
    rng = np.random.default_rng(seed)
    left = np.linalg.qr(np.column_stack([np.ones(rows), rng.normal(size=(rows, len(values)))]))[0]
    right = np.linalg.qr(rng.normal(size=(columns, len(values))))[0]
    return left[:, 1:] * np.sqrt(np.multiply(values, rows - 1)) @ right.T


def counts(rows=500, columns=420, seed=0):
    rates = np.exp(factor_table(seed, rows, columns, 3, 0).clip(-4, 4) / 2) / 6
    table = np.random.default_rng(seed).poisson(rates)
    table[:, 5] = 0
    return table


@pytest.mark.parametrize("shape", [(900, 600), (600, 900)])
@pytest.mark.parametrize(
    "dtype, offset", [(float, 0), (float, 1e9), (np.float32, 100), (np.int16, 0)]
)
@pytest.mark.parametrize("scale", [True, False])
def test_leading_components_are_the_full_ones(iterating, shape, dtype, offset, scale):
    table = (factor_table(0, *shape, 4) * np.linspace(5, 20, shape[1]) + offset).astype(dtype)
    values, scores = textbook_pca(table.astype(float) - offset, scale)
    pca = PCA(12, scale=scale)  # eight of them are noise, and lie close together
    np.testing.assert_allclose(pca.fit_transform(table), scores[:, :12], atol=1e-8 * scores.max())
    np.testing.assert_allclose(pca.explained_variance_ratio_, values[:12] / values.sum(), 1e-10)


@pytest.mark.parametrize(
    "top",
    [[9] * 12 + [5, 4], [20] + [9] * 8 + [5], 9 - 1e-7 * np.arange(12), [9, 9, 9, 8, 8, 3]],
    ids=["twelve repeats", "a block of repeats", "a cluster", "few repeats"],
)
def test_no_repeated_eigenvalue_is_missed(iterating, top):
    values = [*top, *np.linspace(1, 0.5, 200)]
    pca = PCA(len(top), scale=False).fit(with_spectrum(values, 1200, 1000))
    np.testing.assert_allclose(pca.explained_variance_, top, rtol=1e-11)
    np.testing.assert_allclose(pca.components_ @ pca.components_.T, np.eye(len(top)), atol=1e-12)


def test_the_solver_stops_at_the_rank(iterating):
    with pytest.warns(UserWarning, match="past the table's rank; keeping 3"):
        pca = PCA(10).fit(factor_table(0, 400, 300, 3, noise=0) + 1e4)
    assert pca.explained_variance_.sum() == pytest.approx(300)


def test_the_solver_against_sixty_digits(iterating):
    rng = np.random.default_rng(0)
    table = rng.integers(-9, 10, (30, 4)) @ rng.integers(-9, 10, (4, 200)) + rng.integers(
        -2, 3, (30, 200)
    )
    with mpmath.workdps(60):
        centred = mpmath.matrix((30 * table - table.sum(axis=0)).tolist())
        exact = sorted(mpmath.eigsy(centred * centred.T / (900 * 29), eigvals_only=True))[::-1]
    found = PCA(8, scale=False).fit(table + 1e12).explained_variance_
    np.testing.assert_allclose(found, list(map(float, exact[:8])), rtol=1e-12)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 40), st.sampled_from([0.1, 1, 3]))
def test_restarts_lose_nothing(seed, count, fall):
    values = np.sort(np.random.default_rng(seed).random(150) ** fall)[::-1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lanczos, "BASIS_VECTORS", 48)
        found = lanczos.leading_eigenpairs(
            lambda v: v * np.pad(values, (0, 450)), 600, lambda _: count, 5000, 1e9
        )
    np.testing.assert_allclose(found[0], values[:count], rtol=1e-10)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
@pytest.mark.parametrize("count", [3, 0.2, None])
def test_the_estimator_takes_sparse_input(kind, count):
    table = counts(700, 600).astype(float)
    table[:, 7] += 1e9
    ours, plain = PCA(count), PCA(count).fit(table)
    np.testing.assert_allclose(
        ours.fit_transform(kind(table))[:, :3], plain.transform(table)[:, :3], atol=1e-7
    )
    assert ours.n_components_ == plain.n_components_


@pytest.mark.parametrize("shape", [(500, 420), (420, 500)])
@pytest.mark.parametrize("has_matrix", [True, False])
@pytest.mark.parametrize("components", ["auto", 0.3, 14])
def test_a_partial_spectrum_gives_the_whole_ones_answers(request, shape, has_matrix, components):
    table = factor_table(0, *shape, 4, 2)
    table[:, 40] = table[:, 1] - table[:, 2]
    whole = analyze(table, components=components)
    expected, shortlist = whole.summary, whole.shortlist
    forbid_matrix = request.getfixturevalue("small_limits")
    if not has_matrix:
        forbid_matrix()
    partial = analyze(table, components=components)
    count = len(partial.eigenvalues)
    assert count < 30 and partial.summary["components"] == expected["components"]
    pd.testing.assert_frame_equal(partial.eigenvalues, whole.eigenvalues[:count], rtol=1e-9)
    pd.testing.assert_frame_equal(partial.scores, whole.scores, atol=1e-7)
    np.testing.assert_allclose(partial.diagnostics.q, whole.diagnostics.q)
    assert partial.summary["outliers"] <= 15
    assert partial.shortlist.cumulative.iloc[9] == pytest.approx(
        shortlist.cumulative.iloc[9], abs=0.02
    )
    facts = partial.summary["rank"], partial.summary["redundant_columns"]
    assert facts == ((expected["rank"], ["V41"]) if has_matrix else (None, []))
    assert ("not computed" in partial.findings[0]) != has_matrix
    assert len(analyze(table, spectrum="all").eigenvalues) == expected["rank"]


def test_a_very_wide_table_holds_only_the_vectors_that_it_needs(monkeypatch):
    table = factor_table(0, 40, 3000, 3)
    expected = analyze(table)
    scores, values = expected.scores, expected.eigenvalues
    monkeypatch.setattr(decomposition, "ALL_VECTORS_CELLS", 1000)
    analysis = analyze(table)
    assert len(analysis._analysis.spectrum.eigenvectors) == 10 and analysis.findings
    pd.testing.assert_frame_equal(analysis.scores, scores)
    pd.testing.assert_frame_equal(analysis.eigenvalues, values)


def saved_counts(folder, form, table):
    cells, genes = [f"c{i}" for i in range(len(table))], [f"ID{j}" for j in range(table.shape[1])]
    if form == "10x":
        io.mmwrite(folder / "matrix.mtx", sparse.coo_array(table.T))
        lines = "".join(f"E{j}\t{gene}\tGene\n" for j, gene in enumerate(genes))
        (folder / "features.tsv.gz").write_bytes(gzip.compress(lines.encode()))
        (folder / "barcodes.tsv").write_text("\n".join(cells))
        return folder, {}
    if form == "h5ad":
        h5py = pytest.importorskip("h5py")
        with h5py.File(folder / "t.h5ad", "w") as file:
            matrix = sparse.csc_array(table, dtype=np.float32)
            file.update(
                {f"X/{part}": getattr(matrix, part) for part in ("data", "indices", "indptr")}
            )
            file["X"].attrs.update({"encoding-type": "csc_matrix", "shape": table.shape})
            file.update({"obs/_index": cells, "obs/depth": table.sum(axis=1), "var/_index": genes})
            file.update({"obs/kind/codes": table[:, 0] % 2, "obs/kind/categories": ["B", "T"]})
            file["obs"].attrs.update({"_index": "_index", "column-order": ["depth", "kind"]})
            file["var"].attrs.update({"_index": "_index", "column-order": []})
        return folder / "t.h5ad", {}
    if form == "npz":
        sparse.save_npz(folder / "t.npz", sparse.csr_array(table.T))
        return folder / "t.npz", {"transpose": True}
    rows, columns = np.nonzero(table)
    pd.DataFrame({"c": rows, "g": columns, "n": table[rows, columns]}).to_csv(
        folder / "t.csv", index=False
    )
    return folder / "t.csv", {"pivot": {"index": "c", "columns": "g", "values": "n", "fill": 0}}


@pytest.mark.parametrize("form", ["10x", "h5ad", "npz", "pivot"])
@pytest.mark.parametrize("top", [None, 60])
def test_sparse_files_stay_sparse(tmp_path, small_limits, form, top):
    small_limits()
    table = counts()
    source, settings = saved_counts(tmp_path, form, table)
    analysis = analyze(
        source, normalize="total", transform="log1p", top_columns=top, scale=False, **settings
    )
    logs = np.log1p(table / table.sum(axis=1, keepdims=True) * np.median(table.sum(axis=1)))
    expected = textbook_pca(logs[:, np.argsort(-logs.var(axis=0))[:top]], scale=False)[1]
    assert analysis._analysis.table.is_sparse
    np.testing.assert_allclose(analysis.scores.PC2, expected[:, 1], atol=1e-7)
    analysis.save(tmp_path / "saved")
    if form != "pivot":
        np.testing.assert_allclose(
            load(tmp_path / "saved").project(source).PC2, expected[:, 1], atol=1e-7
        )


def test_a_sparse_table_takes_the_settings_of_a_dense_one(request):
    table = counts()
    table[:, 0], table[:, 1] = table[:, 10:60].sum(axis=1), 1 + np.arange(len(table)) % 3
    settings = {
        "target": "V1",
        "weights": "V2",
        "exclude": "V3",
        "where": "V4 < 2",
        "components": 3,
    }
    settings |= {"derive": {"both": "V8 * V9"}, "rotation": "varimax", "accept": "gap_codes"}
    expected = analyze(table, **settings)
    frames = {stem: getattr(expected, stem) for stem in ("rotated_scores", "columns")}
    correlations = expected.selection.correlation
    request.getfixturevalue("small_limits")()
    analysis = analyze(sparse.csr_array(table), **settings)
    assert (
        analysis._analysis.table.is_sparse
        and analysis.findings
        and len(analysis.selected) == len(analysis.scores)
    )
    for stem, frame in frames.items():
        pd.testing.assert_frame_equal(getattr(analysis, stem), frame, atol=1e-7)
    np.testing.assert_allclose(analysis.selection.correlation, correlations, atol=1e-10)


def test_the_whole_spectrum_of_a_huge_table_is_refused():
    table = sparse.eye_array(30_000, format="csr")
    with pytest.raises(EigenflowError, match="Past 20,000 on both sides"):
        _ = analyze(table, components="all").eigenvalues


def test_many_dense_dependencies():
    rng = np.random.default_rng(0)
    base = rng.normal(size=(400, 80))
    analysis = analyze(np.hstack([base, base @ rng.normal(size=(80, 30)) + 5]))
    assert list(analysis.dependencies.index) == [f"V{j}" for j in range(81, 111)]
    assert analysis.dependencies.equation.str.endswith("(30 more terms) + 5").all()
    assert (analysis.dependencies.r2 > 1 - 1e-12).all()


@pytest.mark.slow
def test_a_large_tables_spectrum_follows_its_settings(tmp_path):
    sparse.save_npz(tmp_path / "t.npz", sparse.csr_array(counts(2100, 2050)))
    configure(tmp_path, {"source": "t.npz", "components": 3})
    snakemake(tmp_path)
    assert summary(tmp_path)["rank"] == 2049 and len(result(tmp_path, "eigenvalues.csv")) < 101
    assert rules_run(snakemake(tmp_path, "-n")) == set()
    configure(tmp_path, {"source": "t.npz", "components": 120})
    snakemake(tmp_path, "results/x/scores.parquet")
    assert result(tmp_path, "scores.parquet").columns[-1] == "PC120"


@pytest.mark.slow
def test_many_small_files_share_a_job(tmp_path):
    frame = pd.DataFrame(factor_table(0, 2100, 4, 2)).add_prefix("x")
    for part in range(210):
        frame[10 * part : 10 * part + 10].to_csv(tmp_path / f"part{part}.csv", index=False)
    configure(tmp_path, {"source": "part*.csv"})
    assert snakemake(tmp_path, "results/x/scores.parquet").count("[x] Reading") == 2
    np.testing.assert_allclose(result(tmp_path, "scores.parquet").PC1, textbook_pca(frame)[1][:, 0])
