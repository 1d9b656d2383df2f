"""Does a model do as well on the kept columns, or the components, as on all columns?"""

import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from eigenflow.analysis.decomposition import measure, reduce_table
from eigenflow.analysis.results import Trial
from eigenflow.analysis.screening import screen
from eigenflow.analysis.target import target_sample, with_target
from eigenflow.cleaning.gaps import choose_filler
from eigenflow.maths.blocks import SEED, Array, ordered_map
from eigenflow.maths.moments import column_moments
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling
from eigenflow.settings.keys import Settings
from eigenflow.tables.table import Table, table_of

FOLDS = 5
FEWEST_ROWS = 10
SAMPLE_CELLS = 1_000_000


def _learner(is_class: bool, is_learnable: bool) -> Any:
    # scikit-learn takes longer to import than most steps take to run.
    from sklearn.dummy import DummyClassifier, DummyRegressor
    from sklearn.linear_model import LogisticRegression, RidgeCV

    if not is_learnable:
        return DummyClassifier() if is_class else DummyRegressor()
    if is_class:
        return LogisticRegression(tol=1e-3, class_weight="balanced")
    return RidgeCV(np.logspace(-3, 5, 9))


class _Fold:
    """Everything here learns from the training rows alone."""

    def __init__(
        self, table: Table, settings: Settings, numbers: Array, target: Array, train: Array
    ) -> None:
        self.settings, self.target, self.train = settings, target, train
        self.is_class = bool(table.classes)
        training = table_of(numbers[train], table.columns, table.single_precision)
        if np.isnan(numbers).any():
            moments = column_moments(numbers[train])
            filler = choose_filler(training, moments, settings.missing, settings.missing_rank)
            assert filler
            numbers = filler.fill(numbers)
            training = table_of(numbers[train], table.columns, table.single_precision)
        self.numbers, self.training, self.moments = numbers, training, measure(training)

    def _scaling(self, scale: bool) -> Scaling:
        return Scaling.of(self.moments, self.training.precision, scale)

    def all_columns(self) -> Array:
        return self._scaling(True).standardized(self.numbers)

    def kept_columns(self, row_numbers: Array) -> Array:
        # A class that this fold lacks would be a constant indicator.
        present, codes = np.unique(self.target[self.train], return_inverse=True)
        if len(present) < 2:
            return self.numbers[:, :0]
        target, classes = (codes, len(present)) if self.is_class else (self.target[self.train], 0)
        training = with_target(self.training, target, classes)
        chosen = screen(training, self.settings.selection, None, row_numbers[self.train])
        return self.all_columns()[:, chosen.keep]

    def components(self) -> Array:
        scaling, setting = self._scaling(self.settings.scale), self.settings.components
        if not scaling.varies.any():
            return self.numbers[:, :0]
        spectrum, count = reduce_table(self.training, self.moments, scaling, setting)
        # Unscaled scores are whitened, or the model's penalty would depend on the columns' units.
        return Projection.of(scaling, spectrum, count, not scaling.scale).scores(self.numbers)

    def trial(self, represent: Callable[[], Array], test: Array) -> tuple[float, ...]:
        from sklearn.metrics import balanced_accuracy_score, r2_score

        started = time.perf_counter()
        features, known = represent(), self.target[self.train]
        learner = _learner(self.is_class, bool(features.shape[1]) and len(np.unique(known)) > 1)
        prepared = time.perf_counter()
        learner.fit(features[self.train], known)
        fitted = time.perf_counter()
        metric = balanced_accuracy_score if self.is_class else r2_score
        score = metric(self.target[test], learner.predict(features[test]))
        return features.shape[1], score, fitted - prepared, prepared - started


def _trial(name: str, folds: Array, is_class: bool, rows: int) -> Trial:
    columns, score, fit, prepare = folds.mean(axis=0).tolist()
    return Trial(
        representation=name,
        columns=round(columns),
        score=score,
        score_sd=float(folds[:, 1].std(ddof=1)),
        fit_seconds=round(fit, 5),
        prepare_seconds=round(prepare, 5),
        metric="balanced accuracy" if is_class else "R squared",
        model="logistic regression" if is_class else "ridge regression",
        rows=rows,
        folds=len(folds),
    )


def cross_validate(table: Table, settings: Settings) -> list[Trial]:
    from sklearn.model_selection import KFold, StratifiedKFold

    sample = target_sample(table, int(np.clip(SAMPLE_CELLS // len(table.columns), 200, 5000)))
    rows, target, is_class = sample.positions, sample.values, bool(table.classes)
    if len(rows) < FEWEST_ROWS:
        return []
    _learner(is_class, True)  # so that no fold's time includes the imports
    numbers = table.unfilled().take(rows)
    stratify = is_class and np.bincount(target.astype(int)).max() >= FOLDS
    splitter = (StratifiedKFold if stratify else KFold)(FOLDS, shuffle=True, random_state=SEED)

    def run(split: tuple[Array, Array]) -> list[tuple[float, ...]]:
        fold = _Fold(table, settings, numbers, target, split[0])
        ways = (fold.all_columns, lambda: fold.kept_columns(rows), fold.components)
        return [fold.trial(represent, split[1]) for represent in ways]

    with warnings.catch_warnings(action="ignore"):  # about rare classes and unfinished convergence
        trials = np.array(list(ordered_map(run, splitter.split(numbers, target))))
    names = ("all columns", "kept columns", "components")
    return [_trial(name, trials[:, j], is_class, len(rows)) for j, name in enumerate(names)]
