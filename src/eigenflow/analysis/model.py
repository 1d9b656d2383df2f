"""The model: all that scoring new rows needs."""

from dataclasses import dataclass

from eigenflow.analysis.results import Decomposition
from eigenflow.cleaning.results import Recipe
from eigenflow.maths.blocks import Array
from eigenflow.maths.components import count_to_keep
from eigenflow.maths.outliers import Limits, outlier_limits
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling
from eigenflow.settings.keys import Settings


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    projection: Projection
    eigenvalues: Array  # all that were found, kept or not
    fitted_limits: Limits
    new_limits: Limits

    @property
    def components(self) -> int:
        return len(self.projection.eigenvalues)

    @property
    def varying_columns(self) -> list[str]:
        return [self.recipe.columns[j] for j in self.projection.scaling.active]


def fit_model(
    recipe: Recipe, scaling: Scaling, decomposition: Decomposition, settings: Settings
) -> Model:
    spectrum = decomposition.spectrum
    count = count_to_keep(settings.components, spectrum, decomposition.noise)
    return Model(
        recipe,
        Projection.of(scaling, spectrum, count, settings.whiten),
        spectrum.eigenvalues,
        *outlier_limits(scaling, spectrum, count, settings.outlier_level),
    )
