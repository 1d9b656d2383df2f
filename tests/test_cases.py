"""Small inputs with known answers, through the whole workflow."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from support import ROOT, configure, snakemake, summary

CASES = sorted(path.parent for path in ROOT.glob("tests/cases/*/dataset.yaml"))


def keyed(path):
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path).astype(str)
    else:
        frame = pd.read_csv(path, dtype=str, keep_default_na=False)
    return frame.set_index(frame.columns[0])


def compare(expected, found, tolerance):
    assert sorted(found.index) == sorted(expected.index)
    for name, wanted in expected.items():
        wanted = wanted[wanted != ""]
        numbers = pd.to_numeric(wanted, errors="coerce")
        if numbers.isna().any():
            assert found.loc[wanted.index, name].tolist() == wanted.tolist()
        else:
            slack = 0 if name == "eigenvalue" else tolerance * numbers.abs().max()
            np.testing.assert_allclose(
                found.loc[wanted.index, name].astype(float), numbers, tolerance, slack
            )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case, tmp_path):
    shutil.copytree(case, tmp_path, dirs_exist_ok=True)
    configure(tmp_path, yaml.safe_load((case / "dataset.yaml").read_text("utf-8")))
    answers = case / "expected"
    if (answers / "error.txt").exists():
        output = snakemake(tmp_path, check=False)
        message = output[output.index("Error in 'x'") :]
        assert [
            w for w in (answers / "error.txt").read_text("utf-8").splitlines() if w not in message
        ] == []
        return
    targets = {}
    for table in answers.rglob("*.csv"):
        name = table.relative_to(answers)
        is_parquet = name.stem == "scores" or name.parent.name == "projected"
        targets[table] = "results/x" / (name.with_suffix(".parquet") if is_parquet else name)
    snakemake(tmp_path, "results/x/summary.json", *targets.values())
    tolerance = answers / "tolerance.txt"
    for table, target in targets.items():
        compare(
            keyed(table),
            keyed(tmp_path / target),
            float(tolerance.read_text()) if tolerance.exists() else 1e-8,
        )
    if (answers / "summary.json").exists():
        expected = json.loads((answers / "summary.json").read_text())
        assert {key: summary(tmp_path)[key] for key in expected} == expected
