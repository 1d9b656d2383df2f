"""Does a model do as well on the kept columns, or the components, as on all columns?"""

import time
import warnings
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from eigenflow.analysis.decomposition import measure_for_columns, reduce_table
from eigenflow.analysis.results import Decomposition, Screening, Trial
from eigenflow.analysis.screening import screen
from eigenflow.analysis.target import TargetSample, target_sample, with_target
from eigenflow.cleaning.gaps import choose_filler
from eigenflow.maths.blocks import SEED, Array, ordered_map
from eigenflow.maths.components import count_to_keep
from eigenflow.maths.moments import column_moments
from eigenflow.maths.projection import Projection
from eigenflow.maths.sampling import sample_size
from eigenflow.maths.scaling import Scaling
from eigenflow.settings.keys import Settings
from eigenflow.tables.table import Table

FOLDS = 5
LARGE_FOLDS, LARGE_CELLS = 3, 2_000_000  # with this much data, three folds agree closely enough
FEWEST_ROWS = 10
MOST_ROWS = 10_000
COMPONENT_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50)
REPRESENTATIONS = ("all columns", "kept columns", "components", "shortlist")


def _learner(is_class: bool, is_learnable: bool) -> Any:
    # scikit-learn takes longer to import than most steps take to run.
    from sklearn.dummy import DummyClassifier, DummyRegressor
    from sklearn.linear_model import LogisticRegression, RidgeCV

    if not is_learnable:
        return DummyClassifier() if is_class else DummyRegressor()
    if is_class:
        return LogisticRegression(tol=1e-3, class_weight="balanced")
    return RidgeCV(np.logspace(-3, 5, 9))


class _Outcome(NamedTuple):
    rows: Array  # those that were held out
    predicted: Array
    columns: int
    fit_seconds: float
    prepare_seconds: float


class _Fold:
    """One fold of the cross-validation. Everything here learns from the training rows alone."""

    def __init__(
        self,
        table: Table,
        settings: Settings,
        numbers: Array,
        sample: TargetSample,
        train: Array,
        leaks: list[int],
        most: int,
    ) -> None:
        self.settings, self.sample, self.train, self.leaks = settings, sample, train, leaks
        self.most = most
        self.is_class, self.target = bool(table.classes), sample.values[train]
        self.weights = None if sample.weights is None else sample.weights[train]
        training = table.with_rows(numbers[train], self.weights)
        if np.isnan(numbers).any():
            moments = column_moments(numbers[train], self.weights)
            method = "iterative" if settings.missing == "auto" else settings.missing
            filler = choose_filler(training, moments, method, settings.missing_rank)
            assert filler
            recorded, numbers = numbers[train], filler.fill(numbers)
            training = table.with_rows(numbers[train], self.weights)
            training = replace(training, blocks=[replace(training.blocks[0], unfilled=recorded)])
        self.numbers, self.training, self.moments = numbers, training, measure_for_columns(training)

    def _scaling(self, scale: bool) -> Scaling:
        return self.training.scaling(self.moments, scale)

    @cached_property
    def _screening(self) -> Screening | None:
        # A class that this fold lacks would be a constant indicator.
        present, codes = np.unique(self.target, return_inverse=True)
        if len(present) < 2:
            return None
        target, classes = (codes, len(present)) if self.is_class else (self.target, 0)
        groups = None if self.sample.groups is None else self.sample.groups[self.train]
        training = with_target(self.training, target, classes, groups)
        if timeline := self.sample.timeline:
            training = replace(training, timeline=timeline.of_rows(self.train))
        return screen(training, self.settings.selection, None, self.sample.positions[self.train])

    @cached_property
    def _standardized(self) -> Array:
        return self._scaling(True).standardized(self.numbers)

    @cached_property
    def _components(self) -> Array:
        """The scores on as many components as any trial needs."""
        count, scaling = self.most, self._scaling(self.settings.scale)
        if not scaling.varies.any():
            return self.numbers[:, :0]
        spectrum, count = reduce_table(self.training, self.moments, scaling, count)
        # Unscaled scores are whitened, or the model's penalty would depend on the columns' units.
        return Projection.of(scaling, spectrum, count, not scaling.scale).scores(self.numbers)

    def _features(self, representation: str, components: int) -> Array:
        if representation == "components":
            return self._components[:, :components]
        if representation == "all columns":
            return np.delete(self._standardized, self.leaks, axis=1)
        if self._screening is None:
            return self.numbers[:, :0]
        is_short = representation == "shortlist"
        return self._standardized[
            :, self._screening.shortlist.columns if is_short else self._screening.keep
        ]

    def outcome(self, representation: str, components: int, test: Array) -> _Outcome:
        """Fit the estimator to one representation of the training rows, and predict `test`."""
        started = time.perf_counter()
        features = self._features(representation, components)
        if self.is_class and self.numbers.size > LARGE_CELLS:
            features = features.astype(np.float32)  # which halves the time
        is_learnable = bool(features.shape[1]) and len(np.unique(self.target)) > 1
        learner, prepared = _learner(self.is_class, is_learnable), time.perf_counter()
        learner.fit(features[self.train], self.target, sample_weight=self.weights)
        fitted = time.perf_counter()
        predicted = learner.predict(features[test])
        return _Outcome(test, predicted, features.shape[1], fitted - prepared, prepared - started)


def _score(sample: TargetSample, is_class: bool, outcomes: list[_Outcome]) -> float:
    """The predictions' balanced accuracy for classes, or their R squared for a number.

    Errors are set against the variance of all rows, as a fold of a few may have next to none.
    """
    from sklearn.metrics import balanced_accuracy_score

    rows = np.concatenate([outcome.rows for outcome in outcomes])
    predicted = np.concatenate([outcome.predicted for outcome in outcomes])
    values, every = sample.values, sample.weights
    weights = None if every is None else every[rows]
    if is_class:
        return float(balanced_accuracy_score(values[rows], predicted, sample_weight=weights))
    variance = np.average((values - np.average(values, weights=every)) ** 2, weights=every)
    error = np.average((values[rows] - predicted) ** 2, weights=weights)
    return float(1 - error / variance) if variance else 0.0


def _trial(name: str, folds: list[_Outcome], sample: TargetSample, is_class: bool) -> Trial:
    costs = [(fold.columns, fold.fit_seconds, fold.prepare_seconds) for fold in folds]
    columns, fit, prepare = np.mean(costs, axis=0).tolist()
    return Trial(
        representation=name,
        columns=round(columns),
        score=_score(sample, is_class, folds),
        score_sd=float(np.std([_score(sample, is_class, [fold]) for fold in folds], ddof=1)),
        fit_seconds=round(fit, 5),
        prepare_seconds=round(prepare, 5),
        metric="balanced accuracy" if is_class else "R squared",
        model="logistic regression" if is_class else "ridge regression",
        rows=len(sample.values),
        folds=len(folds),
    )


def _splits(sample: TargetSample, is_class: bool, folds: int) -> list[tuple[Array, Array]]:
    """The training and test rows of each cross-validation fold. No fold splits a group."""
    from sklearn import model_selection as splitters

    if sample.timeline and (sample.groups is None or sample.groups.max() < folds - 1):
        return sample.timeline.splits(folds)
    stratify = is_class and np.bincount(sample.values.astype(int)).max() >= folds
    if sample.groups is None:
        kind = splitters.StratifiedKFold if stratify else splitters.KFold
    else:
        folds = min(folds, sample.groups.max() + 1)
        kind = splitters.StratifiedGroupKFold if stratify else splitters.GroupKFold
    if folds < 2:
        return []
    splitter = kind(folds, shuffle=True, random_state=SEED)
    splits = splitter.split(sample.values, sample.values, sample.groups)
    return [(train, test) for train, test in splits if len(train) > 1 and len(test)]


def cross_validate(
    table: Table, decomposition: Decomposition, settings: Settings, leaks: list[int]
) -> tuple[list[Trial], list[Trial]]:
    """Cross-validate an estimator on each representation, and then on ever more components.

    Each fold has as many components as the user gets; the target has no say in that number.
    """
    sample = target_sample(table, sample_size(len(table.columns), most=MOST_ROWS))
    rows, is_class = len(sample.positions), bool(table.classes)
    if rows < FEWEST_ROWS:
        return [], []
    _learner(is_class, True)  # so that no fold's time includes the imports
    numbers = table.unfilled().take(sample.positions)
    numbers[:, leaks] = 0  # a constant column takes no part in anything
    components = count_to_keep(settings.components, decomposition.spectrum, decomposition.noise)

    counts = _counts(components, min(len(decomposition.spectrum.eigenvalues), rows // 2))
    tried = [(name, components) for name in REPRESENTATIONS] + [("components", n) for n in counts]

    def run(split: tuple[Array, Array]) -> dict[tuple[str, int], _Outcome]:
        fold = _Fold(table, settings, numbers, sample, split[0], leaks, max(counts))
        return {own: fold.outcome(*own, split[1]) for own in dict.fromkeys(tried)}

    with warnings.catch_warnings(action="ignore"):  # about rare classes and unfinished convergence
        splits = _splits(sample, is_class, LARGE_FOLDS if numbers.size > LARGE_CELLS else FOLDS)
        if len(splits) < 2:
            return [], []
        folds = list(ordered_map(run, splits))
        trials = [_trial(own[0], [fold[own] for fold in folds], sample, is_class) for own in tried]
    by_count = zip(trials[len(REPRESENTATIONS) :], counts, strict=True)
    return trials[: len(REPRESENTATIONS)], [replace(own, columns=n) for own, n in by_count]


def _counts(kept: int, most: int) -> list[int]:
    """The numbers of components to try: every one at first, then in growing steps."""
    most = min(most, COMPONENT_COUNTS[-1])
    return sorted({kept, most, *(count for count in COMPONENT_COUNTS if count < most)})


def fewest_as_good(trials: list[Trial], by_components: list[Trial]) -> Trial | None:
    """The trial of fewest components that comes within a standard error of all columns."""
    if not trials:
        return None
    least = trials[0].score - trials[0].score_sd / trials[0].folds ** 0.5
    return next((own for own in by_components if own.score >= least), None)
