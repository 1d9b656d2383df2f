"""Unit-free tests of whether a column says anything about a target.

Each gives a share of variance and the probability of so large a share by chance. A class target
enters as indicator columns, one fewer than its classes.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, chdtrc

from eigenflow.maths.blocks import Array, cached_rows, slices
from eigenflow.maths.correlations import Correlate

RIDGE = 1e-10  # keeps the algebra defined when the columns determine the target exactly
MOST_BINS = 8
FEWEST_BINNED = 15  # rows; fewer fall into perfect order by chance more often than the tests say


@dataclass(frozen=True)
class Evidence:
    """For each test, the share of variance explained and the p-value."""

    share: Array
    chance: Array


def _f_test(share: Array, used: Array | int, left: Array | int) -> Evidence:
    share = np.clip(share, 0, 1)
    chance = betainc(np.maximum(left, 1) / 2, np.maximum(used, 1) / 2, 1 - share)
    return Evidence(share, np.where((np.asarray(left) > 0) & (np.asarray(used) > 0), chance, 1))


def _inverse(matrix: Array) -> Array:
    return np.linalg.inv(matrix + RIDGE * np.eye(len(matrix)))


def linear(
    correlate: Correlate, columns: Array, target: Array, given: Array, rows: int
) -> Evidence:
    """Squared partial correlation, or correlation ratio, once the `given` columns are known."""
    shared, unexplained = correlate(columns, target), correlate(target, target)
    own = np.ones(len(columns))
    if len(given):
        inverse = _inverse(correlate(given, given))
        with_columns, with_target = correlate(given, columns), correlate(given, target)
        own -= np.einsum("ij,ij->j", with_columns, inverse @ with_columns)
        shared = shared - with_columns.T @ (inverse @ with_target)
        unexplained = (
            unexplained - with_target.T @ inverse @ with_target + RIDGE * np.eye(len(target))
        )
    share = np.einsum("ij,ji->i", shared, np.linalg.solve(unexplained, shared.T))
    return _f_test(share / np.maximum(own, RIDGE), len(target), rows - 1 - len(target) - len(given))


def together(correlate: Correlate, columns: Array, target: Array, rows: int) -> Evidence:
    """One test of all these columns at once, by Pillai's trace."""
    shared, (few, many) = correlate(columns, target), sorted([len(columns), len(target)])
    explained = shared.T @ _inverse(correlate(columns, columns)) @ shared
    trace = np.sum(explained * _inverse(correlate(target, target)))
    return _f_test(trace / few, few * many, few * (rows - 1 - many))


def given_all_others(correlate: Correlate, columns: Array, target: Array, rows: int) -> Evidence:
    """What each column adds to all the rest, from one inverse."""
    inverse, shared = _inverse(correlate(columns, columns)), correlate(columns, target)
    slopes = inverse @ shared
    unexplained = _inverse(correlate(target, target) - shared.T @ slopes)
    gain = np.abs(np.einsum("ij,ij->i", slopes @ unexplained, slopes) / inverse.diagonal())
    return _f_test(gain / (1 + gain), len(target), rows - len(target) - len(columns))


def _bins(columns: Array, count: int) -> Array:
    """Equal-count bins down each column. Tied values stay together, and a gap gets `count`."""
    ordered, every = np.sort(columns, axis=0), np.arange(columns.shape[1])
    gaps = np.isnan(columns)
    known = len(columns) - gaps.sum(axis=0)
    bins, highest = np.zeros(columns.shape, np.int8), ordered[known - 1, every]
    for number in range(1, count):
        edge = ordered[np.maximum(number * known // count - 1, 0), every]
        bins += (columns > edge) | ((columns == edge) & (edge == highest))
    bins[gaps] = count
    return bins


def _binned(tables: Array, ordered: bool) -> list[Evidence]:
    """Tests on a stack of contingency tables: column bins by target bins."""
    by_bin, by_target = tables.sum(axis=2), tables.sum(axis=1)
    rows = np.maximum(by_bin.sum(axis=1), 1)
    used, groups = (by_bin > 0).sum(axis=1) - 1, (by_target > 0).sum(axis=1) - 1
    expected = by_bin[:, :, None] * by_target[:, None, :] / rows[:, None, None]
    chi2 = np.sum((tables - expected) ** 2 / np.maximum(expected, 1e-300), axis=(1, 2))
    chance = np.where(used * groups > 0, chdtrc(np.maximum(used * groups, 1), chi2), 1)
    tests = [Evidence(chi2 / rows, chance)]
    if ordered:  # a shift in the target's rank is found sooner by testing for just that
        ranks = np.cumsum(by_target, axis=1) - by_target / 2 - rows[:, None] / 2
        sums = np.einsum("ijk,ik->ij", tables, ranks)
        between = np.sum(sums**2 / np.maximum(by_bin, 1), axis=1)
        total = np.maximum(np.sum(by_target * ranks**2, axis=1), 1e-300)
        tests.append(_f_test(between / total, used, rows - 1 - used))
    return [Evidence(own.share, np.where(rows < FEWEST_BINNED, 1, own.chance)) for own in tests]


def curved(sample: Array, columns: Array, target: Array, is_class: bool) -> Evidence:
    """Test for a relation of any shape between each binned column and the binned target."""
    count = int(np.clip(np.sqrt(len(sample) / 5), 3, MOST_BINS))
    groups = target.astype(int) if is_class else _bins(target[:, None], count)[:, 0].astype(int)
    width = int(groups.max()) + 1
    share, chance = np.zeros(len(columns)), np.ones(len(columns))
    for part in slices(len(columns), cached_rows(len(sample), 8)):
        bins = _bins(np.asfortranarray(sample[:, columns[part]]), count)
        cells = (bins + (count + 1) * np.arange(bins.shape[1])) * width + groups[:, None]
        tables = np.bincount(cells.ravel("K"), minlength=bins.shape[1] * (count + 1) * width)
        tests = _binned(tables.reshape(-1, count + 1, width)[:, :count], ordered=not is_class)
        share[part] = np.max([test.share for test in tests], axis=0)
        chance[part] = len(tests) * np.min([test.chance for test in tests], axis=0)
    return Evidence(share, chance)
