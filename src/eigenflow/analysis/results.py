"""What each step of an analysis gives. Plain values and arrays, so that they load quickly."""

from dataclasses import dataclass, field

from eigenflow.analysis.drift import Drift
from eigenflow.maths.blocks import Array
from eigenflow.maths.dependencies import Dependency
from eigenflow.maths.moments import Moments
from eigenflow.maths.spectrum import Spectrum


@dataclass(frozen=True)
class Products:
    """A tall table's cross-products, a wide table's Gram matrix, or, if it is huge, neither."""

    moments: Moments  # with the diagonal alone if the table is wide
    gram: Array | None = None
    is_exact: bool = True  # False if the Gram matrix allows for the errors of filled cells


@dataclass(frozen=True)
class Decomposition:
    """A spectrum, with the eigenvalues that noise alone would reach."""

    spectrum: Spectrum
    noise: Array  # the eigenvalue that each component has to beat
    is_lowered: bool = False  # whether any is less than unrelated columns would reach


@dataclass(frozen=True)
class GroupMoments:
    """For each value of a label: its rows, and their weighted scores on the shown components."""

    names: list[str]
    rows: Array
    weights: Array
    effective_rows: Array
    means: Array
    squares: Array  # about those means


@dataclass(frozen=True)
class LabelAssociation:
    label: str
    kind: str
    values: Array  # per kept component: Pearson's r or eta squared, or NaN
    adjusted: Array  # the share of variance explained, less what chance alone would give
    strength: float | None  # on PC1 and PC2; None for a constant or nearly unique label
    tracked_by: int | None = None  # the component that follows it beyond doubt
    tracking: list[int] = field(default_factory=list)  # all that do, the closest first
    groups: GroupMoments | None = None

    @property
    def shares(self) -> Array:
        """Of each component's variance, before any allowance for chance."""
        return self.values**2 if self.kind == "number" else self.values


@dataclass(frozen=True)
class Shortlist:
    """Columns in the order chosen, with the cumulative share of variance that they explain."""

    columns: list[int]  # in the order chosen
    cumulative: list[float]  # the share of the table's variance, or of the target's, so far


@dataclass(frozen=True)
class Determined:
    """A category whose every value follows from other columns."""

    columns: list[int]
    terms: list[int]


@dataclass(frozen=True)
class Dimension:
    """The table's rank and dimension, and the columns that follow from others."""

    rank: int | None
    dimension: int | None
    rank_bounded_by_rows: bool
    dependencies: list[Dependency]
    sparse: list[int]  # columns that add no dimension only because so few rows differ in them
    determined: list[Determined]
    searched: int | None = None  # how many columns were tried for inexact dependencies, if not all

    @property
    def redundant(self) -> dict[int, list[int]]:
        """Each column that adds no dimension, with the columns that it follows from."""
        found = {d.column: d.equation.terms for d in self.dependencies if d.kind != "near"}
        return found | {j: whole.terms for whole in self.determined for j in whole.columns}


@dataclass(frozen=True)
class Screening:
    """Each analysed column, judged against the target."""

    covariance: Array
    correlation: Array
    keep: Array
    reasons: list[str]
    shortlist: Shortlist

    def kept(self, columns: list[str]) -> list[str]:
        return [name for name, keep in zip(columns, self.keep, strict=True) if keep]


@dataclass(frozen=True)
class Trial:
    """One representation's cross-validated score: a row of evaluation.csv."""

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
class NewRow:
    id: str
    excess: float
    reason: str | None


@dataclass(frozen=True)
class Course:
    """Every flagged new row, and evenly spaced others, for a control chart."""

    along: str  # the time column, or "row"
    places: Array  # row numbers from 1, times, or for dates microseconds from 1970
    has_dates: bool
    parts: Array  # T², Q and moved constants, each as a multiple of its limit


@dataclass(frozen=True)
class NewRows:
    """What became of a further table."""

    rows: int
    dropped_rows: int
    filled_cells: int
    decisions: list[str]
    sha256: str | None
    outliers: int
    blamed: dict[str, int]  # the columns that are most often first in a flagged row's reason
    moved: dict[str, int]  # likewise, those that were constant in the fitted rows
    unseen: dict[str, int]  # the rows with each `column=value` that no fitted row has
    course: Course
    worst: list[NewRow]
    drift: Drift


@dataclass(frozen=True)
class Excerpts:
    """The little that figures need of the table itself."""

    heat_map_columns: list[str]
    heat_map: Array
    pairs: list[Array]  # for each of `figures: pairs`, two columns of a sample of the rows
    rebuilt_from: list[int]  # with `image`: numbers of components,
    pictures: Array  # and some rows as rebuilt from each number, then as they are
