"""What each step of an analysis gives. Plain values and arrays, so that they load quickly."""

from dataclasses import dataclass

from eigenflow.maths.blocks import Array
from eigenflow.maths.dependencies import Dependency
from eigenflow.maths.moments import Moments
from eigenflow.maths.spectrum import Spectrum


@dataclass(frozen=True)
class Products:
    """A tall table's cross-products, or a wide table's Gram matrix."""

    moments: Moments  # with the diagonal alone if the table is wide
    gram: Array | None = None


@dataclass(frozen=True)
class Decomposition:
    spectrum: Spectrum
    noise: Array  # the eigenvalue that each component has to beat


@dataclass(frozen=True)
class LabelAssociation:
    label: str
    kind: str
    values: Array  # per kept component: Pearson's r or eta squared, or NaN
    adjusted: Array  # the share of variance explained, less what chance alone would give
    strength: float | None  # on PC1 and PC2; None for a constant or nearly unique label


@dataclass(frozen=True)
class Dimension:
    rank: int | None
    dimension: int
    rank_bounded_by_rows: bool
    dependencies: list[Dependency]

    @property
    def redundant(self) -> dict[int, list[int]]:
        """Each column that adds no dimension, with the columns that it follows from."""
        return {d.column: d.equation.terms for d in self.dependencies if d.kind != "near"}


@dataclass(frozen=True)
class Screening:
    """Each analysed column, judged against the target."""

    covariance: Array
    correlation: Array
    keep: Array
    reasons: list[str]

    def kept(self, columns: list[str]) -> list[str]:
        return [name for name, keep in zip(columns, self.keep, strict=True) if keep]


@dataclass(frozen=True)
class Trial:
    """A row of evaluation.csv."""

    representation: str
    columns: int
    score: float
    score_sd: float
    fit_seconds: float
    prepare_seconds: float
    metric: str
    model: str
    rows: int
    folds: int


@dataclass(frozen=True)
class NewRows:
    """What became of a further table."""

    rows: int
    dropped_rows: int
    filled_cells: int
    decisions: list[str]
    sha256: str | None


@dataclass(frozen=True)
class Excerpts:
    """The little that figures need of the table itself."""

    heat_map_columns: list[str]
    heat_map: Array
    pairs: list[Array]  # for each of `figures: pairs`, two columns of a sample of the rows
    rebuilt_from: list[int]  # with `image`: numbers of components,
    pictures: Array  # and some rows as rebuilt from each number, then as they are
