"""Signals, locks, threads, and what reaches the terminal."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from support import ROOT, configure, eigenflow, python, snakemake, survey
from threadpoolctl import ThreadpoolController

from eigenflow.base.terminal import printable
from eigenflow.folder.locks import locked
from eigenflow.maths import blocks

pytestmark = pytest.mark.slow
RUN = ("run", "config.yaml")


def in_jobs(folder, code):
    """The environment that makes whoever reads the table run `code` first."""
    (folder / "site").mkdir()
    (folder / "site/sitecustomize.py").write_text(
        "import os, sys, time\n"
        "@sys.addaudithook\n"
        "def watch(event, given):\n"
        "    if event == 'exec' and given[0].co_filename.endswith('reading/files.py'):\n"
        f"        {code}\n"
    )
    survey().to_csv(folder / "t.csv", index=False)
    configure(folder, {"source": "t.csv"})
    return {"PYTHONPATH": str(folder / "site")}


@pytest.mark.parametrize("number, remedy", [(9, "memory"), (11, "memory"), (15, "time ran out")])
def test_a_killed_job_is_named_with_its_signal(tmp_path, number, remedy):
    env = in_jobs(tmp_path, f"os.kill(os.getpid(), {number})")
    output = eigenflow(tmp_path, *RUN, env=env, check=False)
    assert f"stage parse was killed by {signal.Signals(number).name}" in output and remedy in output


@pytest.mark.parametrize("what", ["t.csv", "config.yaml"])
def test_a_panic_in_polars_is_explained(tmp_path, what):
    env = in_jobs(
        tmp_path,
        "import polars as pl; pl.Series.explode = lambda *a, **k: "
        "(_ for _ in ()).throw(pl.exceptions.PanicException('no threads'))",
    )
    output = eigenflow(tmp_path, "run", what, env=env, check=False)
    assert "no threads" in output and "--cores" in output


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_the_workflow_and_its_jobs(tmp_path, number):
    env = os.environ | in_jobs(tmp_path, "print('asleep', flush=True); time.sleep(300)")
    with subprocess.Popen(
        [sys.executable, "-m", "eigenflow", *RUN],
        cwd=tmp_path,
        env=env,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as run:
        next(line for line in run.stdout if line == b"asleep\n")
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(number)
        assert run.wait() == 128 + number
    time.sleep(0.2)
    assert len(family) >= 2
    assert [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize("threads", [1, 2])
def test_polars_and_blas_keep_to_a_jobs_threads(tmp_path, threads):
    env = in_jobs(
        tmp_path,
        "import polars; from eigenflow.maths.blocks import thread_count; "
        "print('pools of', polars.thread_pool_size(), thread_count())",
    )
    words = ["--until", "parse", "--set-threads", f"parse={threads}"]
    assert f"pools of {threads} {threads}\n" in snakemake(tmp_path, *words, env=env)


def test_a_job_that_shows_progress_leaks_no_semaphore(tmp_path):
    code = (
        "import multiprocessing, os, sys\n"
        "from eigenflow.base import progress\n"
        "progress.start(''); list(progress.track(range(3), 3, 'x'))\n"
        "print('multiprocessing.resource_tracker' in sys.modules, flush=True); os._exit(0)"
    )
    assert python("-c", code, cwd=tmp_path) == "False\n"


def test_threads_follow_the_environment_where_blas_cannot_be_seen(monkeypatch):
    monkeypatch.setattr(blocks, "_blas", lambda: ThreadpoolController().select(user_api="none"))
    monkeypatch.setattr(os, "cpu_count", lambda: 16)
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "3,1")
    assert blocks.thread_count() == 3


def test_a_lock_admits_one_at_a_time_and_leaves_no_file(tmp_path):
    inside, most = [], []

    def take_turn(number):
        with locked(tmp_path / "lock", quiet=True):
            inside.append(number)
            time.sleep(0.001)
            most.append(len(inside))
            inside.remove(number)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(take_turn, range(200)))
    assert max(most) == 1 and list(tmp_path.iterdir()) == []


def test_the_working_folders_modules_are_not_run_and_names_stay_text(tmp_path):
    for name in ("random", "yaml", "polars"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('ran')")
    survey().rename(columns=lambda name: f"{name}\x1b[2J\x9b").to_csv(
        tmp_path / "t.csv", index=False
    )
    output = eigenflow(tmp_path, "run", "t.csv", "--out", ".")
    output += eigenflow(tmp_path, "run", "t.csv", "--out", ".", "--target", "z", check=False)
    output += eigenflow(tmp_path, *RUN, check=False)
    assert r"a\x1b[2J" in output and "\x1b" not in output and "\x9b" not in output


@pytest.mark.parametrize(
    "text, shown",
    [
        ("see https://me:p/w@d@host/a.csv?k=1#f now", "see https://host/a.csv now"),
        ("{'url': 'http://token@host:80/a?k=1,2'}", "{'url': 'http://host:80/a'}"),
        ("http://host:80/@me/a.csv and me@home", "http://host:80/@me/a.csv and me@home"),
    ],
)
def test_addresses_are_shown_without_secrets(text, shown):
    assert printable(text) == shown


def test_the_index_names_a_missing_file_without_its_folder(tmp_path):
    configure(tmp_path, {"source": str(tmp_path / "gone.csv"), "optional": True})
    snakemake(tmp_path)
    page = (tmp_path / "results/index.html").read_text()
    assert "gone.csv" in page and str(tmp_path) not in page


def test_snakemakes_own_lint_passes(tmp_path):
    survey().to_csv(tmp_path / "t.csv", index=False)
    configure(tmp_path, {"source": "t.csv"})
    assert "good condition" in python(
        "-m", "snakemake", "--lint", "-s", ROOT / "Snakefile", cwd=tmp_path
    )
