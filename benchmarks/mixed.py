"""Fifteen numbers and fifteen categories, beside prince's FAMD."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import inputs
from benchmarks.measure import alternate, analyzed, heading, peer, row, stages, workflow


def run(folder: Path, repeats: int) -> None:
    heading(
        "Mixed CSV, 30 columns, 10 components", "Rows", "Run", "Cost", "Ratio", "Seconds by stage"
    )
    settings = {"categories": "q*", "components": 10}
    table = inputs.mixed_table(folder, 1_000_000)
    runs = [
        partial(workflow, folder / "ours", {"source": str(table), **settings}),
        partial(analyzed, table, folder / "analyzed", **settings),
        partial(peer, "with_prince.py", table, folder / "peer"),
    ]
    ours, in_python, theirs = alternate(runs, repeats)
    values = pl.read_csv(folder / "ours/results/x/eigenvalues.csv")["eigenvalue"][:3]
    np.testing.assert_allclose(values, np.load(folder / "peer/eigenvalues.npy")[:3], rtol=0.02)
    row(
        "1,000,000",
        "workflow",
        ours,
        f"{theirs.seconds / ours.seconds:.1f}x",
        stages(folder / "ours"),
    )
    row("", "analyze and save", in_python, f"{theirs.seconds / in_python.seconds:.1f}x", "")
    row("", "prince", theirs, "", "")
    longer = {"source": str(inputs.mixed_table(folder, 4_000_000)), **settings}
    row("4,000,000", "workflow", workflow(folder / "ours", longer), "", stages(folder / "ours"))
