"""What a column that was kept as text holds. Profiles merge, so row order makes no difference."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import polars as pl

from eigenflow.reading.numbers import OTHER_MARK, Style, bare, number_pattern

EXAMPLES = 30
ZERO_PADDED = r"^0\d+$"
# A number with a mark beside it: <0.5, 104 b, 12*, 3 (e), 7-.
_FLAGGED = (
    r"^[<>≤≥~]=?\s*-?[\d.,]+$|^-?\d[\d.,]*(\s+[a-z]{1,2}|\s*[*†-]+|\s*\(\w\))$"
    r"|^-?\d+[.,]\d+\s*[A-Za-z]{1,2}$"
)


def _distinct(cells: pl.Series) -> list:
    """The distinct cells in order, or EXAMPLES of them if there are more."""
    few = cells.head(1000).unique()
    return (few if len(few) >= EXAMPLES else cells.unique()).sort().head(EXAMPLES).to_list()


def _first_filled(cells: pl.Series) -> int | None:
    return cells.is_not_null().arg_max() if cells.count() else None


@dataclass
class TextProfile:
    numbers: int = 0
    words: int = 0
    flagged: int = 0  # of the words
    with_other_mark: int = 0  # of the words: numbers with the other decimal mark
    whole: bool = True
    zero_padded: bool = False
    recoded: bool = False
    has_codes: bool = False  # words like EU and ZA
    is_code: bool = False  # by its type, as a categorical is
    is_nominal: bool = False  # by the format, whatever numbers its words stand for
    lowest: float = np.inf
    highest: float = -np.inf
    distinct_numbers: list[float] = field(default_factory=list)  # up to EXAMPLES of each
    distinct_words: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, text: pl.Series, style: Style) -> tuple[TextProfile, int | None]:
        """A column's profile, and the row of its first cell that is no finite number."""
        if len(text) > 1000 and text.head(1000).n_unique() < 100:
            distinct = text.unique().drop_nulls().sort()
            if 0 < len(distinct) <= 1000 and (own := _of_category(tuple(distinct), *style.recode)):
                return replace(own, words=text.count()), _first_filled(text)
        rows = style.may_be_numbers(text).arg_true().to_numpy()
        if not len(rows):
            return cls._of_words(text.drop_nulls()), _first_filled(text)
        close = text if len(rows) == len(text) else text.gather(rows)
        parsed, is_word = style.numbers(close), text.is_not_null().to_numpy(writable=True)
        is_word[rows] = parsed.is_text
        values, near = parsed.values[~np.isnan(parsed.values)], close.filter(parsed.is_text)
        profile = replace(
            cls._of_words(text.filter(is_word)),
            numbers=len(values),
            flagged=int(near.str.contains(_FLAGGED).sum()),
            with_other_mark=int(
                bare(near).str.contains(number_pattern(OTHER_MARK[style.decimal])).sum()
            ),
            whole=bool(np.all(values == np.floor(values))),
            zero_padded=close.str.contains(ZERO_PADDED).any(),
            recoded=parsed.any_recoded,
            lowest=float(values.min(initial=np.inf)),
            highest=float(values.max(initial=-np.inf)),
            distinct_numbers=_distinct(pl.Series(values)),
        )
        is_word[rows] |= np.isinf(parsed.values)
        return profile, int(is_word.argmax()) if is_word.any() else None

    @classmethod
    def _of_words(cls, words: pl.Series) -> TextProfile:
        examples = _distinct(words)
        codes = words if len(examples) == EXAMPLES else pl.Series(examples, dtype=pl.String)
        has_codes = codes.str.contains("^[A-Z]{2,5}$").any()
        return cls(words=len(words), has_codes=has_codes, distinct_words=examples)

    def merge(self, other: TextProfile) -> TextProfile:
        return TextProfile(
            self.numbers + other.numbers,
            self.words + other.words,
            self.flagged + other.flagged,
            self.with_other_mark + other.with_other_mark,
            self.whole and other.whole,
            self.zero_padded or other.zero_padded,
            self.recoded or other.recoded,
            self.has_codes or other.has_codes,
            self.is_code or other.is_code,
            self.is_nominal or other.is_nominal,
            min(self.lowest, other.lowest),
            max(self.highest, other.highest),
            sorted({*self.distinct_numbers, *other.distinct_numbers})[:EXAMPLES],
            sorted({*self.distinct_words, *other.distinct_words})[:EXAMPLES],
        )

    @property
    def is_empty(self) -> bool:
        return not self.numbers and not self.words

    @property
    def is_boolean(self) -> bool:
        words = {word.lower() for word in self.distinct_words}
        return bool(words) and words <= {"true", "false"} and not self.numbers

    @property
    def is_numeric(self) -> bool:
        """Whether the cells are meant as numbers, even with stray text. Codes like 007 are not."""
        # A few classes such as "<5" and "10 mg" are words, unless plain numbers stand among them.
        flags_count = self.numbers or len(self.distinct_words) == EXAMPLES
        meant = self.numbers + self.with_other_mark + (self.flagged if flags_count else 0)
        mostly = 2 * meant >= self.numbers + self.words
        mostly |= len(self.distinct_numbers) > len(self.distinct_words)
        is_code = (self.zero_padded and self.whole) or (self.is_code and not self.recoded)
        return meant > 0 and mostly and not (is_code or self.is_nominal)


@lru_cache(maxsize=256)  # a category has the same few values in block after block
def _of_category(distinct: tuple[str, ...], *recoded: str) -> TextProfile | None:
    """The profile of a column's distinct words. None if any of them may be a number."""
    cells, style = pl.Series(distinct), Style(recode=dict.fromkeys(recoded))
    return None if style.may_be_numbers(cells).any() else TextProfile.of(cells, style)[0]
