"""`eigenflow run`, and that nothing is lost."""

import os
import re
import resource
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from support import ROOT, eigenflow, result, result_bytes, summary, survey

from eigenflow import __version__
from eigenflow.base import limits
from eigenflow.cli.config_file import update_config

pytestmark = pytest.mark.slow
RUN = ("run", "t.csv", "--out", "out")
THROUGH_SNAKEMAKE = ["--", "--quiet"]


@pytest.fixture
def folder(tmp_path):
    survey(3000).to_csv(tmp_path / "t.csv", index=False)
    return tmp_path


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    survey(3000).to_csv(folder / "t.csv", index=False)
    eigenflow(folder, *RUN)
    return result_bytes(folder / "out")


def start(folder, *extra):
    return subprocess.Popen(
        [sys.executable, "-m", "eigenflow", *RUN, *extra],
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def test_help_and_version(tmp_path):
    assert eigenflow(tmp_path, "--version") == f"eigenflow {__version__}\n"
    assert "eigenflow run survey.csv" in eigenflow(tmp_path, "--help")


def test_run_then_change_an_option(tmp_path):
    name = "données [1] $(touch ran) 'q'.csv"
    survey().to_csv(tmp_path / name, index=False)
    before, out = (tmp_path / name).read_bytes(), tmp_path / "mon dossier é"
    output = eigenflow(tmp_path, "run", name, "--out", out, "--no-scale")
    assert "The table has 80 rows" in output and "report.html" in output and "jobid" not in output
    stem = next((out / "results").glob("donn*")).name
    assert len(result(out, "scores.csv", stem)) == 80 and summary(out, stem)["scale"] is False
    eigenflow(tmp_path, "run", name, "--out", out, "--components", "3")
    assert summary(out, stem)["components"] == 3
    assert (tmp_path / name).read_bytes() == before and not list(tmp_path.rglob("ran"))


def test_snakemake_continues_and_reproduces_a_run_in_one_process(folder, undisturbed):
    eigenflow(folder, *RUN)
    out, config = folder / "out", ("run", "out/config.yaml")
    assert not (out / "work").exists()
    eigenflow(folder, *config, "--", "results/t/covariance.csv")
    assert result_bytes(out).keys() == {*undisturbed, "results/t/covariance.csv"}
    eigenflow(folder, *config)
    assert result_bytes(out).items() > undisturbed.items()
    assert "Reading" not in eigenflow(folder, *config)
    eigenflow(folder, *RUN, "--components", 3)
    assert (out / "results/t/covariance.csv").exists()


def test_edits_to_the_config_are_kept(tmp_path):
    (tmp_path / ".snakemake").mkdir()
    config, options = tmp_path / "config.yaml", {"source": "t.csv", "components": 2, "target": "no"}
    update_config(config, "t", options)
    edited = (
        config.read_text().replace("components: 2", "components: 4")
        + "    recode: {Yes: 1}  # mine\n"
    )
    config.write_text(edited)
    assert update_config(config, "t", options) == [
        "Keeping your edit of `components` in the config."
    ]
    assert config.read_text() == edited
    update_config(config, "t", options | {"components": 3, "read.decimal": ","})
    update_config(config, "u", {"source": "u.csv"})
    assert "# mine" in config.read_text() and "# was 4" in config.read_text()
    assert yaml.safe_load(config.read_text())["datasets"] == [
        {"name": "t", **options, "components": 3, "recode": {True: 1}, "read": {"decimal": ","}},
        {"name": "u", "source": "u.csv"},
    ]


def test_a_foreign_config_is_left_alone(folder):
    (folder / "config.yaml").write_text("port: 80\n")
    assert "is left as it is" in eigenflow(folder, "run", "t.csv", "--out", ".", check=False)
    assert (folder / "config.yaml").read_text() == "port: 80\n"


def test_an_error_is_one_message(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,5\n1,5\n")
    output = eigenflow(tmp_path, *RUN, check=False)
    assert output.count("Error") == 1 and "t.csv is constant (a, b)" in output


@pytest.mark.parametrize(
    "moment, group, extra",
    [
        ("Drawing", True, []),
        ("Reading", True, THROUGH_SNAKEMAKE),
        ("Drawing", True, THROUGH_SNAKEMAKE),
        ("Cleaning", False, THROUGH_SNAKEMAKE),
    ],
)
def test_a_killed_run_is_finished_by_repeating_it(folder, undisturbed, moment, group, extra):
    with start(folder, *extra) as run:
        next(line for line in run.stdout if moment in line)
        (os.killpg if group else os.kill)(run.pid, signal.SIGKILL)
        if group:
            left = {
                name: data
                for name, data in result_bytes(folder / "out").items()
                if ".partial." not in name
            }
            assert left.items() <= undisturbed.items()
        eigenflow(folder, *RUN, *extra)
    assert result_bytes(folder / "out") == undisturbed


@pytest.mark.parametrize("room", [60_000, 2_000_000])
@pytest.mark.parametrize("extra", [[], THROUGH_SNAKEMAKE])
def test_a_full_disk_is_survived(folder, undisturbed, room, extra):
    output = eigenflow(
        folder,
        *RUN,
        *extra,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert "Check the free space" in output
    assert result_bytes(folder / "out").items() <= undisturbed.items()
    eigenflow(folder, *RUN)
    assert result_bytes(folder / "out") == undisturbed


def test_two_runs_in_one_folder_take_turns(folder, undisturbed):
    runs = [start(folder), start(folder)]
    outputs = [run.communicate()[0] for run in runs]
    assert [run.returncode for run in runs] == [0, 0]
    assert all("Report:" in output for output in outputs)
    assert result_bytes(folder / "out") == undisturbed


@pytest.mark.parametrize("kind", ["square", "pivot"])
def test_past_a_limit_is_refused_under_a_memory_cap(tmp_path, kind):
    side = limits.SMALLER_SIDE + 5000
    if kind == "square":  # a sparse file: it takes no room on the disk
        np.lib.format.open_memmap(tmp_path / "t.npy", "w+", np.uint8, (side, side))
        np.load(tmp_path / "t.npy", "r+")[0] = 1
        dataset = {"source": "t.npy", "spectrum": "all"}
    else:
        pd.DataFrame({"i": range(side), "k": range(side), "v": 1}).to_csv(
            tmp_path / "t.csv", index=False
        )
        dataset = {"source": "t.csv", "pivot": {"index": "i", "columns": "k", "values": "v"}}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"datasets": [{"name": "x", **dataset}]}))
    cap = (1_500_000_000,) * 2
    output = eigenflow(
        tmp_path,
        "run",
        "c.yaml",
        "--cores",
        1,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, cap),
    )
    assert re.search("limit|Past 20,000", output) and "25,000 rows and 25,000 columns" in output


def test_the_own_data_page_works_as_written(tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    blocks = re.findall(
        r"```console\n(.*?)```", (ROOT / "docs/your-own-data.md").read_text("utf-8"), re.DOTALL
    )
    commands = [
        line[2:] for block in blocks for line in block.splitlines() if line.startswith("$ ")
    ]
    path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-ec", "\n".join(commands)],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        check=True,
    )
    assert len(pd.read_csv(tmp_path / "new_scores.csv")) == 10
