"""Tables that are large both ways, sparse or very wide, from the file to the report."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import inputs
from benchmarks.measure import alternate, analyzed, heading, peer, row, seconds, stages, workflow
from eigenflow import analyze


def _sparse(folder: Path, repeats: int, top: int | None) -> None:
    table, ours = inputs.cells_file(folder, 100_000, 25_000, 1000), folder / "ours"
    settings = {"normalize": "total", "transform": "log1p", "scale": False, "components": 50}
    settings |= {"top_columns": top} if top else {}
    runs = [
        partial(workflow, ours, {"source": str(table), **settings}),
        partial(analyzed, table, folder / "analyzed", **settings),
        partial(peer, "with_scanpy.py", table, folder / "peer", *[top] * bool(top)),
    ]
    whole, in_python, theirs = alternate(runs, repeats)
    shares = pl.read_csv(ours / "results/x/eigenvalues.csv")["proportion"][:50]
    np.testing.assert_allclose(shares, np.load(folder / "peer/shares.npy"), rtol=1e-3)
    name = "Sparse 100,000 x 25,000, 50 components" + (f", top {top:,} genes" if top else "")
    row(name, "workflow", whole, f"{theirs.seconds / whole.seconds:.2f}x", stages(ours))
    row("", "analyze and save", in_python, f"{theirs.seconds / in_python.seconds:.2f}x", "")
    row("", "scanpy", theirs, "", "")


def run(folder: Path, repeats: int) -> None:
    heading("Other shapes", "Table", "Run", "Cost", "Ratio", "Seconds by stage")
    ours = folder / "ours"
    for shape in ((5000, 5000), (12_000, 12_000), (1000, 200_000)):
        if not (table := folder / f"{shape[0]}x{shape[1]}.npy").exists():
            np.save(table, inputs.matrix(*shape))
        (cost,) = alternate([partial(workflow, ours, {"source": str(table)})], repeats)
        row(f"{shape[0]:,} x {shape[1]:,}, .npy", "workflow", cost, "", stages(ours))
    for top in (None, 2000):
        _sparse(folder, repeats, top)
    rng = np.random.default_rng(1)
    base = rng.normal(size=(4000, 1000))
    analysis = analyze(np.hstack([base, base @ rng.normal(size=(1000, 1000))]))
    _ = analysis._analysis.spectrum
    spent = seconds(lambda: analysis._analysis.dimension)
    row("1,000 columns and 1,000 mixtures", "`dimension` alone", f"{spent:.1f} s", "", "")
