"""Ways to run eigenflow, and tables to run it on."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import yaml

from eigenflow import analyze

ROOT = Path(__file__).resolve().parents[1]


def python(*words, cwd, env=None, check=True, **options):
    done = subprocess.run(
        [sys.executable, *map(str, words)],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
        **options,
    )
    assert "Traceback" not in done.stdout, done.stdout
    assert (done.returncode == 0) == check, done.stdout[-3000:]
    return done.stdout


def eigenflow(folder, *words, **options):
    return python("-m", "eigenflow", *words, cwd=folder, **options)


def configure(folder, *datasets):
    entries = [{"name": "x", **dataset} for dataset in datasets]
    (folder / "config.yaml").write_text(yaml.safe_dump({"datasets": entries}, sort_keys=False))


def snakemake(folder, *words, root=ROOT, **options):
    return python(
        "-m", "snakemake", *words, "-s", root / "Snakefile", "--cores", 2, cwd=folder, **options
    )


def rules_run(output):
    """The rules that a run, or a dry run, lists."""
    return set(re.findall(r"^(?:local)?rule (\w+):", output, re.MULTILINE)) - {"all"}


def summary(folder, name="x"):
    return json.loads((folder / "results" / name / "summary.json").read_text("utf-8"))


def result(folder, file, name="x"):
    path = folder / "results" / name / file
    return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)


def result_bytes(folder):
    """Every result file but those that show measured times, and the manifests that list them."""
    files = (path for path in (folder / "results").rglob("*") if path.is_file())
    timed = re.compile(r"evaluation\.|.*\.html|\.eigenflow\.json")
    return {str(p.relative_to(folder)): p.read_bytes() for p in files if not timed.match(p.name)}


def cleaned(source, idx_labels=None, **settings):
    if idx_labels:
        source = {"path": source, "idx_labels": idx_labels}
    analysis = analyze(source, **settings)
    table = analysis._analysis.table
    labels = [table.labels_of(block) for block in table.blocks]
    return SimpleNamespace(
        table=table,
        columns=table.columns,
        numbers=np.array(table.stacked(), float),
        labels={name: [cell for own in labels for cell in own[name]] for name in labels[0]},
        account=analysis._analysis.account,
    )


def factor_table(seed, rows, columns, factors, noise=1.0):
    rng = np.random.default_rng(seed)
    signal = rng.normal(size=(rows, factors)) @ rng.normal(size=(factors, columns))
    return signal + noise * rng.normal(size=(rows, columns))


def survey(rows=80, seed=0):
    """An id, five measurements and a label."""
    frame = pd.DataFrame(
        factor_table(seed, rows, 5, 2, 0.3).round(3) + 20, columns=list("abcde")
    ).round(3)
    frame.insert(0, "id", [f"s{row:03}" for row in range(rows)])
    return frame.assign(group=np.where(frame["a"] > 20, "high", "low"))


def textbook_pca(table, scale=True):
    """Eigenvalues and scores by a plain SVD, signed by the documented rule."""
    centred = np.asarray(table, float) - np.mean(np.asarray(table, float), axis=0)
    centred /= centred.std(axis=0, ddof=1) if scale else 1
    _, singular, vectors = np.linalg.svd(centred, full_matrices=False)
    vectors *= np.sign(vectors[np.arange(len(vectors)), np.abs(vectors).argmax(axis=1)])[:, None]
    return singular**2 / (len(centred) - 1), centred @ vectors.T
