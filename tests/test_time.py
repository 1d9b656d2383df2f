"""Rows in time order."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from support import factor_table, textbook_pca

from eigenflow import PCA, EigenflowError, analyze, load
from eigenflow.maths import serial


def series(seed, rows=500, columns=20, persistence=0.98):
    shocks = np.random.default_rng(seed).normal(size=(rows + 300, columns))
    return lfilter([1], [1, -persistence], shocks, axis=0)[300:]


def dated(numbers, form="%Y-%m-%d", step="D"):
    days = pd.date_range("2020-01-01", periods=len(numbers), freq=step).strftime(form)
    return pd.DataFrame(numbers).add_prefix("x").assign(day=days)


def patterns(table, **settings):
    return analyze(table, **settings)._analysis.above_noise


@pytest.mark.parametrize("persistence, columns", [(0.98, 20), (1, 8), (0.6, 20)])
def test_unrelated_series_share_no_pattern(persistence, columns):
    tables = (dated(series(seed, 500, columns, persistence)) for seed in range(20))
    assert sum(patterns(table) > 0 for table in tables) <= 2


def test_a_few_wandering_columns_among_noise_are_no_pattern():
    tables = (np.hstack([series(s, 500, 5, 1), series(s + 99, 500, 15, 0)]) for s in range(10))
    assert sum(patterns(dated(table)) > 0 for table in tables) <= 1


@pytest.mark.parametrize("own_persistence", [0, 0.98])
def test_shared_slow_factors_are_found(own_persistence):
    def table(seed):
        shared = series(seed, columns=2) @ np.random.default_rng(seed).normal(size=(2, 20))
        return dated(
            shared + (0.7 if own_persistence else 3) * series(seed + 99, 500, 20, own_persistence)
        )

    assert [patterns(table(seed)) for seed in range(10)].count(2) >= 9


def test_unrelated_series_do_not_predict_each_other_and_later_rows_are_no_alarm():
    kept, scores, flagged = [], [], []
    for seed in range(8):
        table = dated(series(seed, 750))
        analysis = analyze(table[:500], target="x0")
        kept.append(analysis.selection.keep.mean())
        scores.append(analysis.evaluation.score.max())
        flagged.append(analysis.project(table[500:]).outlier.mean())
    assert np.mean(kept) <= 0.05 and np.median(scores) < 0.1 and np.median(flagged) < 0.05


def test_a_slow_column_that_drives_the_target_is_kept():
    table = dated(series(0, columns=10)).eval("y = x1 + x2 + x3")
    selection = analyze(table.assign(y=table.y + series(1, columns=1)[:, 0]), target="y").selection
    assert selection.index[selection.keep].tolist() == ["x1", "x2", "x3"]


def test_a_birthday_costs_no_power():
    table = dated(factor_table(0, 300, 10, 3))
    analysis = analyze(table, target="x0")
    assert analysis.summary["time"] == "day"
    assert analysis.findings == analyze(table, target="x0", time="none").findings


@pytest.mark.parametrize(
    "form, step",
    [
        ("%d/%m/%Y", "D"),
        ("%m/%d/%y", "D"),
        ("%Y-%m-%dT%H:%M:%SZ", "h"),
        ("%Y-%m-%d %H:%M:%S", "h"),
        ("%H:%M", "min"),
        ("%Y-%m", "MS"),
        ("%b %Y", "MS"),
        ("%Y%m%d", "D"),
    ],
)
def test_time_is_found_in_any_spelling_and_any_order(form, step):
    expected = analyze(dated(walks := series(0, 300, 6, 1))).findings
    table = dated(walks, form, step).sample(frac=1, random_state=0).reset_index(drop=True)
    found = analyze(table).findings
    assert found[:2] == expected[:2] and found[-3:-1] == expected[-3:-1]
    assert "worth about" in found[-3] and "difference" in found[-2]


def test_what_rows_are_worth_follows_bartletts_formula():
    worth = np.mean([serial.mean_effective_rows(series(s, 2000, 10, 0.8)) for s in range(5)])
    assert worth == pytest.approx(2000 * (1 - 0.8**2) / (1 + 0.8**2), rel=0.1)


@pytest.fixture
def panel():
    parts = [dated(series(seed, 60, 4, 1)).assign(site=site) for seed, site in enumerate("ABC")]
    return pd.concat(parts).sample(frac=1, random_state=0).reset_index(drop=True)


@pytest.mark.parametrize("settings", [{}, {"groups": "site", "time": "day"}])
def test_differences_are_taken_within_each_series(panel, settings, tmp_path):
    changes = (
        panel.sort_values("day").drop(columns="day").groupby("site").diff().dropna().sort_index()
    )
    values, scores = textbook_pca(changes)
    analysis = analyze(panel, difference=True, components=2, **settings)
    np.testing.assert_allclose(analysis.eigenvalues.eigenvalue, values)
    assert analysis.scores.index.equals(changes.index) and analysis.summary["dropped_rows"] == 3
    analysis.save(tmp_path)
    np.testing.assert_allclose(load(tmp_path).project(panel).PC1, scores[:, 0])
    with pytest.raises(ValueError, match="model is of changes"):
        PCA.load(tmp_path).transform(panel)


def test_a_steady_rise_has_a_constant_change_and_a_gap_spoils_two():
    table = dated(series(0, 50, 3)).assign(ramp=1000 + 0.1 * np.arange(50))
    table.loc[20, "x0"] = np.nan
    summary = analyze(table, difference=True, missing="mean").summary
    assert summary["constant_columns"] == ["ramp"] and summary["filled_cells"] == 2


@pytest.mark.parametrize(
    "change, settings, words",
    [
        (lambda t: t.drop(columns="day"), {"difference": True}, "Name one as `time`"),
        (lambda t: t.drop(columns="site"), {"difference": True}, "empty or repeats"),
        (lambda t: t, {"time": "site"}, "numbers or dates"),
        (lambda t: t, {"time": "dya"}, "`time` names the column 'dya'"),
    ],
)
def test_an_order_that_is_not_known_is_an_error(panel, change, settings, words):
    with pytest.raises(EigenflowError, match=words):
        _ = analyze(change(panel), **settings).summary


@pytest.mark.parametrize(
    "name, values, is_time",
    [
        ("t", np.arange(300), True),
        ("year", 1700 + np.arange(300), True),
        ("time", 0.5 * np.arange(300), True),
        ("time", np.random.default_rng(0).exponential(50, 300).round(), False),
    ],
)
def test_a_number_is_time_only_if_it_is_named_so_and_runs_evenly(name, values, is_time):
    summary = analyze(
        pd.DataFrame(series(0, 300, 6, 1)).add_prefix("x").assign(**{name: values})
    ).summary
    assert summary["time"] == (name if is_time else None)
    assert bool(summary["components_above_noise"]) != is_time
