"""Corrections whose absence would leave the results looking plausible."""

import numpy as np
import pytest
from support import cleaned, factor_table, survey

from eigenflow import EigenflowError, analyze
from eigenflow.analysis.target import target_sample
from eigenflow.analysis.validation import _Fold
from eigenflow.maths.outliers import normal_limits


@pytest.mark.parametrize("missing", ["mean", "iterative"])
def test_held_out_rows_have_no_say_in_filling_a_folds_gaps(missing):
    frame = survey(60)
    frame.loc[::4, "b"] = np.nan
    steps = analyze(frame, target="group", missing=missing)._analysis
    sample, train = target_sample(steps.table, 60), np.arange(40)
    numbers = steps.table.unfilled().take(sample.positions)
    assert np.isnan(numbers[train]).any()
    changed = numbers.copy()
    changed[40:] = 3 * changed[40:, ::-1]

    def filled(numbers):
        return _Fold(steps.table, steps.settings, numbers, sample, train, [], 1).numbers[train]

    np.testing.assert_allclose(filled(changed), filled(numbers), rtol=1e-12)


def test_the_two_limits_of_normal_theory_together_flag_the_chosen_share():
    table = factor_table(0, 4000, 8, 2)
    steps = analyze(table, components=2)._analysis
    distances = steps.projection.distances(table)
    for limits in normal_limits(steps.scaling, steps.spectrum, 2, 0.1):
        assert np.mean(limits.excess(distances) > 1) == pytest.approx(0.1, abs=0.02)


def test_the_two_limits_from_long_tails_together_flag_the_chosen_share():
    # The tails are long along the components and off them, so both limits come from the rows.
    rng = np.random.default_rng(0)
    sizes = np.exp(0.4 * rng.normal(size=(2, 4000, 1)))
    signal = factor_table(1, 4000, 8, 2, noise=0)
    table = sizes[0] * signal + 0.3 * sizes[1] * rng.normal(size=signal.shape)
    model = analyze(table, components=2, outlier_level=0.05)._analysis.model
    distances = model.judge.distances(table)
    for limits in (model.outlier_model.fitted_limits, model.outlier_model.new_limits):
        assert np.mean(limits.excess(distances) > 1) == pytest.approx(0.05, abs=0.015)


def test_a_wide_table_may_reach_a_gap_code_by_chance():
    rng = np.random.default_rng(0)
    counts = rng.poisson(np.linspace(5, 120, 150), (30, 150))
    counts[:2, 0] = 99
    with pytest.raises(EigenflowError, match="99 looks like a code"):
        cleaned(counts[:, :20])
    # Among all columns, 99 is no more common than the counts around it.
    assert cleaned(counts).numbers.shape == (30, 150)
    counts[:10, :50] = 99
    with pytest.raises(EigenflowError, match="99 looks like a code"):
        cleaned(counts)
