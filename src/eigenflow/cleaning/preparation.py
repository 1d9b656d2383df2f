"""Everything that is decided about a table's columns before any row is touched."""

import polars as pl

from eigenflow.base.errors import EigenflowError, require_columns
from eigenflow.base.names import respelled, unused_name
from eigenflow.base.patterns import expanded
from eigenflow.cleaning import roles
from eigenflow.cleaning.dates import date_order
from eigenflow.cleaning.expressions import Expression
from eigenflow.cleaning.labels import LabelType
from eigenflow.cleaning.metadata import Metadata
from eigenflow.cleaning.parsed import ParsedTable
from eigenflow.cleaning.results import (
    ANALYSED,
    CATEGORY,
    EXCLUDED,
    LABEL,
    MOSTLY_EMPTY,
    TARGET,
    Recipe,
)
from eigenflow.reading.profiles import TextProfile
from eigenflow.settings.keys import Settings


class Preparation:
    """The plan for cleaning a table: its id, and each column's role and type."""

    def __init__(
        self,
        parsed: ParsedTable,
        settings: Settings,
        metadata: ParsedTable | None,
        fitted: Recipe | None,
    ) -> None:
        """Decide the id, and each column's role and type.

        With a `fitted` recipe, the analysed columns are its own, in its order.
        """
        self.parsed, self.settings, self.is_for_new_rows = parsed, settings, fitted is not None
        found, counters = roles.find_id(parsed, settings)
        if not settings.id and (names := roles.shared_row_names(parsed, metadata, settings, found)):
            found, counters = names, [name for name in counters if name != names]
        self.numbered = found is None
        self.id = found or unused_name("row", set(parsed.columns) - set(counters))
        self.metadata = self._join(metadata) if metadata else None
        joined = self.metadata.profiles if self.metadata else {}
        self.profiles = parsed.profiles | joined
        self.label_types = {
            name: LabelType.of(name, profile, self._is_numeric_target(name))
            for name, profile in self.profiles.items()
        }
        self.derive = {name: Expression(text, "derive") for name, text in settings.derive.items()}
        self.where = Expression(settings.where, "where") if settings.where else None
        self.derived_numbers: dict[str, bool] = {}
        self._check_expressions([*parsed.columns, *joined])
        self.roles = roles.assign_roles(
            parsed, settings, self.id, counters, list(joined), self.derived_numbers
        )

        self.categories = fitted.settings.categories if fitted else self.having(CATEGORY)
        self.columns = fitted.numeric_inputs if fitted else self.having(ANALYSED)
        self._check_analysed()
        self.labels = self.having(LABEL, TARGET)
        self.numeric_labels = [name for name in self.labels if self._label_is_number(name)]
        self._find_others()
        own = {n: b for n, b in parsed.files[0].bases.items() if self.roles[n] == ANALYSED}
        bases = fitted.bases if fitted else own
        self.bases = (
            {} if settings.transform or settings.normalize or settings.correspondence else bases
        )

    def having(self, *wanted: str) -> list[str]:
        """The columns that have any of these roles."""
        return [name for name, role in self.roles.items() if role in wanted]

    def leave_out(self, names: list[str]) -> None:
        """Stop analysing these columns, as they are mostly empty."""
        self.roles |= dict.fromkeys(names, MOSTLY_EMPTY)
        self.columns = self.having(ANALYSED)
        self.bases = {n: base for n, base in self.bases.items() if self.roles[n] == ANALYSED}
        self._find_others()

    def _find_others(self) -> None:
        """The numeric columns that are measured for columns.csv, but not analysed."""
        unused = self.having(EXCLUDED, MOSTLY_EMPTY)
        self.others = [name for name in unused if name in self.parsed.stored_as_numbers]

    def recode_of(self, name: str) -> dict[str, float | None]:
        """What the settings say of a column, without any codes that its format gives."""
        recode = self.settings.general_recode
        for entry, own in self.settings.own_recodes.items():
            if name in expanded([entry], self.parsed.columns):
                recode |= own
        return recode

    def gap_words(self, name: str) -> tuple[str, ...]:
        """The words that mean a missing value in a category.

        New rows' NA may be a value that the model knows, so it is kept.
        """
        profile = TextProfile(has_codes=True) if self.is_for_new_rows else self.profiles.get(name)
        return LabelType.text(profile or TextProfile()).missing

    def reads_as_measurement(self, name: str) -> bool:
        """Whether expressions get this input column as numbers, recoded like an analysed one."""
        if name not in self.parsed.profiles:
            return name in self.parsed.stored_as_numbers
        is_declared = name in (self.id, self.settings.target, *self.settings.named_labels)
        return self.parsed.is_numeric(name) and (not is_declared or self._label_is_number(name))

    def _label_is_number(self, name: str) -> bool:
        if name in self.derived_numbers:
            return self.derived_numbers[name]
        return self.label_types[name].dtype != pl.String

    def _join(self, parsed: ParsedTable) -> Metadata:
        assert self.settings.metadata
        metadata = Metadata(parsed, self.settings.metadata.id, self.parsed, self.id)
        # Row numbers, or an id that was only guessed, could match the metadata's by accident.
        key = metadata.key
        is_doubtful = self.numbered or key in respelled(self.parsed.columns, [key])
        if is_doubtful and not self.settings.id and key.casefold() != self.id.casefold():
            raise EigenflowError(
                f"The metadata is keyed by '{key}', but it is not clear which column of "
                f"{self.parsed.name} that is. Name it with `id`."
            )
        return metadata

    def _is_numeric_target(self, name: str) -> bool:
        """Whether this column is the target and is to be read as numbers.

        A numeric target with stray text is an error, not a set of classes.
        """
        kind, profile = self.settings.target_type, self.profiles[name]
        if name != self.settings.target or kind == "class":
            return False
        if kind != "number" and (profile.recoded or not profile.is_numeric):
            return False
        strays = [file.strays for file in self.parsed.files]
        strays += [self.metadata.strays] if self.metadata else []
        if stray := next((found[name] for found in strays if name in found), None):
            raise EigenflowError(
                f"{stray} is not a finite number, but the target is numeric. Correct the cell, "
                "or set `target_type: class`."
            )
        return True

    def _date_order(self, name: str) -> str | None:
        joined = self.metadata.labels if self.metadata else {}
        blocks = [joined[name]] if name in joined else self.parsed.text_column(name)
        return date_order(name, map(self.label_types[name].without_gap_words, blocks))

    def _check_expressions(self, names: list[str]) -> None:
        def result_type(expression: Expression) -> pl.DataType:
            require_columns(expression.columns, [*names, *self.derived_numbers], expression.setting)
            measured = [name for name in expression.columns if self.reads_as_measurement(name)]
            self.parsed.require_numbers(measured)
            types = [
                pl.Float64 if name in measured or self._label_is_number(name) else pl.String
                for name in expression.columns
            ]
            for name in dict.fromkeys(expression.may_be_dates):
                is_text = types[expression.columns.index(name)] == pl.String
                if is_text and name in self.profiles and (order := self._date_order(name)):
                    expression.date_orders[name] = order
            return expression.evaluate([pl.Series([None] * 2, dtype=t) for t in types], 2).dtype

        for name, expression in self.derive.items():
            if name in names:
                raise EigenflowError(f"`derive` cannot replace '{name}'. Use a new name.")
            self.derived_numbers[name] = result_type(expression) != pl.String
        if self.where and result_type(self.where) != pl.Boolean:
            raise self.where.error("it must be a condition, such as `height >= 40`.")

    def _check_analysed(self) -> None:
        if weights := self.settings.weights:
            self.parsed.require_numbers([weights])
            if not self.derived_numbers.get(weights, True):
                raise EigenflowError(f"The derived column '{weights}' is text, and no weight.")
        self.parsed.check_codes([] if self.settings.columns else self.columns)
        if text := [name for name in self.columns if not self.derived_numbers.get(name, True)]:
            raise EigenflowError(f"The derived column '{text[0]}' is text, and cannot be analysed.")
