"""Signals, locks, threads, and what reaches the terminal."""

import errno
import fcntl
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support import ROOT, configure, eigenflow, python, result_bytes, snakemake, survey
from threadpoolctl import ThreadpoolController

from eigenflow.base.terminal import printable
from eigenflow.folder import session
from eigenflow.maths import blocks
from eigenflow.planning.code import imported_names

pytestmark = pytest.mark.slow
NO_STANDBY = {"EIGENFLOW_STANDBY": ""}


def in_jobs(folder, code):
    """The environment that makes the parse job run `code` as its script starts."""
    (folder / "site").mkdir()
    (folder / "site/sitecustomize.py").write_text(
        "import os, sys, time\n"
        "@sys.addaudithook\n"
        "def watch(event, given):\n"
        "    if event == 'exec' and given[0].co_filename.endswith('scripts/parse.py'):\n"
        f"        {code}\n"
    )
    survey().to_csv(folder / "t.csv", index=False)
    return {"PYTHONPATH": str(folder / "site")}


@pytest.mark.parametrize("way", [{}, NO_STANDBY])
@pytest.mark.parametrize("number, remedy", [(9, "memory"), (11, "memory"), (15, "time ran out")])
def test_a_killed_job_is_named_with_its_signal(tmp_path, number, remedy, way):
    env = in_jobs(tmp_path, f"os.kill(os.getpid(), {number})") | way
    output = eigenflow(tmp_path, "run", "t.csv", env=env, check=False)
    assert f"stage parse was killed by {signal.Signals(number).name}" in output and remedy in output


def test_a_panic_in_polars_is_explained(tmp_path):
    env = in_jobs(
        tmp_path,
        "import polars as pl; pl.Series.explode = lambda *a, **k: "
        "(_ for _ in ()).throw(pl.exceptions.PanicException('no threads'))",
    )
    output = eigenflow(tmp_path, "run", "t.csv", env=env, check=False)
    assert "stage parse" in output and "no threads" in output and "--cores" in output


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_the_workflow_and_its_jobs(tmp_path, number):
    env = os.environ | in_jobs(tmp_path, "print('asleep', flush=True); time.sleep(300)")
    with subprocess.Popen(
        [sys.executable, "-m", "eigenflow", "run", "t.csv"],
        cwd=tmp_path,
        env=env,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as run:
        assert run.stdout.readline() == b"asleep\n"
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(number)
        assert run.wait() == 128 + number
    time.sleep(0.2)
    assert len(family) > 2
    assert [p for p in family if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize("way", [{}, NO_STANDBY])
@pytest.mark.parametrize("threads", [1, 2])
def test_polars_and_blas_keep_to_a_jobs_threads(tmp_path, threads, way):
    env = in_jobs(
        tmp_path,
        "import polars; from eigenflow.maths.blocks import thread_count; "
        "print('pools of', polars.thread_pool_size(), thread_count())",
    )
    configure(tmp_path, {"source": "t.csv"})
    words = ["--until", "parse", "--set-threads", f"parse={threads}"]
    assert f"pools of {threads} {threads}\n" in snakemake(tmp_path, *words, env=env | way)


def test_the_standby_changes_no_result_and_leaves_nothing_behind(tmp_path):
    results = []
    for name, way in (("with", {}), ("without", NO_STANDBY)):
        (folder := tmp_path / name).mkdir()
        env = in_jobs(folder, "print('loaded:', 'numpy' in sys.modules)") | way
        output = eigenflow(folder, "run", "t.csv", "--out", ".", env=env | {"TMPDIR": str(folder)})
        assert f"loaded: {name == 'with' and sys.platform == 'linux'}" in output
        assert not list(folder.glob("eigenflow-*"))
        results.append(result_bytes(folder))
    assert results[0] == results[1]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a standby")
def test_a_run_goes_on_when_the_standby_dies(tmp_path):
    code = "import psutil; psutil.Process().parent().parent().kill()"
    assert "Report:" in eigenflow(tmp_path, "run", "t.csv", env=in_jobs(tmp_path, code))


def test_nothing_that_the_standby_loads_starts_a_thread(tmp_path):
    code = (
        "import importlib, psutil, standby\n"
        "for name in standby.MODULES: importlib.import_module(name)\n"
        "print(psutil.Process().num_threads())"
    )
    env = {"PYTHONPATH": str(ROOT / "workflow/launching"), "OMP_NUM_THREADS": "1"}
    assert python("-B", "-c", code, cwd=tmp_path, env=env) == "1\n"


def test_threads_follow_the_environment_where_blas_cannot_be_seen(monkeypatch):
    monkeypatch.setattr(blocks, "_blas", lambda: ThreadpoolController().select(user_api="none"))
    monkeypatch.setattr(os, "cpu_count", lambda: 16)
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "3,1")
    assert blocks.thread_count() == 3


def test_locks_meet_the_rules_of_nfs(tmp_path, monkeypatch):
    kinds, flock = set(), fcntl.flock

    def like_nfs(file, operation):
        mode = fcntl.fcntl(file, fcntl.F_GETFL) & os.O_ACCMODE
        barred = {fcntl.LOCK_SH: os.O_WRONLY, fcntl.LOCK_EX: os.O_RDONLY}
        kinds.add(operation & ~fcntl.LOCK_NB)
        if mode == barred.get(operation & ~fcntl.LOCK_NB):
            raise OSError(errno.EBADF, "Bad file descriptor")
        flock(file, operation)

    monkeypatch.setattr(fcntl, "flock", like_nfs)
    monkeypatch.chdir(tmp_path)
    with session.lock_workflow(), session.locked(session.JOBS_LOCK, shared=True):
        assert {fcntl.LOCK_SH, fcntl.LOCK_EX} <= kinds


def test_the_working_folders_modules_are_not_run_and_names_stay_text(tmp_path):
    for name in ("random", "yaml", "polars"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('ran')")
    survey().rename(columns=lambda name: f"{name}\x1b[2J\x9b").to_csv(
        tmp_path / "t.csv", index=False
    )
    output = eigenflow(tmp_path, "run", "t.csv", "--out", ".")
    output += eigenflow(tmp_path, "run", "t.csv", "--out", ".", "--target", "z", check=False)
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


def test_every_form_of_import_is_followed():
    source = b"import a.b as c\nfrom . import d\ndef f():\n    from ..e import g, h\n'import i'"
    found = [".".join(name) for name in imported_names(source, ["top", "sub"])]
    assert found == ["a.b", "top.sub.d", "top.e.g", "top.e.h"]
