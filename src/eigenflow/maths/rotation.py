"""Varimax and promax, as a matrix by which the loadings are multiplied."""

from dataclasses import dataclass

import numpy as np

from eigenflow.maths.blocks import SEED, Array

MOST_STARTS = 60
WORK = 3e7  # starts times columns times components squared
DAMPING = 0.5  # undamped, the iteration swings to and fro around a very clear structure
PROMAX_POWER = 4


@dataclass(frozen=True)
class Rotation:
    """A varimax or promax rotation: the matrix `turn` that multiplies the loadings."""

    method: str
    turn: Array

    @property
    def correlations(self) -> Array:
        """The correlations between the rotated components."""
        if self.method == "varimax":
            return np.eye(len(self.turn))
        return np.linalg.inv(self.turn.T @ self.turn)

    def scores(self, unit_scores: Array) -> Array:
        """The rotated components' scores, from unrotated scores of unit variance."""
        return unit_scores @ np.linalg.inv(self.turn).T


def nearest_orthogonal(matrices: Array) -> Array:
    left, _, right = np.linalg.svd(matrices)
    return np.asarray(left @ right)


def _unit_rows(loadings: Array) -> Array:
    """Kaiser's normalisation. A column that no component reaches has no say."""
    lengths = np.linalg.norm(loadings, axis=-1, keepdims=True)
    return loadings / np.where(lengths > 1e-14 * lengths.max(), lengths, np.inf)


def climb(loadings: Array, turns: Array, steps: int, tolerance: float) -> Array:
    """Iterate each of a stack of orthogonal `turns` to a local maximum of the varimax criterion."""
    unit = _unit_rows(loadings)
    for _ in range(steps):
        turned = unit @ turns
        squares = turned * turned
        slope = unit.swapaxes(-1, -2) @ (turned * (squares - squares.mean(axis=-2, keepdims=True)))
        size = np.linalg.norm(slope, axis=(-2, -1), keepdims=True) / np.sqrt(turns.shape[-1])
        turns, before = nearest_orthogonal(slope + (DAMPING * size + 1e-12) * turns), turns
        if np.abs(turns - before).max() < tolerance:
            break
    return turns


def _varimax(loadings: Array) -> Array:
    """The orthogonal matrix that maximises the varimax criterion.

    The criterion has local maxima, so the climb starts from many seeded places.
    """
    width, count = loadings.shape
    starts = int(np.clip(WORK / (width * count**2), 2, MOST_STARTS))
    turns = nearest_orthogonal(np.random.default_rng(SEED).normal(size=(starts, count, count)))
    turns[0] = np.eye(count)
    turns = climb(loadings, turns, 300, 1e-4)
    criteria = np.var((_unit_rows(loadings) @ turns) ** 2, axis=1).sum(axis=1)
    return climb(loadings, turns[np.argmax(criteria.round(10))], 5000, 1e-12)


def promax_step(varimax_loadings: Array) -> Array:
    """The oblique turn towards their fourth powers, signs kept (Hendrickson and White)."""
    loadings = varimax_loadings / np.abs(varimax_loadings).max(axis=(-2, -1), keepdims=True)
    turn = np.linalg.pinv(loadings) @ (loadings * np.abs(loadings) ** (PROMAX_POWER - 1))
    turn /= np.linalg.norm(turn, axis=-2, keepdims=True)
    return np.asarray(turn * np.linalg.norm(np.linalg.pinv(turn), axis=-1)[..., None, :])


def rotate(loadings: Array, method: str) -> Rotation:
    """The varimax or promax rotation of the loadings, with its components ordered and signed."""
    turn = _varimax(loadings)
    sums = np.sum((loadings @ turn) ** 2, axis=0)
    turn = turn[:, np.argsort(-(sums / sums.sum()).round(10), kind="stable")]
    if method == "promax":
        turn = turn @ promax_step(loadings @ turn)
    turned = loadings @ turn
    largest = np.argmax(np.abs(turned) >= np.abs(turned).max(axis=0) * (1 - 1e-9), axis=0)
    return Rotation(method, turn * np.sign(turned[largest, np.arange(len(turn))]))
