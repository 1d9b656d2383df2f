"""Timing in alternation, and printing the tables."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import yaml

from eigenflow.planning.locations import SNAKEFILE

CORES = str(os.cpu_count())
# Some peers need Numba, and so an older NumPy than ours. `make bench` gives them their own.
PEERS_PYTHON = os.environ.get("PEERS_PYTHON", sys.executable)
# A small go-between, because a child's peak memory starts from that of the process that made it.
_WATCH = """import resource, subprocess, sys
status = subprocess.call(sys.argv[1:], stdout=sys.stderr)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak * (1 if sys.platform == "darwin" else 1024))
sys.exit(status)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest single process

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def command(words: Sequence[object], folder: Path, python: str = sys.executable) -> Cost:
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", _WATCH, python, *map(str, words)],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{words} failed:\n{done.stderr[-3000:]}")
    return Cost(time.perf_counter() - started, int(done.stdout) / 1e6)


def emptied(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def snakemake(folder: Path, *extra: str, snakefile: Path = SNAKEFILE) -> Cost:
    return command(["-m", "snakemake", *extra, "-s", snakefile, "--cores", CORES], folder)


def workflow(folder: Path, dataset: dict[str, Any], *targets: str) -> Cost:
    """A clean build of one data set, named x."""
    (emptied(folder) / "config.yaml").write_text(
        yaml.safe_dump({"datasets": [{"name": "x", **dataset}]})
    )
    os.sync()  # so that no run pays for writing out the one before
    return snakemake(folder, *targets)


def peer(script: str, table: Path, folder: Path, *more: object) -> Cost:
    emptied(folder)
    os.sync()
    python = sys.executable if script in ("with_pandas.py", "floor.py") else PEERS_PYTHON
    return command([Path(__file__).with_name("peers") / script, table, *more], folder, python)


def analyzed(table: Path, folder: Path, **settings: Any) -> Cost:
    """A whole process that analyses the table from Python, and saves the report."""
    emptied(folder)
    os.sync()
    code = f"import eigenflow; eigenflow.analyze({str(table)!r}, **{settings!r}).save('x')"
    return command(["-c", code], folder)


def stages(folder: Path) -> str:
    spent = job_seconds(folder).items()
    return ", ".join(f"{rule} {seconds:.1f}" for rule, seconds in spent if seconds >= 0.05)


def job_seconds(folder: Path) -> dict[str, float]:
    """By rule, the time that jobs spent working, from their logs."""
    seconds: dict[str, float] = {}
    for log in sorted((folder / "logs").glob("*/**/*.log"), key=os.path.getmtime):
        rule = log.relative_to(folder / "logs").parts[1].removesuffix(".log")
        if words := log.read_text().split():
            seconds[rule] = seconds.get(rule, 0) + float(words[-2])
    return seconds


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def alternate(runs: Sequence[Callable[[], Cost]], repeats: int) -> list[Cost]:
    rounds = [[run() for run in runs] for _ in range(repeats)]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
