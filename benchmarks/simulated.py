"""How often the conclusions are right on simulated tables, whose truth is known."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.measure import heading, row
from eigenflow import analyze

TABLES = 40


def _series(seed: int, columns: int, persistence: float) -> pd.DataFrame:
    """750 days of unrelated autoregressive series."""
    shocks = np.random.default_rng(seed).normal(size=(1050, columns))
    table = pd.DataFrame(lfilter([1], [1, -persistence], shocks, axis=0)[300:]).add_prefix("x")
    return table.assign(day=pd.date_range("2020-01-01", periods=len(table)))


def _time() -> None:
    measures = "With a pattern", "Columns significant", "Median R²", "Median of later rows flagged"
    heading(f"{TABLES} tables of 500 days, and 250 later ones", "Unrelated series", *measures)
    for name, columns, persistence in [("20, AR(1) 0.98", 20, 0.98), ("8 random walks", 8, 1)]:
        found = []
        for seed in range(TABLES):
            table = _series(seed, columns, persistence)
            analysis = analyze(table[:500], target="x0")
            found.append(
                [
                    analysis.summary["components_above_noise"] > 0,
                    analysis.selection["keep"].mean(),
                    analysis.evaluation["score"].iloc[0],
                    analysis.project(table[500:])["outlier"].mean(),
                ]
            )
        patterns, kept, scores, flagged = np.array(found).T
        medians = f"{np.median(scores):.2f}", f"{np.median(flagged):.1%}"
        row(name, int(patterns.sum()), f"{kept.mean():.1%}", *medians)


def _planted(rng: np.random.Generator) -> np.ndarray:
    factors = rng.normal(size=(300, 3)) * [4, 1.5, 0.8]
    return factors @ rng.normal(size=(3, 12)) + 0.5 * rng.normal(size=(300, 12))


def _patterns() -> None:
    heading(f"The right number of patterns, of {TABLES} tables", "Table", "Scaled", "Unscaled")
    for name, make, truth in [
        ("Factors of strength 4, 1.5 and 0.8 in 300 × 12", _planted, 3),
        ("Normal noise, 100 × 15", lambda rng: rng.normal(size=(100, 15)), 0),
        ("Log-normal noise, 100 × 15", lambda rng: rng.lognormal(size=(100, 15)), 0),
    ]:
        tables = [make(np.random.default_rng(1000 + seed)) for seed in range(TABLES)]
        counts = [
            [analyze(t, scale=s)._analysis.above_noise for t in tables] for s in (True, False)
        ]
        row(name, *(own.count(truth) for own in counts))


def run() -> None:
    _time()
    _patterns()
