"""A results folder is one run's, and current."""

import os
import shutil
import sys

import pytest
from support import ROOT, configure, python, result, rules_run, snakemake, summary, survey

pytestmark = pytest.mark.slow
DATASET = {"source": "t.csv", "target": "group", "project": "t.csv", "scores_csv": True}


def names_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    survey().to_csv(folder / "t.csv", index=False)
    configure(folder, DATASET)
    snakemake(folder)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


def swap_unseen(path):
    """Other content under the same size and time, as `cp -p` can leave."""
    status = path.stat()
    path.write_text(path.read_text().replace("s000", "t000"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_an_input_of_the_same_size_and_time_is_noticed(folder):
    swap_unseen(folder / "t.csv")
    snakemake(folder)
    assert (
        result(folder, "scores.csv").id[0] == result(folder, "projected/t.parquet").id[0] == "t000"
    )


def test_a_setting_counts_under_a_profile_that_looks_only_at_times(folder):
    (folder / "profiles/default").mkdir(parents=True)
    (folder / "profiles/default/config.yaml").write_text("rerun-triggers: mtime\n")
    configure(folder, DATASET | {"components": 3})
    assert "eigendecompose" not in rules_run(snakemake(folder))
    assert summary(folder)["components"] == 3 and rules_run(snakemake(folder)) == set()


def test_excluding_a_column_rereads_only_a_file_whose_decimal_mark_it_may_change(folder):
    configure(folder, DATASET | {"exclude": "a"})
    assert "parse" not in rules_run(snakemake(folder, "--dry-run"))
    (folder / "t.csv").write_text('a,b,picked\n1.5,2,"1,2"\n4,3,"2,4"\n2,7,"1,3"')
    configure(folder, {"source": "t.csv"})
    assert "decimal mark" in snakemake(folder, check=False)
    configure(folder, {"source": "t.csv", "exclude": "picked"})
    snakemake(folder)
    assert result(folder, "columns.csv")["mean"].dropna().tolist() == [2.5, 4]


def test_a_dry_run_with_other_settings_changes_nothing(folder, built):
    configure(folder, {"source": "t.csv"})
    assert "clean" in rules_run(snakemake(folder, "--dry-run"))
    configure(folder, DATASET)
    assert rules_run(snakemake(folder)) == set()
    assert names_in(folder / "results") == names_in(built / "results")


def test_an_early_failure_keeps_the_old_results_and_a_late_one_only_the_new(folder, built):
    snakemake(folder, "results/x/diagnostics.csv")
    before = names_in(folder / "results")
    configure(folder, DATASET | {"where": "agee > 1"})
    snakemake(folder, check=False)
    assert names_in(folder / "results") == before

    survey(50, seed=1).to_csv(folder / "t.csv", index=False)
    configure(folder, DATASET | {"figures": {"color_by": "nothing"}})
    snakemake(folder, check=False)
    left = [folder / "results" / name for name in names_in(folder / "results")]
    assert len(result(folder, "scores.parquet")) == 50
    assert min(p.stat().st_mtime_ns for p in left) > (folder / "t.csv").stat().st_mtime_ns

    configure(folder, DATASET)
    snakemake(folder)
    assert len(result(folder, "diagnostics.csv")) == 50


def test_what_is_dropped_takes_its_files_along_but_a_data_set_keeps_its_folder(folder):
    snakemake(folder, "results/x/selected.csv", "results/x/projected/t.csv")
    configure(folder, {"source": "t.csv", "exclude": "group"})
    snakemake(folder)
    left = names_in(folder / "results/x")
    words = ("select", "evaluation", "relevance", "scores_by", "projected", "associations.png")
    assert [name for name in left if any(word in name for word in words)] == []
    configure(folder, {"name": "y", "source": "t.csv"})
    snakemake(folder)
    assert names_in(folder / "results/x") == left


def test_snakemake_knows_every_figure(folder):
    assert "figures/biplot.svg" in names_in(folder / "results/x")
    snakemake(folder, "--delete-all-output")
    assert names_in(folder / "results") == set()


def test_every_figure_reaches_a_storage_plugin(built, tmp_path):
    if not shutil.which("rsync"):
        pytest.skip("the storage plugin needs rsync")
    (tmp_path / "store").mkdir()
    for place in (tmp_path, tmp_path / "store"):
        shutil.copy(built / "t.csv", place)
    configure(tmp_path, DATASET)
    snakemake(tmp_path, "--default-storage-provider", "fs", "--default-storage-prefix", "store")
    assert names_in(tmp_path / "store/results") == names_in(built / "results")


@pytest.mark.parametrize("prefix", ["", "inner/"])
def test_a_module_is_current_and_leaves_its_host_alone(tmp_path, prefix):
    (tmp_path / prefix).mkdir(exist_ok=True)
    survey().to_csv(tmp_path / prefix / "t.csv", index=False)
    (tmp_path / "Snakefile").write_text(
        f"""
import os, sys
sys.executable = {str(tmp_path / "my python")!r}
before = sys.executable, dict(os.environ), list(sys.path)
rule everything:
    input: "{prefix}results/x/scores.csv"
module eigenflow:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {{"datasets": [{{"name": "x", "source": "t.csv"}}]}}
    {f"prefix: {prefix!r}" if prefix else ""}
use rule * from eigenflow exclude all as eigenflow_*
assert before[:2] == (sys.executable, dict(os.environ))
assert {str(ROOT / "src")!r} not in sys.path[:2]
"""
    )
    (tmp_path / "my python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    (tmp_path / "my python").chmod(0o755)
    python("-m", "snakemake", "--cores", 2, cwd=tmp_path)
    swap_unseen(tmp_path / prefix / "t.csv")
    python("-m", "snakemake", "--cores", 2, cwd=tmp_path)
    assert result(tmp_path / prefix, "scores.csv").id[0] == "t000"
    (tmp_path / prefix / "results/x/selected.csv").write_text("mine")
    assert "selected.csv is not" in python("-m", "snakemake", "-c2", cwd=tmp_path, check=False)
