"""What cleaning gives: the table, the recipe that new rows replay, and an account of it all."""

from dataclasses import dataclass, field

from eigenflow.cleaning.adjusting import Adjustment
from eigenflow.maths.blocks import Array
from eigenflow.maths.correspondence import Margins
from eigenflow.maths.imputation import FillCovariance, Filler
from eigenflow.maths.moments import Moments
from eigenflow.settings.keys import Settings
from eigenflow.tables.coding import Coding
from eigenflow.tables.table import Table


@dataclass(frozen=True)
class Recipe:
    """All that it takes to clean new rows as the fitted rows were cleaned."""

    # `where`, the metadata and the target concern the fit alone: every new row is scored.
    settings: Settings
    columns: list[str]
    comma_usual: bool  # the fitted file's decimal mark was a comma
    bases: dict[str, int]
    filler: Filler | None
    # The numbers and categories that `columns` are made from. Normalising takes more than it gives.
    inputs: list[str]
    total: float | None = None  # for `normalize: total`
    coding: Coding | None = None
    width: int | None = None  # of the fitted table, with every column that it came with
    adjustment: Adjustment | None = None
    margins: Margins | None = None  # for correspondence analysis

    @property
    def keeps_values(self) -> bool:
        """Whether each analysed number is the input's own, but for any `transform`."""
        return not (
            self.settings.normalize or self.settings.difference or self.adjustment or self.margins
        )

    @property
    def numeric_inputs(self) -> list[str]:
        return [name for name in self.inputs if name not in self.settings.categories]


@dataclass(frozen=True)
class ColumnFacts:
    """The role, mean, variance and gaps of every input and derived column.

    NaN where a measure does not apply.
    """

    names: list[str]
    roles: list[str]
    means: Array
    variances: Array
    gaps: Array

    def having(self, *roles: str) -> list[str]:
        """The columns that have any of these roles."""
        return [name for name, role in zip(self.names, self.roles, strict=True) if role in roles]


@dataclass(frozen=True)
class Account:
    """What cleaning found and did, for the summary and the report."""

    name: str  # what messages call the table
    rows: int
    columns: ColumnFacts
    derived: list[str]
    gaps: dict[str, int]  # by analysed column, before any row was dropped or filled
    filled_cells: int
    filtered_rows: int
    incomplete_rows: int
    first_incomplete_ids: list[str]
    rows_without_metadata: int
    decisions: list[str]
    checksums: list[list[str]]  # each input file's name and SHA-256
    descriptions: dict[str, str] = field(default_factory=dict)  # units or question texts
    code_like: list[str] = field(default_factory=list)  # analysed columns that look like codes
    weight_like: list[str] = field(default_factory=list)
    text_labels: list[str] = field(default_factory=list)  # that could be analysed as categories
    unseen: dict[str, int] = field(default_factory=dict)  # rows by `column=value`, if not fitted
    weights: str | None = None
    below_top: int = 0  # columns that `top_columns` left out
    groups_were_found: bool = False
    gross_rows: int | None = None  # with `robust`, how many rows were left out of the fit
    labelled: dict[str, str] = field(
        default_factory=dict
    )  # analysed codes, with their ends' labels
    first_rows: int = 0  # that `difference` dropped
    duplicate_rows: int = 0  # that repeat an earlier one in every analysed column

    @property
    def dropped_rows(self) -> int:
        return self.filtered_rows + self.incomplete_rows + self.first_rows


@dataclass(frozen=True)
class Cleaned:
    """A clean table with its moments, its recipe and the account of its cleaning."""

    table: Table
    moments: Moments  # each column's own
    recipe: Recipe
    account: Account
    # what iterative filling could not know; `moments` include it
    fill_covariance: FillCovariance | None = None


# What a column can be for.
ID, LABEL, TARGET, ANALYSED = "id", "label", "target", "analysed"
CATEGORY, WEIGHTS = "category", "weights"
EXCLUDED, COUNTER, EMPTY, MOSTLY_EMPTY = "excluded", "row counter", "empty", "mostly empty"
