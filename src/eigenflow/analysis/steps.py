"""The steps of an analysis, and what each is made from. The workflow's rules mirror this."""

from functools import cached_property
from typing import Any

import numpy as np

from eigenflow.analysis import decomposition, scoring
from eigenflow.analysis.certainty import Certainty, assess
from eigenflow.analysis.dimension import examine_columns
from eigenflow.analysis.excerpts import take_excerpts
from eigenflow.analysis.model import Model, fit_model, projection_of
from eigenflow.analysis.results import (
    Decomposition,
    Dimension,
    Excerpts,
    NewRows,
    Products,
    Screening,
    Trial,
)
from eigenflow.cleaning.results import Account, Cleaned
from eigenflow.maths.noise import count_above_noise
from eigenflow.maths.scaling import Scaling
from eigenflow.maths.spectrum import Spectrum
from eigenflow.settings.keys import Settings
from eigenflow.tables.table import Table


class Analysis:
    """Each step is worked out when it is first asked for, unless it is given in `done`."""

    def __init__(self, settings: Settings, **done: Any) -> None:
        self.settings = settings
        vars(self).update(done)

    @cached_property
    def cleaned(self) -> Cleaned:
        raise NotImplementedError("give the cleaned table, or say how to read it in a subclass")

    @cached_property
    def scaling(self) -> Scaling:
        scale = self.settings.scale
        return decomposition.standardize(self.table, self.cleaned.moments, scale, self.account.name)

    @cached_property
    def products(self) -> Products:
        return decomposition.products_of(
            self.table, self.cleaned.moments, self.scaling, self.cleaned.doubt
        )

    @cached_property
    def decomposition(self) -> Decomposition:
        return decomposition.decompose(
            self.table, self.products, self.scaling, self.account.filled_cells, self.settings
        )

    @cached_property
    def model(self) -> Model:
        projection = projection_of(self.scaling, self.decomposition, self.settings)
        return fit_model(self.cleaned, projection, self.spectrum, self.settings)

    @cached_property
    def scoring(self) -> scoring.Scoring:
        return scoring.gather(self.table, self.model, scoring.fitted_blocks(self.table, self.model))

    @cached_property
    def certainty(self) -> Certainty:
        moments, sample = self.products.moments, self.scoring.sample
        return assess(self.table, moments, self.spectrum, self.model, sample)

    @cached_property
    def dimension(self) -> Dimension:
        moments, near_r2 = self.products.moments, self.settings.near_r2
        return examine_columns(self.table, moments, self.scaling, self.spectrum, near_r2)

    @cached_property
    def screening(self) -> Screening | None:
        if not self.table.target:
            return None
        from eigenflow.analysis.screening import screen  # SciPy is slow to import

        return screen(self.table, self.settings.selection, self.dimension.redundant)

    @cached_property
    def validation(self) -> list[Trial]:
        if not self.table.target:
            return []
        from eigenflow.analysis.validation import cross_validate

        return cross_validate(self.table, self.decomposition, self.settings)

    @cached_property
    def new_rows(self) -> dict[str, NewRows]:
        """By the stem of each `project` file."""
        return {}

    @cached_property
    def excerpts(self) -> Excerpts:
        moments = self.products.moments
        return take_excerpts(self.table, moments, self.spectrum, self.model, self.settings)

    @property
    def table(self) -> Table:
        return self.cleaned.table

    @property
    def account(self) -> Account:
        return self.cleaned.account

    @property
    def spectrum(self) -> Spectrum:
        return self.decomposition.spectrum

    @property
    def shortlisted(self) -> dict[str, float]:
        """Each column in the order chosen, with the share so far."""
        found = self.screening.shortlist if self.screening else self.dimension.shortlist
        assert found
        names = (self.table.variables[j] for j in self.table.owners[found.columns])
        return dict(zip(names, found.cumulative, strict=True))

    @property
    def rows_are_closed(self) -> bool:
        """Whether normalising gave the analysed numbers of every row the same sum."""
        done = self.cleaned.recipe.settings
        is_linear = done.normalize in ("total", "clr", "snv") and not done.transform
        return is_linear and not self.account.outranked and not self.dimension.rank_bounded_by_rows

    @property
    def above_noise(self) -> int:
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
