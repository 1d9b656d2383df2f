"""A results folder is one run's, and current."""

import os
import shutil

import pytest
from support import (
    ROOT,
    configure,
    eigenflow,
    python,
    result,
    rules_run,
    snakemake,
    summary,
    survey,
)

from eigenflow import analyze

pytestmark = pytest.mark.slow
DATASET = {"source": "t.csv", "target": "group", "project": "t.csv", "scores_csv": True}


def names_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("[!.]*") if path.is_file()}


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


def test_whoever_asks_snakemake_to_look_only_at_times_gets_that(folder):
    configure(folder, DATASET | {"components": 3})
    assert rules_run(snakemake(folder, "--rerun-triggers", "mtime")) == set()
    (folder / "results/x/figures/biplot.png").unlink()
    snakemake(folder, "--rerun-triggers", "mtime")
    assert summary(folder)["components"] == 2


@pytest.mark.parametrize("how", ["in one process", "saved", "records lost"])
def test_results_that_snakemake_has_no_record_of_do_not_pass_for_current(folder, how):
    if how == "records lost":
        shutil.rmtree(folder / ".snakemake")
        configure(folder, DATASET | {"components": 3})
    elif how == "saved":
        configure(folder, DATASET | {"components": 3})
        snakemake(folder, "results/x/scores.parquet")
        analyze(survey(30)).save(folder / "results/x")
    else:
        eigenflow(folder, "run", "t.csv", "--out", ".", "--name", "x", "--components", "4")
        assert summary(folder)["components"] == 4
        configure(folder, DATASET | {"components": 3})
    snakemake(folder, "results/x/scores.parquet")
    assert result(folder, "scores.parquet").shape == (80, 5)
    assert not (folder / "results/x/summary.json").exists()


def test_excluding_a_column_may_settle_the_decimal_mark(folder):
    configure(folder, DATASET | {"where": "a > 20"})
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


def test_a_dropped_project_file_takes_its_scores_along(folder):
    configure(folder, DATASET | {"project": []})
    snakemake(folder)
    assert names_in(folder / "results/x/projected") == set()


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
    python("-m", "snakemake", "--cores", 2, cwd=tmp_path)
    swap_unseen(tmp_path / prefix / "t.csv")
    python("-m", "snakemake", "--cores", 2, cwd=tmp_path)
    assert result(tmp_path / prefix, "scores.csv").id[0] == "t000"
    (tmp_path / prefix / "results/x/covariance.csv").write_text("mine")
    assert "covariance.csv is not" in python("-m", "snakemake", "-c2", cwd=tmp_path, check=False)
