"""The model: all that scoring new rows needs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigenflow.analysis.clustering import fit_clusters
from eigenflow.analysis.drift import fit_baseline
from eigenflow.analysis.orienting import signs_for
from eigenflow.analysis.outlier_model import OutlierModel, fit_outlier_model
from eigenflow.base.names import component_names, short_names, unused_name
from eigenflow.cleaning.results import Cleaned, Recipe
from eigenflow.maths.blocks import Array
from eigenflow.maths.clusters import Clusters
from eigenflow.maths.drift import Baseline
from eigenflow.maths.imputation import Filler
from eigenflow.maths.projection import Projection
from eigenflow.maths.rotation import Rotation, rotate
from eigenflow.maths.spectrum import Spectrum
from eigenflow.settings.keys import Settings
from eigenflow.tables.table import Table

NAME_LENGTH = 60  # of a column, in a flag's reason
SALIENT = 0.3  # the loading from which a column is said to load on a component


@dataclass(frozen=True)
class Shown:
    """The kept components as findings and figures speak of them: after any rotation."""

    names: list[str]
    shares: Array  # of the whole variance
    loadings: Array  # a row per varying column, in units of its deviation
    contributions: Array  # likewise; each component's add up to 1
    score_variances: Array

    def by_home(self, count: int | None = None) -> Array:
        """The varying columns, under the component that each loads on most, strongest first.

        Only the first `count` components are looked at. Those that load on none come last.
        """
        loadings = np.abs(self.loadings[:, :count])
        sizes, homes = loadings.max(axis=1), loadings.argmax(axis=1)
        return np.lexsort([-sizes.round(12), homes, sizes < SALIENT])

    def ranked(self, component: int) -> Array:
        """The varying columns by their contribution to it. In a tie, the earlier comes first."""
        return np.argsort(-self.contributions[:, component].round(12), kind="stable")


@dataclass(frozen=True)
class Model:
    """A fitted PCA: the cleaning recipe, the projection, outlier limits and any rotation."""

    recipe: Recipe
    projection: Projection
    eigenvalues: Array  # all that were found, kept or not
    outlier_model: OutlierModel
    rotation: Rotation | None = None
    clusters: Clusters | None = None
    baseline: Baseline | None = None  # of the shown components, and then of the columns

    @cached_property
    def shown(self) -> Shown:
        projection, variances = self.projection, self.projection.scaling.variances
        if not self.rotation:
            values = projection.eigenvalues
            return Shown(
                component_names(len(values)),
                values / variances.sum(),
                projection.correlations(),
                projection.loadings**2 / values,
                values / projection.score_units**2,
            )
        turned = projection.loadings @ self.rotation.turn
        # Correlated components share some variance. Split this way, their shares still add up.
        own = np.diag(self.rotation.correlations @ turned.T @ turned)
        return Shown(
            component_names(len(own), "RC"),
            own / variances.sum(),
            turned / np.sqrt(variances)[:, None],
            turned**2 / np.sum(turned**2, axis=0),
            np.ones(len(own)),
        )

    def category_means(self) -> Array:
        """For each column that is an indicator, the mean scores of the rows that have its value."""
        projection = self.projection
        sizes = projection.eigenvalues / projection.score_units
        return projection.eigenvectors.T * sizes / projection.scaling.divisor[:, None]

    def column_coordinates(self) -> Array:
        """In correspondence analysis, each varying column's principal coordinates."""
        assert self.recipe.margins
        masses = self.recipe.margins.masses[self.projection.scaling.active]
        return np.asarray(self.projection.loadings / np.sqrt(masses)[:, None])

    def shown_scores(self, scores: Array) -> Array:
        """The scores after any rotation."""
        if not self.rotation:
            return scores
        units = self.projection.score_units / np.sqrt(self.projection.eigenvalues)
        return self.rotation.scores(scores * units)

    @property
    def cluster_label(self) -> str:
        settings = self.recipe.settings
        return unused_name("cluster", [str(settings.id), *settings.labels])

    def cluster_numbers(self, scores: Array) -> Array:
        """Each row's cluster, from 1. Whitening has no say in it."""
        assert self.clusters
        return self.clusters.of(scores * self.projection.score_units) + 1

    @property
    def judge(self) -> Projection:
        """The components that rows are flagged by."""
        return self.outlier_model.projection or self.projection

    @property
    def recipe_for_new_rows(self) -> Recipe:
        """The cleaning recipe for new rows, with a filler where the fit refused gaps.

        A gap in a new row is no reason to fit again, so the components predict it.
        """
        if self.recipe.settings.missing != "error":
            return self.recipe
        return replace(self.recipe, filler=Filler.of_components(self.projection))

    @property
    def components(self) -> int:
        return len(self.projection.eigenvalues)

    @cached_property
    def short_columns(self) -> list[str]:
        """The columns' names, shortened for display."""
        return short_names(self.recipe.columns, NAME_LENGTH)

    @cached_property
    def varying_columns(self) -> list[str]:
        return [self.recipe.columns[j] for j in self.projection.scaling.active]


def _rotated(table: Table, model: Model, method: str, orient: dict[str, str]) -> Model:
    rotation = rotate(model.projection.loadings, method)
    turned = replace(model, rotation=rotation)
    loadings = dict(zip(model.varying_columns, turned.shown.loadings, strict=True))
    signs = signs_for(
        orient,
        "RC",
        table,
        loadings,
        lambda rows: turned.shown_scores(model.projection.scores(rows)),
    )
    return replace(model, rotation=replace(rotation, turn=rotation.turn * signs))


def fit_model(
    cleaned: Cleaned, projection: Projection, spectrum: Spectrum, settings: Settings
) -> Model:
    """The model of a projection: with outlier limits, a baseline, and any rotation and clusters."""
    table = cleaned.table
    outlier_model = fit_outlier_model(table, projection, spectrum, settings.outlier_level)
    model = Model(cleaned.recipe, projection, spectrum.eigenvalues, outlier_model)
    if settings.rotation:
        model = _rotated(table, model, settings.rotation, settings.orient)
    if settings.clusters:
        model = replace(model, clusters=fit_clusters(table, projection, settings.clusters))
    return replace(model, baseline=fit_baseline(table, model))
