"""Nothing is replaced or deleted but what eigenflow wrote."""

import os
import re
import shutil

import pytest
import yaml
from support import configure, eigenflow, result, snakemake, summary, survey

from eigenflow import EigenflowError, analyze, load
from eigenflow.cli.config_file import choose_name, update_config

slow = pytest.mark.slow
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


@slow
@pytest.mark.parametrize(
    "path, text",
    [
        ("results/index.html", MINE),
        ("results/x/scores.csv", MINE),
        ("results/x/selected.csv", MINE),
        ("results/x/figures/scree.png", MINE),
        ("work/x/clean/notes.txt", MINE),
        ("logs/x/clean.log", ""),
        ("logs/index.log", "Reading 3 FASTQ files"),
        ("logs/snakemake.log", "eigenflow: mine"),
    ],
)
def test_a_users_file_stops_the_run_before_any_work(tmp_path, path, text):
    survey().to_csv(tmp_path / "t.csv", index=False)
    configure(tmp_path, DATASET)
    put(tmp_path / path, text)
    output = eigenflow(tmp_path, "run", "config.yaml", check=False)
    assert f"{path} is not eigenflow's" in output and "Reading" not in output
    assert (tmp_path / path).read_text() == text and "--overwrite" in output


@slow
@pytest.mark.parametrize("what", ["t.csv", "config.yaml"])
def test_a_users_figure_goes_only_with_overwrite(tmp_path, what):
    survey().to_csv(tmp_path / "t.csv", index=False)
    configure(tmp_path, {"name": "t", "source": "t.csv"})
    put(figure := tmp_path / "results/t/figures/scores_by_group.png")
    put(other := tmp_path / "results/t/figures/scores_by_cluster.png")
    assert "scores_by_group.png is not" in eigenflow(
        tmp_path, "run", what, "--out", ".", check=False
    )
    assert figure.read_text() == MINE
    eigenflow(tmp_path, "run", what, "--out", ".", "--overwrite")
    assert figure.read_bytes().startswith(b"\x89PNG") and other.read_text() == MINE


@slow
@pytest.mark.parametrize("option", [[], ["--delete-all-output"]])
def test_an_input_inside_an_output_folder_is_safe(folder, option):
    shutil.copy(folder / "t.csv", folder / "work/x/clean/t.csv")
    configure(folder, {"source": "work/x/clean/t.csv"})
    before = files_in(folder)
    assert "work/x/clean/t.csv is an input" in snakemake(
        folder, *option, check=False, env={"EIGENFLOW_OVERWRITE": "1"}
    )
    assert files_in(folder) == before


@slow
@pytest.mark.parametrize("has_state", [True, False])
@pytest.mark.parametrize("path", ["results/x/selected.csv", "results/x/eigenvalues.csv"])
def test_a_users_file_among_our_results_is_safe(folder, path, has_state):
    if not has_state:
        shutil.rmtree(folder / ".snakemake")
    put(folder / path)
    assert path in snakemake(folder, "-F", check=False)
    assert (folder / path).read_text() == MINE


@slow
def test_a_clone_is_ours_and_other_files_stay(folder):
    shutil.rmtree(folder / ".snakemake")
    others = ["results/x/notes.csv", "results/x/figures/mine.png", "work/x/raw.csv", "logs/my.log"]
    for path in others:
        put(folder / path)
    put(folder / "logs/bwa/sample1.log", "Reading 3 FASTQ files")
    put(folder / "logs/x/empty.log", "")
    others += ["logs/bwa/sample1.log", "logs/x/empty.log"]
    put(folder / "work/x/clean/.DS_Store")
    configure(folder, {"source": "t.csv", "components": 3})
    eigenflow(folder, "run", "config.yaml")
    assert list(result(folder, "scores.csv"))[-1] == "PC3"
    assert not [
        name for name in files_in(folder) if re.match("results/x/(select|projected/t)", name)
    ]
    eigenflow(folder, "clean")
    assert sorted(files_in(folder)) == sorted([*others, "t.csv", "config.yaml"])


@slow
def test_an_edit_in_the_middle_of_a_large_file_is_noticed(tmp_path):
    survey(30_000).to_csv(tmp_path / "t.csv", index=False)
    eigenflow(tmp_path, "run", "t.csv", "--out", ".")
    scores = tmp_path / "results/t/scores.csv"
    status, edited = scores.stat(), scores.read_text().replace("s15000", "t15000")
    scores.write_text(edited)
    os.utime(scores, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "scores.csv has been changed" in eigenflow(tmp_path, "run", "config.yaml", check=False)
    assert "results/t/scores.csv" in eigenflow(tmp_path, "clean")
    assert scores.read_text() == edited and not scores.with_suffix(".parquet").exists()


@pytest.fixture(scope="module")
def saved_once(tmp_path_factory):
    return analyze(survey()).save(tmp_path_factory.mktemp("saved")).parent


@pytest.fixture
def saved(saved_once, tmp_path):
    return shutil.copytree(saved_once, tmp_path / "saved")


@pytest.mark.parametrize("file", ["eigenvalues.csv", "report.html", "figures/biplot.svg"])
def test_save_replaces_an_edited_result_only_with_overwrite(saved_once, saved, file):
    with (saved / file).open("a") as result:
        result.write("my note")
    before = files_in(saved)
    with pytest.raises(EigenflowError, match=f"{file} has been changed.*overwrite=True"):
        load(saved_once).save(saved)
    assert files_in(saved) == before
    load(saved_once).save(saved, overwrite=True)
    assert files_in(saved) == files_in(saved_once)


def test_save_leaves_files_that_are_only_named_like_results(saved_once, saved):
    mine = ["figures/scores_by_cluster.png", "figures/scores_by_cluster.svg", "selected.parquet"]
    for file in [*mine, ".DS_Store"]:
        put(saved / file)
    load(saved_once).save(saved)
    assert [(saved / file).read_text() for file in mine] == [MINE] * 3
    assert not hasattr(load(saved), "selected")


def test_save_never_replaces_its_own_input(saved):
    before = files_in(saved)
    with pytest.raises(EigenflowError, match="scores.parquet is an input"):
        analyze(saved / "scores.parquet").save(saved, overwrite=True)
    assert files_in(saved) == before


def test_project_replaces_its_own_output_but_no_edit_and_no_input(saved, tmp_path):
    survey(5).to_csv(tmp_path / "new.csv", index=False)
    command, output = ("project", saved, "new.csv", "--give", "cleaned", "-o"), tmp_path / "o.csv"
    for _ in range(2):
        eigenflow(tmp_path, *command, output)
    written = output.read_text()
    output.write_text(written + "my note")
    assert "--overwrite" in eigenflow(tmp_path, *command, output, check=False)
    eigenflow(tmp_path, *command, output, "--overwrite")
    assert output.read_text() == written
    assert "is an input" in eigenflow(tmp_path, *command, "new.csv", "--overwrite", check=False)


@slow
@pytest.mark.parametrize("name", ["diagnostics.csv", "scores.csv", "projected/t.parquet"])
def test_project_does_not_write_over_a_result(folder, name):
    before = files_in(folder)
    command = ("project", "results/x", "t.csv", "-o", f"results/x/{name}")
    assert "own results" in eigenflow(folder, *command, check=False)
    assert files_in(folder) == before


@slow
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
