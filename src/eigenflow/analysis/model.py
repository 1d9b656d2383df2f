"""The model: all that scoring new rows needs."""

from dataclasses import dataclass, replace

from eigenflow.analysis.guard import Guard, fit_guard
from eigenflow.analysis.results import Decomposition
from eigenflow.cleaning.results import Cleaned, Recipe
from eigenflow.maths.blocks import Array
from eigenflow.maths.components import count_to_keep
from eigenflow.maths.imputation import Filler
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum
from eigenflow.settings.keys import Settings


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    projection: Projection
    eigenvalues: Array  # all that were found, kept or not
    guard: Guard

    @property
    def judge(self) -> Projection:
        """The components that rows are flagged by."""
        return self.guard.projection or self.projection

    @property
    def recipe_for_new_rows(self) -> Recipe:
        """A gap in a new row is no reason to fit again, so the components predict it."""
        if self.recipe.settings.missing != "error":
            return self.recipe
        return replace(self.recipe, filler=Filler.of_components(self.projection))

    @property
    def components(self) -> int:
        return len(self.projection.eigenvalues)

    @property
    def varying_columns(self) -> list[str]:
        return [self.recipe.columns[j] for j in self.projection.scaling.active]


def projection_of(scaling: Scaling, decomposition: Decomposition, settings: Settings) -> Projection:
    count = count_to_keep(settings.components, decomposition.spectrum, decomposition.noise)
    return Projection.of(scaling, decomposition.spectrum, count, settings.whiten)


def fit_model(
    cleaned: Cleaned, projection: Projection, spectrum: Spectrum, outlier_level: float
) -> Model:
    guard = fit_guard(cleaned.table, projection, spectrum, outlier_level)
    return Model(cleaned.recipe, projection, spectrum.eigenvalues, guard)
