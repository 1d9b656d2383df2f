"""eigenflow.PCA beside scikit-learn, in memory."""

import gzip
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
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
    name: str,
    goal: str,
    ours: Callable[[], Array],
    peer: Callable[[], Array],
    tolerance: float,
    repeats: int,
) -> None:
    """Each gives its eigenvalues. The peer's are approximate for wide tables and partial fits."""
    np.testing.assert_allclose(ours()[:5], peer()[:5], rtol=tolerance)

    def rested(work: Callable[[], object]) -> float:
        time.sleep(0.2)  # BLAS threads spin for a while after the other side's last product
        return seconds(work)

    own, other = map(
        median, zip(*((rested(ours), rested(peer)) for _ in range(repeats)), strict=True)
    )
    row(
        name,
        f"{own:.3f} s, {_peak(ours):,.0f} MB",
        f"{other:.3f} s, {_peak(peer):,.0f} MB",
        f"{other / own:.2f}x",
        goal,
    )


def _ours(table: Array, count: int, scale: bool) -> Array:
    pca = PCA(count, scale=scale)
    pca.fit_transform(table)
    return pca.explained_variance_


def _theirs(table: Array, count: int, scale: bool) -> Array:
    pca = decomposition.PCA(count, random_state=0)
    (make_pipeline(StandardScaler(), pca) if scale else pca).fit_transform(table)
    return pca.explained_variance_ * (1 - scale / len(table))  # StandardScaler divides by n


def _in_batches(make: Callable[[], Any], table: Array) -> Array:
    estimator = make()
    for batch in np.array_split(table, 15):
        estimator.partial_fit(batch)
    return estimator.explained_variance_


def run(folder: Path, repeats: int) -> None:
    heading("In memory: fit_transform", "Work", "eigenflow", "scikit-learn", "Ratio", "Goal")
    digits_name, digits = _digits()
    for name, make, count, goal in [
        (digits_name, lambda: digits, 50, "3x"),
        ("60,000 x 784, float64", lambda: inputs.matrix(60_000, 784), 50, "1.5x"),
        ("2,000,000 x 50", lambda: inputs.matrix(2_000_000, 50), 10, "3x"),
        ("500 x 50,000", lambda: inputs.matrix(500, 50_000), 10, "4x"),
        ("200,000 x 200", lambda: inputs.matrix(200_000, 200), 10, ""),
        ("1,000 x 20", lambda: inputs.matrix(1000, 20), 5, ""),
    ]:
        table = make()
        for scale in (True, False):
            ours, peer = (partial(fit, table, count, scale) for fit in (_ours, _theirs))
            label = f"{name}, {count} components, {'scaled' if scale else 'unscaled'}"
            _compare(label, goal if scale or not goal else "1x", ours, peer, 1e-6, 2 * repeats + 1)
        if len(table) >= 60_000 and table.dtype == float:
            bound = median(seconds(partial(np.matmul, table.T, table)) for _ in range(repeats))
            row(f"{name}: the bare product XᵀX", f"{bound:.3f} s", "", "", "")
    ours = partial(_in_batches, lambda: PCA(50, scale=False), digits)
    peer = partial(_in_batches, lambda: decomposition.IncrementalPCA(50), digits)
    _compare(f"{digits_name}, partial_fit in 15 batches", "8x", ours, peer, 1e-2, repeats)
