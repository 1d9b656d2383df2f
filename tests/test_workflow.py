"""What reruns, what is reproducible, and many files as one table."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from support import (
    ROOT,
    configure,
    factor_table,
    python,
    result,
    result_bytes,
    rules_run,
    snakemake,
    summary,
    survey,
    textbook_pca,
)

pytestmark = pytest.mark.slow
STAGES = ["clean", "standardize", "covariance", "eigendecompose", "project", "plot", "report"]
DATASET = {"source": "t.csv", "target": "group", "project": ["t.csv"]}
PAGES = {"report", "index"}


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


def test_stage_by_stage_gives_the_same_bytes_as_one_run(built, tmp_path):
    for name in ("t.csv", "config.yaml"):
        shutil.copy(built / name, tmp_path)
    for stage in STAGES:
        assert rules_run(snakemake(tmp_path, "--until", stage)) & set(STAGES) == {stage}
        assert (tmp_path / f"logs/x/{stage}.log").read_text().splitlines()[-1].startswith("done in")
    snakemake(tmp_path)
    assert result_bytes(tmp_path) == result_bytes(built)
    assert rules_run(snakemake(tmp_path)) == set()


@pytest.mark.parametrize("stage", STAGES)
def test_forcing_a_stage_redoes_it_and_what_follows(folder, stage):
    assert rules_run(snakemake(folder, "--dry-run", "-R", stage)) & set(STAGES) == set(
        STAGES[STAGES.index(stage) :]
    )


@pytest.mark.parametrize(
    "change, rules",
    [
        ({"components": 3}, {"project", "project_new", "evaluate", "summary", "plot"}),
        ({"figures": {"pairs": [["a", "b"]]}}, {"plot"}),
        ({"near_r2": 0.9}, {"dimension", "select", "evaluate", "summary", "plot"}),
        (
            {"scale": False},
            {*STAGES[1:], "project_new", "dimension", "select", "evaluate", "summary"},
        ),
    ],
)
def test_a_setting_reruns_only_what_it_affects(folder, change, rules):
    configure(folder, DATASET | change)
    assert rules_run(snakemake(folder, "--dry-run")) - {"figure", "list_figures"} == rules | PAGES


@pytest.mark.parametrize(
    "module, first",
    [
        ("reading/header.py", "parse"),
        ("cleaning/pivot.py", "clean"),
        ("analysis/scoring.py", "standardize"),
        ("presenting/figures/style.py", "plot"),
        ("presenting/pages/templates/report.html", "report"),
        ("cli/main.py", None),
    ],
)
def test_a_source_module_reruns_only_what_uses_it(folder, tmp_path, module, first):
    root = tmp_path / "checkout"
    for name in ("src", "workflow"):
        shutil.copytree(ROOT / name, root / name)
    shutil.copy2(ROOT / "Snakefile", root)
    with (root / "src/eigenflow" / module).open("a") as file:
        file.write("\n")
    order, rerun = ["parse", *STAGES], rules_run(snakemake(folder, "--dry-run", root=root))
    assert next((stage for stage in order if stage in rerun), None) == first


@pytest.mark.parametrize(
    "change",
    [{"where": "agee > 20"}, {"read": {"skip_rows": 900}}, {"figures": {"color_by": "nothing"}}],
)
def test_a_failed_run_fails_again_instead_of_passing_off_old_results(folder, built, change):
    configure(folder, DATASET | change)
    for targets in ([], [], ["results/x/report.html"]):
        assert "Error in 'x'" in snakemake(folder, *targets, check=False)
    configure(folder, DATASET)
    snakemake(folder)
    assert result_bytes(folder) == result_bytes(built)


def test_an_input_swapped_for_an_older_file_is_noticed(folder):
    snakemake(folder, "results/x/covariance.csv")
    changed = survey(50, seed=1)
    changed.to_csv(folder / "t.csv", index=False)
    os.utime(folder / "t.csv", (1e9, 1e9))
    configure(folder, {"source": "t.csv"})
    snakemake(folder)
    covariance = result(folder, "covariance.csv").set_index("column")
    pd.testing.assert_frame_equal(covariance, changed[list("abcde")].corr(), check_names=False)
    stale = {"selection.csv", "relevance.png", "t.parquet"}
    assert not stale & {path.name for path in (folder / "results").rglob("*")}


def test_deleted_figures_come_back_without_recomputing(folder, built):
    (folder / "results/x/figures/biplot.svg").unlink()
    assert rules_run(snakemake(folder)) == {"figure"} | PAGES
    shutil.rmtree(folder / "results/x/figures")
    assert rules_run(snakemake(folder, "results/x/figures/biplot.png")) == {"figure"}
    snakemake(folder)
    assert result_bytes(folder) == result_bytes(built)


def test_result_tables_equal_independent_answers(folder):
    on_request = ("selected.csv", "projected/t.csv", "standardized.parquet")
    snakemake(folder, *(f"results/x/{file}" for file in on_request))
    table = survey()
    numbers = table[list("abcde")]
    standardized = result(folder, "standardized.parquet").drop(columns="id")
    pd.testing.assert_frame_equal(standardized, (numbers - numbers.mean()) / numbers.std())
    scores = result(folder, "scores.parquet")
    np.testing.assert_allclose(scores[["PC1", "PC2"]], textbook_pca(numbers)[1][:, :2], atol=1e-10)
    np.testing.assert_allclose(result(folder, "projected/t.csv").PC1, scores.PC1)
    columns = result(folder, "columns.csv").set_index("column")
    assert columns.role.tolist() == ["id", *["analysed"] * 5, "target"]
    np.testing.assert_allclose(
        columns.loc[list("abcde"), ["mean", "variance"]], numbers.agg(["mean", "var"]).T
    )
    pd.testing.assert_frame_equal(
        result(folder, "selected.csv"), table[["id", *summary(folder)["kept_columns"], "group"]]
    )


def test_snakemake_report_has_the_captions(folder):
    snakemake(folder, "--report", "all.html")
    assert "Bars above the dashed line" in (folder / "all.html").read_text("utf-8")


def test_evaluation_does_not_leak_the_target(tmp_path):
    # Choosing among this many noise columns on all the rows would score far above chance.
    pd.DataFrame(factor_table(0, 60, 3000, 0)).add_prefix("x").assign(y=["a", "b"] * 30).to_csv(
        tmp_path / "t.csv", index=False
    )
    configure(tmp_path, {"source": "t.csv", "target": "y"})
    snakemake(tmp_path, "results/x/evaluation.csv")
    assert result(tmp_path, "evaluation.csv").score.max() < 0.68


def test_evaluation_ignores_units_and_row_counters_and_a_constant_label_has_no_r(tmp_path):
    table = pd.DataFrame(factor_table(0, 200, 3, 0) * [1e4, 1, 1], columns=list("abc"))
    table.assign(y=table.b, batch=0.1).to_csv(tmp_path / "units.csv", index=False)
    table.assign(n=range(1, 201), y=np.repeat(["u", "v"], 100)).to_csv(
        tmp_path / "sorted.csv", index=False
    )
    units = {
        "source": "units.csv",
        "target": "y",
        "labels": "batch",
        "scale": False,
        "components": "all",
        "accept": "leaks",
    }
    configure(tmp_path, units, {"name": "sorted", "source": "sorted.csv", "target": "y"})
    snakemake(
        tmp_path,
        "results/x/evaluation.csv",
        "results/x/associations.csv",
        "results/sorted/evaluation.csv",
    )
    assert result(tmp_path, "evaluation.csv").score.min() > 0.999
    assert result(tmp_path, "associations.csv").set_index("label").PC1.isna().to_dict() == {
        "y": False,
        "batch": True,
    }
    assert result(tmp_path, "evaluation.csv", "sorted").score[1] < 0.65


@pytest.mark.parametrize("columns", [5, 400], ids=["tall", "wide"])
def test_many_files_equal_one_file(tmp_path, columns):
    frame = pd.DataFrame(factor_table(0, 300, columns, 2) + 1e4).add_prefix("x")
    frame = frame.assign(id=[f"s{n}" for n in range(300)], group=np.resize(["u", "v", "w"], 300))
    frame.loc[[3, 250], "x1"] = np.nan
    frame.to_csv(tmp_path / "whole.csv", index=False)
    for number, rows in enumerate([frame[200:290], frame[:1], frame[1:200]]):
        rows.to_csv(tmp_path / f"part{number}.csv", index=False)
    shared = {"missing": "mean", "components": 2, "where": "id != 's0'"}
    configure(
        tmp_path,
        {"source": "part*.csv", **shared},
        {"name": "whole", "source": "whole.csv", **shared},
    )
    snakemake(tmp_path, "results/x/scores.parquet", "results/whole/scores.parquet")
    frame[290:].to_csv(tmp_path / "part00.csv", index=False)
    output = snakemake(tmp_path, "results/x/scores.parquet")
    assert [output.count(f"rule {rule}:") for rule in ("parse", "accumulate", "score")] == [1, 4, 4]
    for file, key in (
        ("scores.parquet", "id"),
        ("diagnostics.parquet", "id"),
        ("eigenvalues.csv", "component"),
        ("associations.csv", "label"),
    ):
        many, one = (
            result(tmp_path, file, name).set_index(key).sort_index() for name in ("x", "whole")
        )
        pd.testing.assert_frame_equal(many, one, rtol=1e-10, atol=1e-10)


def test_another_workflow_uses_this_one_as_a_module(tmp_path):
    survey().to_csv(tmp_path / "raw.csv", index=False)
    (tmp_path / "Snakefile").write_text(
        f"""
rule everything:
    input: "results/made/report.html"
    default_target: True
rule make_table:
    input: "raw.csv"
    output: "made.csv"
    shell: "cp {{input}} {{output}}"
module eigenflow:
    snakefile: {str(ROOT / "Snakefile")!r}
    config: {{"datasets": [{{"name": "made", "source": "made.csv"}}]}}
use rule * from eigenflow exclude all as eigenflow_*
"""
    )
    python("-m", "snakemake", "--cores", 2, cwd=tmp_path)
    assert summary(tmp_path, "made")["rows"] == 80
    assert rules_run(python("-m", "snakemake", "--cores", 2, cwd=tmp_path)) == set()
