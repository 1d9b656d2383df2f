"""Parallel analysis: the eigenvalues that unrelated columns of the same shape would show."""

from functools import lru_cache

import numpy as np

from eigenflow.maths.blocks import SEED, Array
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum

# Noise eigenvalues depend on the ratio of rows to columns, so larger tables are simulated at this
# size with the same ratio.
SIMULATED_SIDE = 200
MARGIN = 3  # standard deviations above the simulated mean
# What a component needs to count behind larger ones.
CLEARANCE = 1.5  # times the most that the columns' own noise could put along it
# Real tables have many tiny factors that blend into noise, so a drop must follow: in the
# eigenvalue, or in its ratio to that noise, if the next component is no more than noise.
GAP, RATIO_GAP = 2, 3
LEAST_SHARE, LEAST_ROWS = 0.001, 0.25  # of the variance, and of what one row adds to it
MODELLED = 50  # components from which the columns' own noise is estimated


def _wishart_root(rng: np.random.Generator, size: int, freedom: float) -> Array:
    """L such that L @ L.T has the law of X.T @ X for `freedom` normal rows (Bartlett)."""
    root = np.tril(rng.standard_normal((size, size)), -1)
    np.fill_diagonal(root, np.sqrt(rng.chisquare(freedom - np.arange(size))))
    return root


def _tall_noise(rng: np.random.Generator, freedom: int, variances: Array) -> Array:
    root = _wishart_root(rng, len(variances), freedom)
    root *= np.sqrt(variances / np.einsum("ij,ij->i", root, root))[:, None]
    return root @ root.T


def _wide_noise(rng: np.random.Generator, freedom: int, variances: Array) -> Array:
    """A simulated Gram matrix of independent normal columns with these variances.

    The largest columns are drawn one by one; the rest as one Wishart matrix with their two moments.
    """
    leading, rest = variances[: 2 * freedom], variances[2 * freedom :]
    columns = rng.standard_normal((freedom, len(leading)))
    columns *= np.sqrt(leading / np.einsum("ij,ij->j", columns, columns))
    gram = columns @ columns.T
    if len(rest):
        effective = max(np.sum(rest / rest[0]) ** 2 / np.sum((rest / rest[0]) ** 2), 1)
        if effective >= freedom:
            root = _wishart_root(rng, freedom, effective)
        else:
            root = rng.standard_normal((freedom, round(effective)))
        gram += root @ root.T * (rest.sum() / np.sum(root**2))
    return gram


@lru_cache(maxsize=8)  # cross-validation asks for the same shape in every fold
def _draws(freedom: int, falling_variances: bytes) -> Array:
    """Simulated spectra, a row each, in falling order."""
    variances = np.frombuffer(falling_variances)
    side = min(freedom, len(variances))
    shrink = min(1, SIMULATED_SIDE / side)
    variances = _evenly_spaced(variances, len(variances) * shrink)
    freedom = round(freedom * shrink)
    simulate = _tall_noise if len(variances) <= freedom else _wide_noise
    rng = np.random.default_rng(SEED)
    repeats = int(np.clip(4000 / side, 30, 200))
    draws = np.array(
        [np.linalg.eigvalsh(simulate(rng, freedom, variances)) for _ in range(repeats)]
    )
    return draws[:, ::-1]


def _uneven_noise(rng: np.random.Generator, sizes: Array, variances: Array) -> Array:
    """A simulated matrix of noise products, for rows that count by these falling `sizes`."""
    if len(variances) >= len(sizes):
        roots = np.sqrt(sizes / sizes.sum())
        centring = (np.eye(len(sizes)) - np.outer(roots, roots)) * roots
        gram = centring @ _wide_noise(rng, len(sizes), variances) @ centring.T
        return gram * variances.sum() / gram.trace()
    products = _wide_noise(rng, len(variances), sizes)
    units = np.sqrt(variances / products.diagonal())
    return products * np.outer(units, units)


def _evenly_spaced(values: Array, count: float) -> Array:
    return values[np.linspace(0, len(values) - 1, max(round(count), 1), dtype=int)]


def _stretched(levels: Array, count: int) -> Array:
    """A smaller simulation's levels, interpolated to `count` components."""
    return np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(levels)), levels)


def level_of(draws: Array) -> Array:
    """For each component, the eigenvalue that these simulated spectra seldom reach."""
    return draws.mean(axis=0) + MARGIN * draws.std(axis=0, ddof=1)


def simulated_levels(rows: int, variances: Array) -> Array:
    """For each component, the eigenvalue to beat. The cost does not depend on `rows`."""
    levels = level_of(_draws(rows - 1, np.sort(variances)[::-1].tobytes()))
    side = min(rows - 1, len(variances))
    return _stretched(levels, side)


def wishart_levels(width: int, height: int) -> Array:
    """For each squared singular value of a standard normal matrix, what it seldom reaches."""
    side, longer = sorted((width, height))
    shrink, rng = min(1, SIMULATED_SIDE / side), np.random.default_rng(SEED)
    roots = (_wishart_root(rng, round(side * shrink), longer * shrink + 1e-9) for _ in range(60))
    draws = np.array([np.linalg.svdvals(root) ** 2 for root in roots])
    return _stretched(level_of(draws), side) / shrink


def uneven_levels(sizes: Array, scaling: Scaling) -> Array:
    """Noise levels for rows of unequal weight or noise, whose largest eigenvalues reach further."""
    variances = np.sort(_columns(scaling))[::-1]
    side = min(len(sizes) - 1, len(variances))
    shrink, rng = min(1, SIMULATED_SIDE / side), np.random.default_rng(SEED)
    sizes = _evenly_spaced(np.sort(sizes)[::-1], min(len(sizes) * shrink, 1e6))
    variances = _evenly_spaced(variances, len(variances) * shrink)
    draws = [np.linalg.eigvalsh(_uneven_noise(rng, sizes, variances)) for _ in range(40)]
    levels = level_of(np.array(draws)[:, ::-1])[:side]
    return _stretched(levels, side)


def shuffled_levels(
    rows: Array, owners: Array, is_indicator: Array, weights: Array | None
) -> Array:
    """Noise levels from permuting each column of the `rows`.

    Columns of one owner are shuffled together.
    """
    rng, columns = np.random.default_rng(SEED), np.ascontiguousarray(rows.T, float)
    shares = np.ones(len(rows)) if weights is None else weights
    columns, shares = columns[:, shares > 0], shares[shares > 0] / shares.sum()
    parts, draws = np.split(columns, np.flatnonzero(np.diff(owners)) + 1), []
    varies = np.ptp(columns, axis=1) > 0
    for _ in range(int(np.clip(4000 / min(rows.shape), 30, 100))):
        mixed = np.vstack([part[:, rng.permutation(len(shares))] for part in parts])
        # With other weights on its rows, a value has another share, so each is scaled afresh.
        means = mixed @ shares
        mixed -= means[:, None]
        wanted = varies * np.where(is_indicator, np.maximum(1 - means, 0), 1)
        mixed *= np.sqrt(wanted / np.maximum(mixed**2 @ shares, 1e-300))[:, None] * np.sqrt(shares)
        draws.append(
            np.linalg.eigvalsh(mixed @ mixed.T if len(mixed) < len(shares) else mixed.T @ mixed)
        )
    return level_of(np.array(draws)[:, ::-1])


def _columns(scaling: Scaling) -> Array:
    """The variances of the columns to simulate.

    A category's indicators are worth one column less than their number.
    """
    variances = scaling.variances
    return np.ones(max(round(variances.sum()), 1)) if scaling.scale else variances


def first_levels(scaling: Scaling) -> Array:
    """The simulated noise levels for a table of this shape, before any is lowered."""
    return simulated_levels(max(round(scaling.effective_rows), 2), _columns(scaling))


def count_above_noise(eigenvalues: Array, levels: Array) -> int:
    """How many leading eigenvalues in a row exceed their noise levels."""
    above = eigenvalues > levels[: len(eigenvalues)] * (1 + 1e-9)
    return len(above) if above.all() else int(np.argmin(above))


def unique_variances(spectrum: Spectrum, rows: int) -> Array:
    """Each column's variance that the other columns cannot predict (Guttman's anti-image).

    It is one over the diagonal of the inverse covariance matrix. The components that few rows
    cannot pin down enter with their mean eigenvalue, as in probabilistic PCA.
    """
    width, found = spectrum.eigenvectors.shape[1], len(spectrum.eigenvalues)
    count = min(len(spectrum.eigenvectors), MODELLED, rows // 3, found - (found < width))
    squares = spectrum.eigenvectors[:count] ** 2
    precision = (1 / spectrum.eigenvalues[:count]) @ squares
    if count < width:
        rest = spectrum.left_after(count) / (width - count)
        precision += np.maximum(1 - squares.sum(axis=0), 0) / rest
    return rows / (rows - count) / precision


def noise_levels(scaling: Scaling, spectrum: Spectrum, levels: Array | None = None) -> Array:
    """The eigenvalue that each component has to beat: the simulated `levels`, or lower ones.

    The simulation counts all variance as noise, the large components' too, which can hide a clear
    smaller one. So a component also counts, with all before it, if it stands clear of the columns'
    unique variances and of the next component, and holds a share worth the name.
    """
    rows, values = max(round(scaling.effective_rows), 2), spectrum.eigenvalues
    levels = for_each(values, first_levels(scaling) if levels is None else levels)
    width, found = len(_columns(scaling)), count_above_noise(values, levels)
    most = min(len(spectrum.eigenvectors) - 1, min(rows - 1, width) // 2)
    if found >= most:
        return levels
    edge = (1 + np.sqrt(width / rows)) ** 2  # of a noise spectrum (Marchenko and Pastur)
    # A category's indicators predict each other, though they may say nothing of other columns.
    is_indicator = np.broadcast_to(scaling.spread, scaling.origin.shape)[scaling.active] < 1
    unique = np.where(is_indicator, 1, unique_variances(spectrum, rows))
    noise = edge * spectrum.eigenvectors[: most + 1] ** 2 @ unique
    ratios = values[: most + 1] / noise  # of signal to noise
    is_last = values[:most] > GAP * values[1 : most + 1]
    is_last |= (ratios[:-1] > RATIO_GAP * ratios[1:]) & (ratios[1:] < 1)
    is_large = spectrum.shares[:most] > max(LEAST_SHARE, LEAST_ROWS / rows)
    clear = np.flatnonzero((ratios[:-1] > CLEARANCE) & is_last & is_large)
    if len(clear) and (last := clear[-1]) >= found:
        levels[found:] = max(CLEARANCE * noise[last], values[last + 1])
    return levels


def for_each(eigenvalues: Array, levels: Array) -> Array:
    """A level for each eigenvalue. The last one serves for any that have none."""
    return levels[np.minimum(np.arange(len(eigenvalues)), len(levels) - 1)]
