"""Nothing is replaced or deleted but what eigenflow wrote."""

import re
import shutil

import pytest
import yaml
from support import configure, eigenflow, result, snakemake, summary, survey

from eigenflow.base.errors import EigenflowError
from eigenflow.cli.config_file import choose_name, update_config

pytestmark = pytest.mark.slow
MINE = "id,PC1,PC2\nmine,1,2\n"
DATASET = {"source": "t.csv", "target": "group", "project": "t.csv", "scores_csv": True}


def files_in(folder):
    paths = (p for p in folder.rglob("*") if p.is_file() and ".snakemake" not in p.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def put(path, text=MINE):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    survey().to_csv(folder / "t.csv", index=False)
    configure(folder, DATASET)
    eigenflow(folder, "run", "config.yaml")
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


@pytest.mark.parametrize(
    "path",
    [
        "results/index.html",
        "results/t/scores.csv",
        "results/t/selected.csv",
        "results/t/figures/biplot.png",
        "work/t/clean/notes.txt",
        "logs/t/clean.log",
        "logs/snakemake.log",
    ],
)
def test_a_users_file_stops_the_run_before_any_work(tmp_path, path):
    survey().to_csv(tmp_path / "t.csv", index=False)
    put(tmp_path / path)
    output = eigenflow(tmp_path, "run", "t.csv", "--out", ".", check=False)
    assert f"{path} is not eigenflow's" in output and "Reading" not in output
    assert (tmp_path / path).read_text() == MINE


@pytest.mark.parametrize("option", [[], ["--delete-all-output"]])
def test_an_input_inside_an_output_folder_is_safe(folder, option):
    shutil.copy(folder / "t.csv", folder / "work/x/clean/t.csv")
    configure(folder, {"source": "work/x/clean/t.csv"})
    before = files_in(folder)
    assert "work/x/clean/t.csv is not" in snakemake(folder, *option, check=False)
    assert files_in(folder) == before


@pytest.mark.parametrize("has_ledger", [True, False])
@pytest.mark.parametrize("path", ["results/x/selected.csv", "results/x/eigenvalues.csv"])
def test_a_users_file_among_our_results_is_safe(folder, path, has_ledger):
    if not has_ledger:
        shutil.rmtree(folder / ".snakemake")
    put(folder / path)
    assert path in snakemake(folder, "-F", check=False)
    assert (folder / path).read_text() == MINE


def test_a_folder_without_a_ledger_or_work_is_ours_and_other_files_stay(folder):
    for name in (".snakemake", "work"):
        shutil.rmtree(folder / name)
    for log in (folder / "logs").rglob("*.log"):  # as the first release wrote them
        log.write_text(log.read_text().removeprefix("eigenflow: "))
    others = ["results/x/notes.csv", "results/x/figures/mine.png", "work/x/raw.csv", "logs/my.log"]
    for path in others:
        put(folder / path)
    configure(folder, {"source": "t.csv", "components": 3})
    eigenflow(folder, "run", "config.yaml")
    assert list(result(folder, "scores.csv"))[-1] == "PC3"
    assert not [name for name in files_in(folder) if re.match("results/x/(select|projected)", name)]
    eigenflow(folder, "clean")
    assert sorted(files_in(folder)) == sorted([*others, "t.csv", "config.yaml"])


@pytest.mark.parametrize("name", ["diagnostics.csv", "scores.csv", "projected/t.parquet"])
def test_project_does_not_write_over_a_result(folder, name):
    before = files_in(folder)
    command = ("project", "results/x", "t.csv", "-o", f"results/x/{name}")
    assert "own results" in eigenflow(folder, *command, check=False)
    assert files_in(folder) == before


def test_another_file_is_another_analysis_even_once_the_first_has_gone(tmp_path):
    for year, rows in (("2025", 80), ("2026", 50)):
        put(tmp_path / year / "data.csv", survey(rows).to_csv(index=False))
    eigenflow(tmp_path, "run", "2025/data.csv", "--where", "a > 20")
    out = tmp_path / "eigenflow-data"
    first = files_in(out / "results/data")
    shutil.rmtree(tmp_path / "2025")
    assert "called 'data-2026'" in eigenflow(tmp_path, "run", "2026/data.csv")
    assert summary(out, "data-2026")["rows"] == 50 and files_in(out / "results/data") == first
    index = (out / "results/index.html").read_text()
    assert "data/report.html" in index and "data-2026/report.html" in index


def test_which_analysis_files_belong_to(tmp_path):
    config = tmp_path / "config.yaml"
    update_config(config, "sales", {"source": ["jan.csv", "feb.csv"]})
    assert choose_name(config, "sales", ["feb.csv", "mar.csv"], True) == ("sales", [])
    assert choose_name(config, "costs", "mar.csv", True) == ("costs", [])
    assert choose_name(config, "Sales", "b/sales.csv", False)[0] == "Sales-b"
    with pytest.raises(EigenflowError, match="analysis of another file"):
        choose_name(config, "sales", "mar.csv", True)


def test_a_config_keeps_its_permissions(tmp_path):
    config = tmp_path / "config.yaml"
    update_config(config, "t", {"source": "t.csv"})
    for mode, components in ((0o600, 2), (0o664, 3)):
        config.chmod(mode)
        update_config(config, "t", {"source": "t.csv", "components": components})
        assert yaml.safe_load(config.read_text())["datasets"][0]["components"] == components
        assert config.stat().st_mode & 0o777 == mode
