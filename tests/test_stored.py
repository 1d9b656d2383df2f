"""What a release stored still opens. The archive is a folder of 0.2.0, less its pictures."""

import hashlib
import json
import os
import pickle
import tarfile

import numpy as np
import pytest
from support import ROOT, eigenflow, summary, survey, textbook_pca

from eigenflow import EigenflowError, analyze, load
from eigenflow.tables.records import save_record


@pytest.fixture
def old(tmp_path):
    with tarfile.open(ROOT / "tests/stored/folder-0.2.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def names_in(folder):
    paths = (path for top in ("results", "work", "logs") for path in (folder / top).rglob("[!.]*"))
    return {str(path.relative_to(folder)) for path in paths if path.is_file()}


def test_old_results_keep_their_tables_findings_figures_and_model(old):
    analysis = load(old / "results/x")
    assert analysis.findings == summary(old)["findings"] and len(analysis.rotated_scores) == 40
    assert {"pair_a_c", "categories", "evaluation"} <= set(analysis.figures)
    assert all(analysis.figure(name).axes for name in analysis.figures)
    np.testing.assert_allclose(analysis.project(old / "t.csv").PC1, analysis.scores.PC1)


def test_an_old_pickle_takes_more_rows(old):
    numbers = [survey(40, seed)[list("abcde")].to_numpy() for seed in (0, 1)]
    pca = pickle.loads((old / "pca.pickle").read_bytes()).partial_fit(numbers[1])
    np.testing.assert_allclose(pca.explained_variance_, textbook_pca(np.vstack(numbers))[0][:2])


def test_a_later_versions_figures_are_refused_and_its_tables_open(old):
    save_record(old / "results/x/analysis.bin", {"version": 99, "snapshot": None})
    assert len(load(old / "results/x").scores) == 40
    with pytest.raises(EigenflowError, match="later version"):
        load(old / "results/x").figure("scree")


def add_large_result(old, name):
    """As the old ledger recorded it: by its size and its two ends."""
    path, content = old / "results/x" / name, b"1,2\n" * 300_000
    path.write_bytes(content)
    ends = hashlib.sha256(content[: 1 << 18] + content[-(1 << 18) :]).hexdigest()
    record = {"path": f"results/x/{name}", "wildcards": {}, "mark": [f"{len(content)} {ends}"]}
    entry = old / f".snakemake/eigenflow/made/{name}.json"
    entry.write_text(json.dumps(record))
    for file in (path, entry):
        os.utime(file, (1e9, 1e9))
    return path


def test_the_old_ledger_is_carried_over_but_for_what_was_edited(old):
    add_large_result(old, "covariance.csv")
    with add_large_result(old, "selected.csv").open("r+b") as file:
        file.seek(600_000)
        file.write(b"9")
    (old / "results/x/cos2.csv").write_text("mine")
    (old / "logs/x/mine.log").write_text("Reading")
    eigenflow(old, "clean")
    assert names_in(old) == {"results/x/selected.csv", "results/x/cos2.csv", "logs/x/mine.log"}


def test_save_knows_an_old_workflows_results(old):
    analyze(survey(30)).save(old / "results/x")
    assert summary(old)["rows"] == 30 and not (old / "results/x/selection.csv").exists()


@pytest.mark.slow
def test_a_run_goes_on_in_an_old_folder(old):
    before = summary(old)
    eigenflow(old, "run", "config.yaml")
    assert summary(old)["rows"] == before["rows"] and (old / "results/x/report.html").exists()
