"""How many patterns stand out from noise."""

import numpy as np
import pytest

from eigenflow import analyze


def patterns(table, **settings):
    return analyze(table, **settings)._analysis.above_noise


def planted(seed, strengths, noise):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(300, len(strengths))) * strengths
    return factors @ rng.normal(size=(len(strengths), 12)) + noise * rng.normal(size=(300, 12))


@pytest.mark.parametrize("scale", [True, False])
def test_weak_factors_are_found_behind_a_strong_one(scale):
    found = [patterns(planted(seed, [4, 1.5, 0.8], 0.5), scale=scale) for seed in range(40)]
    assert found.count(3) >= 36


@pytest.mark.parametrize("scale", [True, False])
def test_skewed_noise_has_no_pattern(scale):
    tables = (np.random.default_rng(seed).lognormal(size=(100, 15)) for seed in range(40))
    assert sum(patterns(table, scale=scale) > 0 for table in tables) <= 2


def test_one_noisy_column_is_no_pattern():
    table = planted(0, [4], 0.3)
    table[:, 0] += 4 * np.random.default_rng(1).normal(size=300)
    assert patterns(table, scale=False) == 1


def test_few_rows_need_a_larger_share():
    rng, months = np.random.default_rng(0), np.arange(12) * np.pi / 6
    waves = np.array([np.cos(k * months) * 0.3**k for k in range(6)])
    assert patterns(rng.normal(size=(15, 6)) @ waves + 1e-3 * rng.normal(size=(15, 12))) <= 3
