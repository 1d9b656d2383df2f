"""eigenflow.PCA beside scikit-learn, in memory."""

import gzip
import sys
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import yaml
from sklearn import decomposition
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks import inputs
from benchmarks.measure import heading, row, seconds
from eigenflow import PCA
from eigenflow.maths.blocks import Array
from eigenflow.planning.locations import ROOT
from eigenflow.settings.checking import check_config
from eigenflow.sources import downloads
from eigenflow.sources.finding import Sources


def _digits() -> tuple[str, Array]:
    examples = check_config(yaml.safe_load((ROOT / "config.yaml").read_text()))
    source = Sources.of(next(example for example in examples if example.name == "mnist")).table[0]
    try:
        pixels = gzip.decompress(downloads.fetch(source.remote[0]).read_bytes())[16:]
    except downloads.Unreachable:
        sample = np.loadtxt(ROOT / "data/mnist_sample.csv.gz", np.uint8, delimiter=",", skiprows=1)
        return "5,000 digits repeated to 60,000, uint8", np.tile(sample[:, 1:], (12, 1))
    return "MNIST, uint8", np.frombuffer(pixels, np.uint8).reshape(-1, 784).copy()


def _peak(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def _compare(
    name: str, ours: Callable[[], Array], peers: list[Callable[[], Array]], repeats: int
) -> None:
    """Each gives its eigenvalues. Some of scikit-learn's solvers are approximate."""

    def rested(work: Callable[[], object]) -> float:
        time.sleep(0.2)  # BLAS threads spin for a while after the other side's last product
        return seconds(work)

    exact = ours()
    errors = [np.abs(peer() / exact - 1).max() for peer in peers]
    assert errors[-1] < 0.2, name
    rounds = [[rested(work) for work in (ours, *peers)] for _ in range(repeats)]
    own, *others = map(median, zip(*rounds, strict=True))
    cells = [
        f"{other / own:.2f}x" + (f" (off by {error:.1%})" if error > 5e-4 else "")
        for other, error in zip(others, errors, strict=True)
    ]
    row(name, f"{own:.3f} s, {_peak(ours):,.0f} MB", *cells, *[""] * (2 - len(cells)))


def _ours(table: Array, count: int, scale: bool) -> Array:
    pca = PCA(count, scale=scale)
    pca.fit_transform(table)
    return pca.explained_variance_


def _theirs(table: Any, count: int, scale: bool, solver: str) -> Array:
    pca = decomposition.PCA(count, random_state=0, svd_solver=solver)
    (make_pipeline(StandardScaler(), pca) if scale else pca).fit_transform(table)
    return pca.explained_variance_ * (1 - scale / table.shape[0])  # StandardScaler divides by n


def _first_score(pca: Any, table: Array) -> Array:
    return np.abs(pca.transform(table)[0, :1])


def _in_batches(make: Callable[[], Any], table: Array) -> Array:
    estimator = make()
    for batch in np.array_split(table, 15):
        estimator.partial_fit(batch)
    return estimator.explained_variance_


def _tables(digits: Array) -> list[tuple[str, Callable[[], Any], int]]:
    def made(rows: int, columns: int, count: int, dtype: type = float, factors: int = 10) -> Any:
        name = f"{rows:,} x {columns:,}{' float32' if dtype is np.float32 else ''}"
        name += f", {factors} factors" if factors != 10 else ""
        return name, lambda: inputs.matrix(rows, columns, factors).astype(dtype), count

    return [
        ("MNIST as uint8", lambda: digits, 50),
        made(60_000, 784, 50),
        made(200_000, 768, 50, np.float32),
        made(2_000_000, 50, 10),
        made(1000, 20, 5),
        made(1500, 1500, 10),
        made(30_000, 2000, 10),
        made(500, 50_000, 10),
        made(3000, 30_000, 20, factors=20),
        made(5000, 5000, 10),
        ("5,000 x 5,000, falling slowly", lambda: inputs.falling(5000, 5000), 30),
        made(10_000, 10_000, 20, np.float32, 20),
        made(20_000, 3000, 50, np.float32, 20),
    ]


def run(folder: Path, repeats: int) -> None:
    heading("In memory: fit_transform", "Table, components", "eigenflow", "Default", "ARPACK")
    digits_name, digits = _digits()
    print(f"(The digits are {digits_name}.)", file=sys.stderr)
    for name, make, count in _tables(digits):
        table = make()
        solvers = (
            ["auto", "arpack"] if min(table.shape) > 800 or table.shape[1] > 10_000 else ["auto"]
        )
        for scale in (True, False):
            peers = [partial(_theirs, table, count, scale, solver) for solver in solvers]
            label = f"{name}, {count}{'' if scale else ', unscaled'}"
            _compare(label, partial(_ours, table, count, scale), peers, repeats)
        if table.shape[1] == 768:
            ours, peer = PCA(count, scale=False).fit(table), decomposition.PCA(count).fit(table)
            first, *others = (partial(_first_score, p, table) for p in (ours, peer))
            _compare(f"{name}, {count}: transform alone", first, others, repeats)
            wide = table.astype(float)
            for what, right in (("XᵀX", None), ("X times 50 vectors", ours.components_.T)):
                work = partial(np.matmul, *((wide.T, wide) if right is None else (wide, right)))
                row(
                    f"{name}: the bare float64 {what}",
                    f"{median(seconds(work) for _ in range(3)):.3f} s",
                    "",
                    "",
                )
    cells = inputs.counts(40_000, 22_000, 1200).log1p()
    for dtype, count in product(("float32", "float64"), (20, 50)):
        label = f"Sparse 40,000 x 22,000 {dtype}, {cells.nnz / 1e6:.0f} million entries, {count}"
        peers = [partial(_theirs, table := cells.astype(dtype), count, False, "auto")]
        _compare(label, partial(_ours, table, count, False), peers, repeats)
    batched = partial(_in_batches, lambda: PCA(50, scale=False), digits)
    peers = [partial(_in_batches, lambda: decomposition.IncrementalPCA(50), digits)]
    _compare("MNIST, partial_fit in 15 batches, 50, unscaled", batched, peers, repeats)
