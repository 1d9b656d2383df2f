"""Stage: does a model do as well on the kept columns, or the components, as on all columns?"""

import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.metrics import balanced_accuracy_score, r2_score
from sklearn.model_selection import KFold, StratifiedKFold

from eigenflow.estimators.pca import PCA
from eigenflow.maths.blocks import SEED, Array, ordered_map
from eigenflow.maths.imputation import Filler, fit_filler
from eigenflow.maths.moments import column_moments
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.selection import Thresholds, select_in_memory
from eigenflow.stages.target import target_sample
from eigenflow.table import Table
from eigenflow.writers import write_rows

FOLDS = 5
FEWEST_ROWS = 10
SAMPLE_CELLS = 1_000_000
HEADER = [
    "representation",
    "columns",
    "score",
    "score_sd",
    "fit_seconds",
    "prepare_seconds",
    "metric",
    "model",
    "rows",
    "folds",
]


class _Fold:
    """Everything here learns from the training rows alone."""

    def __init__(
        self,
        table: Table,
        settings: dict[str, Any],
        rows: Array,
        numbers: Array,
        target: Array,
        train: Array,
    ) -> None:
        self.table, self.settings, self.target, self.train = table, settings, target, train
        self.rows, moments = rows, column_moments(numbers[train])
        if np.isnan(numbers).any():
            filler = Filler.of_means(moments)
            if settings["missing"] == "iterative":
                varies = Scaling.of(moments, table.precision, True).varies
                filler = fit_filler(numbers[train], moments, varies, settings["missing_rank"])
            numbers = filler.fill(numbers)
            moments = column_moments(numbers[train])
        self.numbers, self.scaling = numbers, Scaling.of(moments, table.precision, True)

    def all_columns(self) -> Array:
        return self.scaling.standardized(self.numbers)

    def kept_columns(self) -> Array:
        table, train = self.table, self.train
        if len(np.unique(self.target[train])) < 2:
            return self.numbers[:, :0]
        # A class that this fold lacks would be a constant indicator.
        present, codes = np.unique(self.target[train], return_inverse=True)
        target, classes = (codes, len(present)) if table.classes else (self.target[train], 0)
        thresholds = Thresholds(**self.settings["selection"])
        chosen = select_in_memory(
            table.columns,
            self.numbers[train],
            table.precision,
            target,
            classes,
            self.rows[train],
            thresholds,
        )
        return self.all_columns()[:, chosen.keep]

    def components(self) -> Array:
        if not self.scaling.varies.any():
            return self.numbers[:, :0]
        wanted = self.settings["components"]
        if isinstance(wanted, int):
            wanted = min(wanted, len(self.train), self.numbers.shape[1])
        # Unscaled scores are whitened, or the model's penalty would depend on the columns' units.
        pca = PCA(wanted, scale=self.settings["scale"], whiten=not self.settings["scale"])
        return pca.fit(self.numbers[self.train]).transform(self.numbers)

    def trial(self, represent: Any, test: Array) -> tuple[float, ...]:
        started = time.perf_counter()
        features, known = represent(), self.target[self.train]
        prepared = time.perf_counter()
        learnable = features.shape[1] and len(np.unique(known)) > 1
        if self.table.classes:
            model = (
                LogisticRegression(tol=1e-3, class_weight="balanced")
                if learnable
                else DummyClassifier()
            )
        else:
            model = RidgeCV(np.logspace(-3, 5, 9)) if learnable else DummyRegressor()
        model.fit(features[self.train], known)
        fitted = time.perf_counter()
        metric = balanced_accuracy_score if self.table.classes else r2_score
        score = metric(self.target[test], model.predict(features[test]))
        return features.shape[1], score, fitted - prepared, prepared - started


def evaluate(table: Table, settings: dict[str, Any], path: Path) -> None:
    size = int(np.clip(SAMPLE_CELLS // len(table.columns), 200, 5000))
    rows, target, _ = target_sample(table, size)
    if len(rows) < FEWEST_ROWS:
        return write_rows(path, HEADER, [])
    numbers = table.unfilled().take(rows)
    stratify = table.classes and np.bincount(target.astype(int)).max() >= FOLDS
    splitter = (StratifiedKFold if stratify else KFold)(FOLDS, shuffle=True, random_state=SEED)

    def run(split: tuple[Array, Array]) -> list[tuple[float, ...]]:
        fold = _Fold(table, settings, rows, numbers, target, split[0])
        return [
            fold.trial(f, split[1]) for f in (fold.all_columns, fold.kept_columns, fold.components)
        ]

    with warnings.catch_warnings(action="ignore"):  # about rare classes and unfinished convergence
        trials = np.array(list(ordered_map(run, splitter.split(numbers, target))))
    method = (
        ("balanced accuracy", "logistic regression")
        if table.classes
        else ("R squared", "ridge regression")
    )
    results = []
    for name, folds in zip(
        ("all columns", "kept columns", "components"), trials.swapaxes(0, 1), strict=True
    ):
        columns, score, fit, prepare = folds.mean(axis=0).tolist()
        spread = float(folds[:, 1].std(ddof=1))
        results.append(
            [
                name,
                round(columns),
                score,
                spread,
                round(fit, 5),
                round(prepare, 5),
                *method,
                len(rows),
                FOLDS,
            ]
        )
    return write_rows(path, HEADER, results)
