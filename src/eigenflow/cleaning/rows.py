"""What happens to each block of rows: ids, joins, computed columns, filters and transforms.

Fitted and new rows both go through `Preparation`, which is why they are treated alike.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from eigenflow.cleaning import roles
from eigenflow.cleaning.expressions import Expression
from eigenflow.cleaning.labels import LabelType
from eigenflow.cleaning.metadata import Metadata
from eigenflow.cleaning.parsed import Parsed, Piece
from eigenflow.errors import EigenflowError, require_columns
from eigenflow.maths.blocks import Array
from eigenflow.maths.transforms import TRANSFORMS
from eigenflow.names import respelled, unused_name


@dataclass
class Rows:
    labels: pl.DataFrame  # the id, then the labels
    numbers: Array | None  # None if the parsed block serves as it is
    others: Array  # numeric columns that are not analysed
    filtered: int
    unmatched: int


class Preparation:
    def __init__(
        self,
        parsed: Parsed,
        settings: dict[str, Any],
        metadata: Parsed | None,
        bases: dict[str, int] | None,
    ) -> None:
        """`bases` are a fitted model's; its columns then keep the order that `settings` gives."""
        self.parsed, self.transform = parsed, settings["transform"]
        found, counters = roles.find_id(parsed, settings)
        self.numbered = found is None
        self.id = found or unused_name("row", set(parsed.columns) - set(counters))
        counters_kept = [name for name in counters if name != self.id]
        self.metadata = metadata and Metadata(
            metadata, settings["metadata_id"], self.id, parsed.columns
        )
        if self.metadata and not settings["id"]:
            self._check_join(self.metadata.key)
        self.profiles = parsed.profiles | (self.metadata.profiles if self.metadata else {})
        self.label_types = {
            name: LabelType.of(name, profile, self._must_be_number(name, settings))
            for name, profile in self.profiles.items()
        }
        joined = list(self.metadata.profiles) if self.metadata else []
        self.derive = {
            name: Expression(text, "derive") for name, text in settings["derive"].items()
        }
        self.where = settings["where"] and Expression(settings["where"], "where")
        self.as_numbers = {name for name in parsed.columns if parsed.is_numeric(name)}
        self.as_numbers -= {
            n
            for n in self.profiles
            if n in (self.id, settings["target"], *settings["labels"])
            and self.label_types[n].dtype == pl.String
        }
        derived = self._check_expressions([*parsed.columns, *joined])
        self.roles = roles.assign_roles(parsed, settings, self.id, counters_kept, joined, derived)

        self.columns = self.having(roles.ANALYSED) if bases is None else settings["columns"]
        parsed.require_numbers(self.columns)
        parsed.check_codes([] if settings["columns"] else self.columns)
        for name in (name for name in self.columns if not derived.get(name, True)):
            raise EigenflowError(f"The derived column '{name}' is text, so it cannot be analysed.")
        self.labels = self.having(roles.LABEL, roles.TARGET)
        self.numeric_labels = [
            name
            for name in self.labels
            if (derived[name] if name in derived else self.label_types[name].dtype != pl.String)
        ]
        self.others = [n for n in self.having(roles.EXCLUDED) if n in parsed.stored_as_numbers]
        if bases is None:
            bases = {
                n: b for n, b in parsed.parts[0].bases.items() if self.roles[n] == roles.ANALYSED
            }
        self.bases = {} if self.transform else bases

    def having(self, *wanted: str) -> list[str]:
        return [name for name, role in self.roles.items() if role in wanted]

    def _check_join(self, key: str) -> None:
        """Row numbers, or an id that was only guessed, could match the metadata's by accident."""
        is_a_column = key in respelled(self.parsed.columns, [key])
        if key.casefold() != self.id.casefold() and (self.numbered or is_a_column):
            raise EigenflowError(
                f"The metadata is keyed by '{key}', but it is not clear which column of "
                f"{self.parsed.name} that is. Name it with `id`."
            )

    def _must_be_number(self, name: str, settings: dict[str, Any]) -> bool:
        """A numeric target with stray text is an error, not a set of classes."""
        if name != settings["target"] or settings["target_type"] == "class":
            return False
        profile = self.profiles[name]
        meant = profile.is_numeric and not profile.recoded
        if not meant and settings["target_type"] != "number":
            return False
        strays = [part.strays for part in self.parsed.parts]
        strays += [self.metadata.strays] if self.metadata else []
        for place in (found[name] for found in strays if name in found):
            raise EigenflowError(
                f"{place} is not a finite number, but the target is numeric. Correct the cell, "
                "or set `target_type: class`."
            )
        return True

    def _check_expressions(self, names: list[str]) -> dict[str, bool]:
        """Try them on the first block. Returns whether each derived column is a number."""
        for name, expression in [*self.derive.items(), *([("", self.where)] if self.where else [])]:
            require_columns(expression.columns, names, expression.setting)
            self.parsed.require_numbers([n for n in expression.columns if n in self.as_numbers])
            if name in names:
                raise EigenflowError(
                    f"`derive` cannot replace the column '{name}'. Use a new name."
                )
            names = [*names, name]
        if not self.derive:
            return {}
        frame = self._frame(self.parsed.pieces[0])[0]
        return {name: frame[name].dtype != pl.String for name in self.derive}

    def _label(self, piece: Piece, frame: pl.DataFrame, name: str) -> pl.Series:
        if name not in self.label_types:
            return frame[name]
        joined = self.metadata and name in self.metadata.profiles
        style = self.metadata.style if self.metadata and joined else piece.part.style
        return self.label_types[name].convert(frame[name], style)

    def _evaluate(
        self, expression: Expression, piece: Piece, frame: pl.DataFrame, dtype: Any = None
    ) -> pl.Series:
        inputs = []
        for name in expression.columns:
            if name in self.as_numbers:
                values = piece.matrix([name], frame, {})[:, 0].astype(float)
                inputs.append(pl.Series(name, values, nan_to_null=True))
            else:
                inputs.append(frame[name] if name == self.id else self._label(piece, frame, name))
        return expression.evaluate(pl.DataFrame(inputs, height=piece.rows), dtype)

    def _frame(self, piece: Piece) -> tuple[pl.DataFrame, int]:
        """The block's text with its id, metadata and derived columns, and its unmatched rows."""
        frame, unmatched = piece.text(), 0
        if self.numbered:
            numbers = np.arange(piece.first_row, piece.first_row + piece.rows) + 1
            frame = frame.with_columns(pl.Series(self.id, numbers))
        elif frame[self.id].has_nulls():
            place = piece.place(int(frame[self.id].is_null().arg_true()[0]))
            raise EigenflowError(
                f"{place}: The id '{self.id}' is empty. Fill it in or remove the row."
            )
        if self.metadata:
            joined, unmatched = self.metadata.look_up(frame[self.id].cast(pl.String))
            frame = frame.with_columns(column.alias(name) for name, column in joined.items())
        for name, expression in self.derive.items():
            column = self._evaluate(expression, piece, frame).alias(name)
            frame = frame.with_columns(
                column if column.dtype == pl.String else column.cast(pl.Float64)
            )
        return frame, unmatched

    def changes_numbers(self, piece: Piece) -> bool:
        as_parsed = self.columns == piece.part.numeric and self.bases == piece.part.bases
        return bool(self.where or self.transform) or not as_parsed

    def __call__(self, piece: Piece) -> Rows:
        frame, unmatched = self._frame(piece)
        kept: Any = slice(None)
        positions = np.arange(piece.rows)
        if self.where:
            meets = self._evaluate(self.where, piece, frame, pl.Boolean)
            kept = positions = np.flatnonzero(meets.fill_null(False).to_numpy())
        for name in (n for n in self.derive if frame[n].dtype != pl.String):
            for row in frame[name][kept].is_finite().not_().arg_true().head(1):
                raise EigenflowError(
                    f"{piece.place(positions[row])}: the derived column '{name}' is "
                    f"{frame[name][int(positions[row])]}. Change it, or leave the row out "
                    "with `where`."
                )
        numbers = None
        if self.changes_numbers(piece):
            numbers = piece.matrix(self.columns, frame, self.bases)[kept]
        if self.transform and numbers is not None:
            function, _, floor = TRANSFORMS[self.transform]
            for row, column in np.argwhere(numbers <= floor)[:1]:
                raise EigenflowError(
                    f"{piece.place(positions[row])}, column '{self.columns[column]}': "
                    f"{numbers[row, column]:g} has no {self.transform}, which needs values above "
                    f"{floor}. Use log1p for counts, or exclude the column."
                )
            numbers = function(numbers.astype(float))
        labels = pl.DataFrame(
            [frame[self.id], *(self._label(piece, frame, n) for n in self.labels)]
        )[kept]
        others = [piece.matrix(self.others, frame, {})[kept]] if self.others else []
        others += [labels[name].cast(pl.Float64).to_numpy() for name in self.numeric_labels]
        stacked = np.column_stack(others) if others else np.empty((len(labels), 0))
        return Rows(labels, numbers, stacked, piece.rows - len(labels), unmatched)
