"""Small runs, each beside an empty workflow with as many jobs."""

import shutil
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import (
    Cost,
    alternate,
    command,
    emptied,
    heading,
    job_seconds,
    row,
    snakemake,
)
from eigenflow.planning.locations import ROOT

_EMPTY = """rule all:
    input: expand("out/{{chain}}-{length}", chain=range({chains}))
rule step:
    input: lambda w: [f"out/{{w.chain}}-{{int(w.step) - 1}}"] if w.step != "1" else []
    output: "out/{{chain}}-{{step}}"
    script: "step.py"
"""


def _empty(folder: Path, like: Path, fresh: bool) -> Cost:
    """A chain of jobs that do nothing for each data set that `like` built."""
    if fresh:
        jobs = [log for log in (like / "logs").rglob("*.log") if log.name != "snakemake.log"]
        chains = len(list((like / "results").glob("*/summary.json")))
        (emptied(folder) / "Snakefile").write_text(
            _EMPTY.format(chains=chains, length=round(len(jobs) / chains))
        )
        (folder / "step.py").write_text("open(snakemake.output[0], 'w').close()\n")
    return snakemake(folder, snakefile=folder / "Snakefile")


def _examples(folder: Path) -> Cost:
    shutil.copytree(ROOT / "data", emptied(folder) / "data")
    shutil.copy(ROOT / "config.yaml", folder)
    return snakemake(folder)


def run(folder: Path, repeats: int) -> None:
    heading(
        "Small runs", "Run", "eigenflow", "Empty workflow", "Ratio", "Seconds of work inside jobs"
    )
    ours = folder / "small"
    empty = folder / "empty"
    table = inputs.table(folder, 500, 20, ".csv", labelled=True)
    for name, own, fresh in [
        ("The examples", lambda: _examples(ours), True),
        ("The examples, nothing to do", lambda: snakemake(ours), False),
        (
            "eigenflow run, 500 x 20",
            lambda: command(["-m", "eigenflow", "run", table, "--out", "."], emptied(ours)),
            True,
        ),
    ]:
        cost, bare = alternate([own, partial(_empty, empty, ours, fresh)], repeats)
        inside = sorted(job_seconds(ours).items(), key=lambda item: -item[1])
        largest = ", ".join(f"{rule} {seconds:.1f}" for rule, seconds in inside[:4])
        work = f"{sum(seconds for _, seconds in inside):.1f}: {largest}" if fresh else ""
        row(
            name,
            f"{cost.seconds:.1f} s",
            f"{bare.seconds:.1f} s",
            f"{cost.seconds / bare.seconds:.2f}x",
            work,
        )
