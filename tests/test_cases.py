"""Small inputs with known answers, through `analyze`; and the workflow against `analyze`."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import yaml
from support import ROOT, configure, snakemake, summary

from eigenflow import EigenflowError, analyze, load

CASES = sorted(path.parent for path in ROOT.glob("tests/cases/*/dataset.yaml"))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)


def settings_of(case):
    """With paths that work from any folder."""
    entry = yaml.safe_load((case / "dataset.yaml").read_text("utf-8"))

    def located(value):
        if isinstance(value, list):
            return [located(item) for item in value]
        if isinstance(value, dict):
            return {k: located(v) if k in ("source", "path") else v for k, v in value.items()}
        return str(case / value)

    files = {key: located(entry[key]) for key in ("source", "project", "metadata") if key in entry}
    return {"name": case.name} | entry | files


def analysis_of(case):
    settings = settings_of(case)
    return analyze(settings.pop("source"), **settings)


def expected_tables(case):
    paths = (case / "expected").rglob("*.csv")
    return {str(path.relative_to(case / "expected").with_suffix("")): path for path in paths}


def table_of(analysis, stem):
    folder, _, name = stem.rpartition("/")
    return analysis.projected[name] if folder else getattr(analysis, name)


def words_in(path):
    return path.read_text("utf-8").splitlines() if path.exists() else []


def compare(path, found, tolerance):
    expected = pd.read_csv(path, dtype=str, keep_default_na=False)
    expected = expected.set_index(expected.columns[0])
    assert sorted(found.index) == sorted(expected.index)
    for name, wanted in expected.items():
        wanted = wanted[wanted != ""]
        numbers, own = pd.to_numeric(wanted, errors="coerce"), found.loc[wanted.index, name]
        if numbers.isna().any():
            assert own.astype(str).str.lower().tolist() == wanted.str.lower().tolist()
        else:
            slack = 0 if name == "eigenvalue" else tolerance * numbers.abs().max()
            np.testing.assert_allclose(own.astype(float), numbers, tolerance, slack)


def refusal_of(case):
    try:
        _ = analysis_of(case).summary
    except EigenflowError as error:
        return str(error)
    return None


@each_case
def test_case(case):
    """A case with both an error and other answers may be read or refused."""
    if any(path.suffix in (".h5ad", ".h5") for path in case.iterdir()):
        pytest.importorskip("h5py")
    answers, refusal = case / "expected", refusal_of(case)
    if refusal or [path.name for path in answers.iterdir()] == ["error.txt"]:
        words = words_in(answers / "error.txt")
        assert refusal and words, refusal
        assert [word for word in words if word not in refusal] == []
        return
    analysis = analysis_of(case)
    tolerance = float([*words_in(answers / "tolerance.txt"), 1e-8][0])
    for stem, path in expected_tables(case).items():
        compare(path, table_of(analysis, stem), tolerance)
    if (answers / "summary.json").exists():
        expected = json.loads((answers / "summary.json").read_text())
        assert {key: analysis.summary[key] for key in expected} == expected
    text = " ".join(analysis.findings)
    assert [word for word in words_in(answers / "findings.txt") if word not in text] == []


def one_for_each_use_of_the_workflow():
    """The first case with each set of keys and kind of answer. The rules see no more."""
    uses = {}
    for case in CASES:
        is_refused = (case / "expected/error.txt").exists()
        keys = settings_of(case).keys() - {"components", "scale", "id", "labels", "exclude"}
        uses.setdefault((frozenset(keys), is_refused), case)
    return list(uses.values())


IN_WORKFLOW = one_for_each_use_of_the_workflow()


@pytest.fixture(scope="module")
def workflow(tmp_path_factory):
    """One run of these cases, and its output."""
    folder = tmp_path_factory.mktemp("cases")
    configure(folder, *map(settings_of, IN_WORKFLOW))
    targets = [f"results/{case.name}/summary.json" for case in IN_WORKFLOW]
    for case in IN_WORKFLOW:
        own = {
            stem for stem in expected_tables(case) if stem.startswith(("rotated_l", "categories"))
        }
        targets += [f"results/{case.name}/{stem}.csv" for stem in own]
    return folder, snakemake(folder, *targets, "--keep-going", "--scheduler", "greedy", check=False)


def assert_alike(found, expected):
    if isinstance(expected, dict):
        assert list(found) == list(expected)
        found, expected = list(found.values()), list(expected.values())
    if isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_alike(*pair)
    else:
        assert found == (pytest.approx(expected) if isinstance(expected, float) else expected)


@pytest.mark.slow
@pytest.mark.parametrize("case", IN_WORKFLOW, ids=lambda case: case.name)
def test_the_workflow_equals_analyze(case, workflow):
    folder, output = workflow
    if refusal := refusal_of(case):
        message = re.search(f"Error in '{case.name}': (.*)", output)
        assert message[1] == refusal.splitlines()[0]
        return
    analysis, saved = analysis_of(case), load(folder / "results" / case.name)
    assert_alike(summary(folder, case.name), analysis.summary)
    stems = {"columns", "eigenvalues", "eigenvectors", "scores", "diagnostics", "dependencies"}
    for stem in stems | set(expected_tables(case)) - {"covariance", "evaluation"}:
        ours, theirs = table_of(analysis, stem), table_of(saved, stem)
        options = {"check_dtype": False, "check_index_type": False, "rtol": 1e-10, "atol": 1e-10}
        pd.testing.assert_frame_equal(ours, theirs, **options)
