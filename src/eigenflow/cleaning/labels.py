"""Giving labels their types."""

from dataclasses import dataclass

import polars as pl

from eigenflow.base.names import is_id_name
from eigenflow.reading.numbers import MISSING_LABELS, Style
from eigenflow.reading.profiles import TextProfile


@dataclass(frozen=True)
class LabelType:
    """A label's type: text, whole numbers or real numbers."""

    dtype: type[pl.DataType]
    missing: tuple[str, ...] = ()
    is_boolean: bool = False  # and spelt in several ways

    @classmethod
    def of(cls, name: str, profile: TextProfile, as_number: bool) -> LabelType:
        # Recoding is for measurements: a label of "yes" and "no" keeps its words.
        is_plain = not (profile.words or profile.recoded or is_id_name(name))
        fits = max(profile.highest, -profile.lowest) < 2**53
        if as_number or (profile.is_numeric and is_plain and (fits or not profile.whole)):
            return cls(pl.Int64 if profile.whole and fits else pl.Float64)
        return cls.text(profile)

    @classmethod
    def text(cls, profile: TextProfile) -> LabelType:
        """The type of a text label, with the words that mean a missing value in it."""
        # Among codes like EU and ZA, NA is North America or Namibia.
        codes = profile.has_codes and not {"TRUE", "FALSE", "YES"} & set(profile.distinct_words)
        words = [word for word in MISSING_LABELS if word != "na" or not codes]
        # Not "Nan" or "Na", which are a name and an element.
        missing = (*words, *map(str.upper, words), "NaN", "NaT", "Null")
        # Programs spell booleans differently, and one table may come from several.
        spelt = profile.distinct_words
        cases = {(word.isupper(), word.islower()) for word in spelt}
        is_boolean = {word.lower() for word in spelt} <= {"true", "false"}
        return cls(pl.String, missing, is_boolean and len(cases) > 1)

    def without_gap_words(self, column: pl.Series) -> pl.Series:
        return column.set(column.is_in(self.missing).fill_null(False), None)

    def convert(self, column: pl.Series, style: Style) -> pl.Series:
        if column.dtype != pl.String:
            return column
        if self.dtype == pl.String:
            column = self.without_gap_words(column)
            return column.str.to_titlecase() if self.is_boolean else column
        return pl.Series(style.numbers(column).values, nan_to_null=True).cast(self.dtype)
