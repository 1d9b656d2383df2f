"""The steps of an analysis, and what each is made from. The workflow's rules follow from this.

Slow libraries are imported in the steps that use them, since every job loads this module.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenflow.analysis import decomposition, scoring
from eigenflow.analysis.certainty import Certainty, assess
from eigenflow.analysis.comparison import GroupFit, compare_groups
from eigenflow.analysis.differences import Differences, find_differences
from eigenflow.analysis.dimension import curvature, find_dimension, shortlist_for_variance
from eigenflow.analysis.excerpts import take_excerpts
from eigenflow.analysis.formulas import Leaks, find_leaks, formula_columns
from eigenflow.analysis.graph import step
from eigenflow.analysis.inputs import Inputs
from eigenflow.analysis.model import Model, fit_model
from eigenflow.analysis.orienting import oriented
from eigenflow.analysis.results import (
    Decomposition,
    Dimension,
    Excerpts,
    NewRows,
    Products,
    Screening,
    Shortlist,
    Trial,
)
from eigenflow.analysis.scoring import ScoredBlock, Scoring
from eigenflow.base.names import respelled
from eigenflow.cleaning.results import Account, Cleaned
from eigenflow.maths.components import count_to_keep
from eigenflow.maths.formulas.checking import Formula
from eigenflow.maths.intrinsic import IntrinsicDimension
from eigenflow.maths.moments import Moments
from eigenflow.maths.noise import count_above_noise
from eigenflow.maths.projection import Projection
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum
from eigenflow.reading.instructions import Instructions
from eigenflow.settings.keys import Settings, for_cleaning, for_parsing
from eigenflow.tables.stores import Store, StoredNumbers
from eigenflow.tables.table import Table

if TYPE_CHECKING:
    from eigenflow.reading.parsed_file import ParsedFile

type Blocks = Iterable[ScoredBlock]


def has_target(settings: Settings) -> bool:
    return bool(settings.target)


class Analysis:
    """One table's analysis. Each step is worked out when it is first asked for.

    `store` holds the blocks of rows that steps make, and `stored` loads steps that are done.
    """

    def __init__(
        self,
        settings: Settings,
        inputs: Inputs | None = None,
        store: Store | None = None,
        stored: Mapping[str, Callable[[], Any]] | None = None,
    ) -> None:
        self.settings, self.inputs = settings, inputs or Inputs()
        self.store, self.stored = store or Store(), stored or {}

    @step(keys=for_parsing)
    def parsed(self) -> list[ParsedFile]:
        """The table's files, as blocks of numbers and text."""
        return [
            part.parse(Instructions.of(self.settings, part.read), self.store.within(str(number)))
            for number, part in enumerate(self.inputs.table)
        ]

    @step("parsed", keys=for_cleaning)
    def cleaned(self) -> Cleaned:
        """One table without gaps, and an account of what that took."""
        from eigenflow.analysis.robust import without_gross_outliers
        from eigenflow.cleaning.build import clean

        metadata = [
            own.parse(Instructions.for_metadata(own.read), Store()) for own in self.inputs.metadata
        ]
        cleaned = clean(self.parsed, metadata, self.settings, self.store)
        return without_gross_outliers(cleaned, self.settings, self.store)

    @step("cleaned", keys=["scale"])
    def scaling(self) -> Scaling:
        """Each column's centre and scale."""
        moments, name = self.cleaned.moments, self.account.name
        return decomposition.standardize(self.table, moments, self.settings.scale, name)

    @step("cleaned")
    def partial_moments(self) -> Iterable[Moments]:
        """The cross-products of each file, where jobs have accumulated them apart."""
        return []

    def accumulate(self, files: list[int]) -> Moments | None:
        """These files' part of `partial_moments`."""
        return decomposition.measure_files(self.table, files)

    @step("cleaned", "scaling", "partial_moments")
    def products(self) -> Products:
        """The cross-products of the columns, or of the rows if those are fewer."""
        return decomposition.products_of(self.cleaned, self.scaling, self.partial_moments)

    @step("cleaned", "scaling", "products", keys=["components", "spectrum"])
    def decomposition(self) -> Decomposition:
        """The eigenvalues and eigenvectors, and what noise alone would reach."""
        return decomposition.decompose(self.cleaned, self.products, self.scaling, self.settings)

    @cached_property
    def projection(self) -> Projection:
        """The components that are kept."""
        count = count_to_keep(self.settings.components, self.spectrum, self.decomposition.noise)
        kept = Projection.of(self.scaling, self.spectrum, count, self.settings.whiten)
        if margins := self.cleaned.recipe.margins:
            kept = replace(kept, unit=margins.unit)
        return oriented(self.table, kept, self.settings.orient)

    @step("cleaned", "scaling", "decomposition", keys=["components", "whiten", "orient"])
    def partial_scores(self) -> Mapping[str, StoredNumbers]:
        """By each block's first row, its scores, where jobs have computed them apart."""
        return {}

    def score_files(self, files: list[int]) -> Mapping[str, StoredNumbers]:
        """These files' part of `partial_scores`."""
        return scoring.score_blocks(self.table.of_files(files), self.projection, self.store)

    @step(
        "cleaned",
        "scaling",
        "decomposition",
        keys=["components", "whiten", "orient", "outlier_level", "rotation", "clusters"],
    )
    def model(self) -> Model:
        """All that scoring new rows needs."""
        return fit_model(self.cleaned, self.projection, self.spectrum, self.settings)

    def scored_blocks(self) -> Blocks:
        """Every row's scores and distances. Each call is a pass over the table."""
        return scoring.fitted_blocks(self.table, self.model, self.partial_scores)

    @step("cleaned", "model", "partial_scores")
    def scoring(self) -> Scoring:
        """What a pass over the scores shows: unusual rows, a sample, and ties to the labels."""
        return self.gather(self.scored_blocks())

    def gather(self, blocks: Blocks) -> Scoring:
        """Compute `scoring` from a pass that the caller makes for reasons of its own."""
        self.scoring = scoring.gather(self.table, self.model, blocks)
        return self.scoring

    @step("cleaned", "products", "decomposition", "model", "scoring")
    def certainty(self) -> Certainty:
        """Intervals for the components' shares and loadings."""
        moments, sample = self.products.moments, self.scoring.sample
        return assess(self.table, moments, self.spectrum, self.model, sample)

    @step("cleaned", "model", "scoring")
    def label_tests(self) -> Differences:
        """Whether each label's groups differ, and how."""
        return find_differences(self.cleaned, self.model, self.scoring)

    @step("cleaned", "model", when=lambda settings: settings.compare)
    def group_fits(self) -> list[GroupFit]:
        """The components of each group that is to be compared."""
        if not self.settings.compare:
            return []
        (label,) = respelled([self.settings.compare], [self.table.id, *self.table.labels])
        return compare_groups(self.table, self.model, label)

    @step("cleaned", "products", "decomposition", keys=["near_r2"])
    def dimension(self) -> Dimension:
        """The rank, and the columns that are linear in others."""
        moments, rank = self.products.moments, self.spectrum.rank
        return find_dimension(self.table, moments, rank, self.settings.near_r2)

    @step("cleaned", "dimension")
    def formulas(self) -> list[Formula]:
        """The columns that are computed from others."""
        return formula_columns(self.cleaned, self.dimension)

    @step("cleaned", "scaling")
    def curvature(self) -> IntrinsicDimension | None:
        """The rows' intrinsic dimension, if they lie on a curved surface."""
        return curvature(self.table, self.scaling)

    @step("cleaned", "scaling", "products", "decomposition", "formulas")
    def best_columns(self) -> Shortlist | None:
        """Without a target, a few columns that reproduce the variance."""
        if self.table.target:
            return None
        measured = self.table, self.products.moments, self.scaling
        return shortlist_for_variance(*measured, self.spectrum, self.formulas)

    @step("cleaned")
    def leaks(self) -> Leaks:
        """The columns that give the target away."""
        return find_leaks(self.cleaned) if self.table.target else Leaks()

    @property
    def barred(self) -> list[int]:
        """The leaking columns, unless the settings accept them."""
        return [] if "leaks" in self.settings.accept else self.leaks.columns

    @step("cleaned", "dimension", "leaks", keys=["selection"], when=has_target)
    def screening(self) -> Screening | None:
        """Each column, judged against the target."""
        if not self.table.target:
            return None
        from eigenflow.analysis.screening import screen

        redundant = self.dimension.redundant
        return screen(self.table, self.settings.selection, redundant, leaks=self.barred)

    @cached_property
    def _cross_validated(self) -> tuple[list[Trial], list[Trial]]:
        from eigenflow.analysis.validation import cross_validate

        return cross_validate(self.table, self.decomposition, self.settings, self.barred)

    @step("cleaned", "decomposition", "leaks", keys=["components", "selection"], when=has_target)
    def validation(self) -> list[Trial]:
        """Cross-validated scores, with and without reducing the table."""
        return self._cross_validated[0] if self.table.target else []

    @step("cleaned", "decomposition", "leaks", keys=["components", "selection"], when=has_target)
    def by_components(self) -> list[Trial]:
        """Cross-validated scores with ever more components."""
        return self._cross_validated[1] if self.table.target else []

    @cached_property
    def new_tables(self) -> dict[str, Cleaned]:
        """By its stem, each `project` file, cleaned as the fitted rows were."""
        from eigenflow.analysis.new_rows import clean_new_input

        return {
            stem: clean_new_input(own, self.model, self.store.within(f"new-{number}"))
            for number, (stem, own) in enumerate(self.inputs.new_tables.items())
        }

    @step("model")
    def new_rows(self) -> dict[str, NewRows]:
        """By its stem, how each `project` file compares with the fitted rows."""
        if not self.inputs.new_tables:
            return {}
        from eigenflow.analysis.new_rows import judge_new_rows

        return {stem: judge_new_rows(new, self.model) for stem, new in self.new_tables.items()}

    @step("cleaned", "products", "decomposition", "model", keys=["figures", "image"])
    def excerpts(self) -> Excerpts:
        """The little that figures need of the table itself."""
        moments = self.products.moments
        return take_excerpts(self.table, moments, self.spectrum, self.model, self.settings)

    @property
    def table(self) -> Table:
        return self.cleaned.table

    @property
    def labels(self) -> dict[str, str]:
        """The table's labels and any that numbers its clusters, each with its kind."""
        return scoring.label_kinds(self.table, self.model)

    @property
    def account(self) -> Account:
        return self.cleaned.account

    @property
    def spectrum(self) -> Spectrum:
        return self.decomposition.spectrum

    @property
    def shortlisted(self) -> dict[str, float]:
        """Each column in the order chosen, with the share so far."""
        found = self.screening.shortlist if self.screening else self.best_columns
        assert found
        names = (self.table.variables[j] for j in self.table.owners[found.columns])
        return dict(zip(names, found.cumulative, strict=True))

    @property
    def free_columns(self) -> int | None:
        """The dimension, less the formula columns that count in it."""
        found, redundant = self.dimension, self.dimension.redundant
        if found.dimension is None or found.rank_bounded_by_rows:
            return found.dimension
        counted = {f.column for f in self.formulas} - redundant.keys() - set(found.sparse)
        return max(found.dimension - len(counted), 1)

    @property
    def rows_are_closed(self) -> bool:
        """Whether normalising gave the analysed numbers of every row the same sum."""
        done = self.cleaned.recipe.settings
        is_linear = done.normalize in ("total", "clr", "snv") and not done.transform
        is_linear |= done.correspondence
        return is_linear and not self.account.below_top and not self.dimension.rank_bounded_by_rows

    @property
    def above_noise(self) -> int:
        """The number of components that stand out from noise."""
        return count_above_noise(self.spectrum.eigenvalues, self.decomposition.noise)

    @property
    def explained(self) -> float:
        """The kept components' share of the whole variance."""
        kept = np.cumsum(self.model.projection.eigenvalues)[-1]
        return float(kept / self.spectrum.total)

    @property
    def constant_columns(self) -> list[str]:
        return self.table.constant_variables(self.model.projection.scaling)

    @property
    def kept_columns(self) -> list[str]:
        return self.screening.kept(self.table.columns) if self.screening else []
