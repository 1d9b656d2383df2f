"""A batch of new rows as a whole."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn import datasets
from support import factor_table

from eigenflow import analyze, load
from eigenflow.analysis.new_rows import clean_new_table, judge_new_rows
from eigenflow.presenting.findings.rows import drift_sentence


def test_a_shift_and_a_wider_spread_are_named_with_their_sizes(tmp_path):
    table = pd.DataFrame(factor_table(0, 1300, 10, 3)).add_prefix("x")
    fitted, new = table[:1000], table[1000:]
    plain = analyze(fitted)
    first, second = (plain.correlations[name] * fitted.std() for name in ("PC1", "PC2"))
    scores = plain.project(new).PC2 / plain.scores.PC2.std()
    (new + 0.8 * first + np.outer(scores, second)).to_csv(tmp_path / "new.csv", index=False)
    analysis = analyze(fitted, project=tmp_path / "new.csv")
    drift, moved = analysis.drift(tmp_path / "new.csv"), analysis.projected["new"]
    assert drift.changed.tolist() == [True, True, False]
    assert pytest.approx(moved.PC1.mean() / analysis.scores.PC1.std()) == drift["shift"].PC1
    assert pytest.approx(moved.PC2.std() / analysis.scores.PC2.std()) == drift.spread.PC2
    text = " ".join(analysis.findings)
    assert f"PC1 is {drift['shift'].PC1:.2f} deviations higher" in text and "times as wide" in text
    analysis.save(tmp_path / "x")
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "x/projected/new.drift.csv", index_col=0), drift
    )
    pd.testing.assert_frame_equal(load(tmp_path / "x").drift(tmp_path / "new.csv"), drift)


def test_a_column_that_moves_off_the_components_is_named(tmp_path):
    table = pd.DataFrame(factor_table(0, 600, 10, 2)).add_prefix("x")
    table["own"] = np.random.default_rng(1).normal(size=600) + (np.arange(600) >= 500)
    table[500:].to_csv(tmp_path / "new.csv", index=False)
    summary = analyze(table[:500], project=tmp_path / "new.csv").summary
    assert list(summary["projected"]["new"]["shifted_columns"]) == ["own"]


def skewed(seed):
    table = np.random.default_rng(seed).permutation(datasets.load_breast_cancer().data)
    return table[:400], table[400 : 400 + [10, 40, 169][seed % 3]], {}


def wide(seed):
    table = factor_table(seed, 240, 200, 3, noise=4)
    return table[:40], table[40:], {"components": 6}


def in_time(seed):
    table = pd.DataFrame(lfilter([1], [1, -0.9], factor_table(seed, 800, 6, 2), axis=0)[100:])
    table["day"] = pd.date_range("2020", periods=700)
    return table[:500], table[500:], {}


def weighted(seed):
    table = pd.DataFrame(factor_table(seed, 800, 6, 2)).add_prefix("x")
    table["w"] = np.where(table.x0 > 0, 3.0, 1.0)
    return table[:500], table[500:], {"weights": "w"}


def in_groups(seed):
    numbers = np.repeat(factor_table(seed, 100, 6, 2), 8, axis=0)
    table = pd.DataFrame(numbers + factor_table(seed + 99, 800, 6, 0, 0.3))
    table["subject"] = np.arange(800) // 8
    return table[:480], table[480:], {"groups": "subject"}


@pytest.mark.parametrize("make", [skewed, wide, in_time, weighted, in_groups])
def test_unshifted_batches_seldom_raise_an_alarm(make):
    batches = map(make, range(30))
    alarms = [analyze(old, **settings).drift(new).changed.any() for old, new, settings in batches]
    assert sum(alarms) <= 1


def test_a_large_shift_in_few_rows_is_never_called_no_change():
    table = pd.DataFrame(factor_table(0, 306, 6, 2)).add_prefix("x")
    steps = analyze(table[:300])._analysis
    new = judge_new_rows(clean_new_table(table[300:], steps.model.recipe), steps.model)
    new = replace(
        new,
        drift=replace(
            new.drift, shift=np.array([0.9, 0]), p_level=np.array([0.1, 0.9]), columns={}
        ),
    )
    assert "too few to tell" in drift_sentence("late", new, ["PC1", "PC2"])
