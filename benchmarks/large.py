"""The whole workflow, report included, on large files."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import inputs
from benchmarks.measure import (
    alternate,
    command,
    heading,
    peer,
    row,
    stages,
    workflow,
)

ROWS, COLUMNS = 8_000_000, 60
# Decoding the file and doing nothing with it: no workflow can be quicker.
_READ_ONLY = """import sys, polars as pl
scan = pl.scan_csv if sys.argv[1].endswith(".csv") else pl.scan_parquet
for batch in scan(sys.argv[1]).collect_batches(): pass"""


def _against_peers(folder: Path, repeats: int) -> None:
    heading(
        f"{ROWS:,} x {COLUMNS}, 10 components", "Input", "Run", "Cost", "Ratio", "Seconds by stage"
    )
    for suffix, labelled, peers in (
        (".csv", False, ["with_pandas.py", "floor.py"]),
        (".csv", True, ["with_pandas.py", "floor.py"]),
        (".parquet", False, ["with_pandas.py", "with_dask.py"]),
    ):
        table = inputs.table(folder, ROWS, COLUMNS, suffix, labelled)
        runs = [partial(workflow, folder / "ours", {"source": str(table), "components": 10})]
        runs += [partial(peer, script, table, folder / script) for script in peers]
        ours, *others = alternate(runs, repeats)
        row(
            f"{suffix[1:]}, {table.stat().st_size / 1e9:.1f} "
            f"GB{', id and label' if labelled else ''}",
            "eigenflow",
            ours,
            "",
            stages(folder / "ours"),
        )
        shares = pl.read_csv(folder / "ours/results/x/eigenvalues.csv")["proportion"][:10]
        for script, cost in zip(peers, others, strict=True):
            np.testing.assert_allclose(shares, np.load(folder / script / "shares.npy"), rtol=1e-8)
            row("", script, cost, f"{cost.seconds / ours.seconds:.2f}x", "")
            shutil.rmtree(folder / script)
        row(
            "",
            "decoding the file alone",
            f"{command(['-c', _READ_ONLY, table], folder).seconds:.1f} s",
            "",
            "",
        )


def _memory(folder: Path) -> None:
    heading("Memory", "Input (CSV)", "Cost", "Seconds by stage")
    for name, shape, settings in (
        ("1,000,000 x 50", (1_000_000, 50), {}),
        ("500 x 50,000", (500, 50_000), {}),
        ("50,000 x 500, transposed", (50_000, 500), {"transpose": True}),
    ):
        table = inputs.table(folder, *shape, ".csv")
        row(
            name,
            workflow(folder / "ours", {"source": str(table), **settings}),
            stages(folder / "ours"),
        )


def run(folder: Path, repeats: int) -> None:
    _against_peers(folder, repeats)
    _memory(folder)
    shutil.rmtree(folder / "ours")
