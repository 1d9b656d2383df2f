"""Whether a label accounts for some responses: analysis of variance, for each and for all."""

import numpy as np

from eigenflow.maths.blocks import SEED, Array

PERMUTED_CELLS = 3_000_000
FEWEST_PERMUTATIONS, MOST_PERMUTATIONS = 199, 9999
COMMONEST = 30


def design_of(values: Array, is_number: bool, weights: Array) -> Array:
    """Orthonormal columns that span a number, or codes' commonest values, in weighted rows."""
    columns = values[:, None]
    if not is_number:
        counts = np.bincount(values.astype(int))
        commonest = np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), COMMONEST)]
        columns = (columns == commonest).astype(float)
    centred = weighted_about_mean(columns, weights)
    sizes, directions = np.linalg.eigh(centred.T @ centred)
    spans = sizes > 1e-10 * max(sizes[-1], 1e-300)
    return np.asarray(centred @ directions[:, spans] / np.sqrt(sizes[spans]))


def weighted_about_mean(responses: Array, weights: Array) -> Array:
    return np.asarray(
        (responses - np.average(responses, axis=0, weights=weights)) * np.sqrt(weights)[:, None]
    )


def chance_of_share(share: Array | float, terms: float, left: Array | float) -> Array:
    """The F test's p-value for a share of variance, with these degrees of freedom."""
    from scipy.special import betainc  # slow to import

    return np.where(
        np.greater(left, 0),
        betainc(np.maximum(left, 1e-9) / 2, terms / 2, np.clip(1 - share, 0, 1)),
        1,
    )


def chance_of_all(share: float, variances: Array, terms: float, left: float) -> float:
    """The p-value for a share of uncorrelated responses together, by Box's approximation."""
    responses = variances.sum() ** 2 / (variances @ variances)
    return float(chance_of_share(share, terms * responses, left * responses))


def chance_by_permuting(design: Array, responses: Array, weights: Array) -> float:
    """How often shuffled rows are accounted for as well. 0 if none is, of the 199 or more tried."""
    count = int(np.clip(PERMUTED_CELLS / responses.size, FEWEST_PERMUTATIONS, MOST_PERMUTATIONS))
    rng, rows = np.random.default_rng(SEED), np.arange(len(responses))
    shuffled = responses[np.vstack([rows, rng.permuted(np.tile(rows, (count, 1)), axis=1)])]
    shuffled -= (weights @ shuffled)[:, None] / weights.sum()
    shuffled *= np.sqrt(weights)[:, None]
    shares = np.sum((design.T @ shuffled) ** 2, axis=(1, 2)) / np.einsum(
        "ijk,ijk->i", shuffled, shuffled
    )
    hits = int(np.sum(shares[1:] >= shares[0] * (1 - 1e-9)))
    return (hits + 1) / (count + 1) if hits else 0


def sums_by_unit(values: Array, units: Array) -> Array:
    """A row for each unit, in their order: the sum of its rows."""
    sizes = np.unique(units, return_counts=True)[1]
    return np.add.reduceat(values[np.argsort(units, kind="stable")], np.cumsum(sizes) - sizes)


def design_effect(design: Array, centred: Array, units: Array) -> Array:
    """For each response, how many rows are worth one as evidence, if those of a unit are alike."""
    together, apart = np.zeros((2, centred.shape[1]))
    for term in design.T:
        products = term[:, None] * centred
        together += np.sum(sums_by_unit(products, units) ** 2, axis=0)
        apart += np.sum(products**2, axis=0)
    return np.maximum(together / np.maximum(apart, 1e-300), 1)
