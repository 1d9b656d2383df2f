"""How the conclusions hold on real tables, from scikit-learn and from R's packages.

Needs Debian's r-cran-mlbench, -psychtools, -vegan, -pls, -rrcov and -robustbase. Every table's
findings are written to findings.txt, to be read.
"""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from benchmarks import simulated
from benchmarks.measure import emptied, heading, row
from eigenflow import EigenflowError, analyze

FEWEST_ROWS = 40
PLANTED = {
    "robustbase.hbk": (["X1", "X2", "X3"], range(1, 15)),
    "rrcov.octane": ([f"V{j}" for j in range(1, 227)], [25, 26, 36, 37, 38, 39]),
}


def _tables(folder: Path) -> dict[str, pd.DataFrame]:
    subprocess.run(["Rscript", Path(__file__).with_name("real_tables.R"), folder], check=True)
    for name in ("breast_cancer", "diabetes", "digits", "iris", "wine"):
        table = getattr(datasets, f"load_{name}")(as_frame=True).data
        table.to_csv(folder / f"sklearn.{name}.csv", index=False)
    return {path.stem: pd.read_csv(path) for path in sorted(folder.glob("*.csv"))}


def _complete(table: pd.DataFrame) -> pd.DataFrame:
    numbers = table.select_dtypes("number")
    return numbers.loc[:, numbers.isna().mean() < 0.1].dropna().reset_index(drop=True)


def _held_out(table: pd.DataFrame, seed: int) -> tuple[float, bool]:
    """Of a random half, the share that is flagged, and whether it is said to have changed."""
    order = np.random.default_rng(seed).permutation(len(table))
    fitted, held = table.to_numpy()[order[::2]], table.to_numpy()[order[1::2]]
    analysis = analyze(fitted, accept="gap_codes")
    return analysis.project(held)["outlier"].mean(), analysis.drift(held)["changed"].any()


def _flags(tables: dict[str, pd.DataFrame], repeats: int) -> None:
    measures = "Count", "Median", "Past 4%", "Worst", "Said to have changed"
    heading("Held-out rows flagged at a 1% level", "Tables", *measures)
    complete = {name: _complete(table) for name, table in tables.items()}
    found = {
        name: np.array([_held_out(table, seed) for seed in range(repeats)])
        for name, table in complete.items()
        if len(table) >= FEWEST_ROWS and 4 <= table.shape[1] != len(table) and name not in PLANTED
    }
    for least in (FEWEST_ROWS, 100):
        own = {name: both[:, 0] for name, both in found.items() if len(complete[name]) >= least}
        every, worst = np.array(list(own.values())), max(own, key=lambda name: np.mean(own[name]))
        figures = f"{np.median(every.mean(axis=1)):.1%}", f"{np.mean(every > 0.04):.0%}"
        changed = f"{np.mean([found[name][:, 1] for name in own]):.1%}"
        row(
            f"{least} rows or more",
            len(own),
            *figures,
            f"{worst}, {own[worst].mean():.1%}",
            changed,
        )
    heading("Gross outliers", "Table", "Found", "Others flagged")
    for name, (columns, planted) in PLANTED.items():
        flagged = set(np.flatnonzero(analyze(tables[name][columns]).diagnostics["outlier"]) + 1)
        row(name, f"{len(flagged & set(planted))} of {len(planted)}", len(flagged - set(planted)))


def _filling(items: pd.DataFrame) -> None:
    heading("Five components of bfi's 25 items", "Cells hidden", "Share of variance")
    for hidden in (0, 0.1, 1 / 3, 0.5):
        gaps = np.random.default_rng(0).random(items.shape) < hidden
        analysis = analyze(items.mask(gaps), missing="iterative", components=5)
        row(f"{hidden:.0%}", f"{analysis._analysis.explained:.1%}")


def _coverage(population: np.ndarray, rows: int, **settings: object) -> list[str]:
    """How often samples' intervals hold the value of the rows that they were drawn from."""
    truth = analyze(population, accept="gap_codes", **settings)
    shown, covered = truth._analysis.model.shown, []
    for seed in range(200):
        sample = population[np.random.default_rng(seed).integers(len(population), size=rows)]
        analysis = analyze(sample, accept="gap_codes", **settings)
        low, high = analysis._analysis.certainty.shares[:2].T
        shares = (low <= truth._analysis.spectrum.shares[:2]) & (
            truth._analysis.spectrum.shares[:2] <= high
        )
        if analysis._analysis.model.varying_columns != truth._analysis.model.varying_columns:
            continue
        # The sample's first component may be any of the true ones, with either sign.
        likeness = analysis._analysis.model.shown.loadings[:, 0] @ shown.loadings
        true = shown.loadings[:, np.abs(likeness).argmax()] * np.sign(max(likeness, key=abs))
        first = [own for own in analysis._analysis.certainty.loadings if own.component == 0]
        covered.append(
            [*shares, np.mean([own.low <= true[own.column] <= own.high for own in first])]
        )
    return [f"{share:.0%}" for share in np.mean(covered, axis=0)]


def _intervals(tables: dict[str, pd.DataFrame]) -> None:
    heading(
        "Coverage of 95% intervals",
        "Drawn from",
        "Rows",
        "PC1's share",
        "PC2's",
        "Leading loadings",
    )
    items = tables["psychTools.bfi"].iloc[:, :25].dropna().to_numpy()
    cancer = tables["sklearn.breast_cancer"].to_numpy()
    for name, population, rows, settings in [
        ("bfi", items, 300, {}),
        ("bfi, varimax", items, 300, {"rotation": "varimax"}),
        ("bfi, promax", items, 300, {"rotation": "promax"}),
        ("bfi as categories", items, 1000, {"categories": "all"}),
        ("breast_cancer", cancer, 50, {}),
        ("breast_cancer", cancer, 500, {}),
        ("breast_cancer, unscaled", cancer, 500, {"scale": False}),
        ("gasoline, 401 wavelengths", tables["pls.gasoline"].iloc[:, 1:].to_numpy(), 60, {}),
    ]:
        row(name, rows, *_coverage(population, rows, components=5, **settings))


def run(folder: Path, repeats: int) -> None:
    simulated.run()
    if not shutil.which("Rscript"):
        print("\nThe calibration needs R and its packages: see benchmarks/calibration.py.")
        return
    tables = _tables(folder := emptied(folder / "real"))
    _flags(tables, repeats)
    _filling(tables["psychTools.bfi"].iloc[:, :25].dropna())
    _intervals(tables)
    with (folder / "findings.txt").open("w", encoding="utf-8") as file:
        for name in tables:
            try:
                print(analyze(folder / f"{name}.csv"), file=file)
            except EigenflowError as error:
                print(f"Refused: {error}", file=file)
