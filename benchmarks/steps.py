"""Each optional step beside a plain run, at a usual size and at ten times its rows and columns."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks import inputs
from benchmarks.measure import CORES, analyzed, command, emptied, heading, row, workflow

SHAPES = [(20_000, 50), (200_000, 50), (20_000, 500)]


def _tables(rows: int, columns: int) -> Iterator[tuple[str, pl.DataFrame, dict[str, Any]]]:
    """For each step, a table that gives it work, and the settings that it needs."""
    rng, names = np.random.default_rng(2), [f"x{j}" for j in range(columns)]
    numbers, groups = inputs.matrix(rows, columns), rng.integers(5, size=rows)

    def frame(values: Any) -> pl.DataFrame:
        return pl.DataFrame(values.round(4), names, orient="row", nan_to_null=True)

    plain, x = frame(numbers), pl.col
    yield "plain", plain, {}
    minutes = np.datetime64("2020-01-01", "ms") + np.arange(rows) * 60_000
    yield "time", frame(numbers.cumsum(axis=0)).with_columns(time=pl.Series(minutes)), {}
    made = {"ratio": x("x0") / (x("x1") + 50), "square": x("x2") ** 2, "high": (x("x3") > 0) * 1}
    yield "formulas", plain.with_columns(**made), {}
    angles = rng.random((rows, 2)) @ rng.normal(0, 4, (2, columns))
    yield "intrinsic dimension", frame(np.sin(angles)), {}
    apart = frame(numbers + rng.normal(0, 2, (5, columns))[groups])
    yield "differences", apart.with_columns(site="s" + pl.Series(groups).cast(str)), {}
    yield "clusters", apart, {"clusters": "auto"}
    yield "drift, of as many new rows", plain, {"project": "itself"}
    yield (
        "filling 5% of the cells",
        frame(np.where(rng.random(numbers.shape) < 0.05, np.nan, numbers)),
        {},
    )


def _costs(folder: Path, frame: pl.DataFrame, settings: dict[str, Any]) -> str:
    """Seconds from Python, by the command and through the workflow; and the most memory."""
    frame.write_csv(table := folder / "step.csv")
    settings = {key: str(table) if own == "itself" else own for key, own in settings.items()}
    options = [word for key, own in settings.items() for word in (f"--{key}", own)]
    run = ["-m", "eigenflow", "run", table, "--cores", CORES, *options]
    costs = [
        analyzed(table, folder / "ours", **settings),
        command(run, emptied(folder / "ours")),
        workflow(folder / "ours", {"source": str(table), **settings}),
    ]
    seconds = ", ".join(f"{cost.seconds:.1f}" for cost in costs)
    return f"{seconds} s; {max(cost.megabytes for cost in costs) / 1000:.1f} GB"


def run(folder: Path, repeats: int) -> None:
    heading("Steps: Python, command, workflow", "Step", *(f"{n:,} x {p}" for n, p in SHAPES))
    for same_step in zip(*(_tables(*shape) for shape in SHAPES), strict=True):
        row(same_step[0][0], *(_costs(folder, frame, own) for _, frame, own in same_step))
    rng = np.random.default_rng(2)
    codes = (rng.integers(200, size=(100_000, 1)) + rng.geometric(0.1, (100_000, 40))) % 200
    frame = pl.DataFrame(codes).select(pl.all().cast(str) + "th")
    row("100,000 x 40 categories of 200 values", _costs(folder, frame, {}), "", "")
