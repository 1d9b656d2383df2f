"""What a column that was kept as text turned out to hold."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from eigenflow.reading.numbers import MISSING, Numbers

EXAMPLES = 30
ZERO_PADDED = r"^0\d+$"


@dataclass
class TextProfile:
    numbers: int = 0
    words: int = 0
    whole: bool = True
    zero_padded: bool = False
    recoded: bool = False
    is_code: bool = False  # by its type, as a categorical is
    lowest: float = np.inf
    highest: float = -np.inf
    distinct_numbers: list[float] = field(default_factory=list)  # up to EXAMPLES of each
    distinct_words: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, text: pl.Series, parsed: Numbers | None) -> "TextProfile":
        """Without `parsed`, the column is known to be words and only its start is looked at."""
        if parsed is None:
            start = text.drop_nulls().head(1000).unique(maintain_order=True).to_list()
            examples = [word for word in start if word.lower() not in MISSING]
            return cls(words=text.count(), distinct_words=examples[:EXAMPLES])
        values, words = parsed.values[~np.isnan(parsed.values)], text.filter(parsed.is_text)
        return cls(
            numbers=len(values),
            words=len(words),
            whole=bool(np.all(values == np.floor(values))),
            zero_padded=text.str.contains(ZERO_PADDED).any(),
            recoded=parsed.any_recoded,
            lowest=float(values.min(initial=np.inf)),
            highest=float(values.max(initial=-np.inf)),
            distinct_numbers=np.unique(values[:1000])[:EXAMPLES].tolist(),
            distinct_words=words.head(1000).unique(maintain_order=True).head(EXAMPLES).to_list(),
        )

    def merge(self, other: "TextProfile") -> "TextProfile":
        return TextProfile(
            self.numbers + other.numbers,
            self.words + other.words,
            self.whole and other.whole,
            self.zero_padded or other.zero_padded,
            self.recoded or other.recoded,
            self.is_code or other.is_code,
            min(self.lowest, other.lowest),
            max(self.highest, other.highest),
            sorted({*self.distinct_numbers, *other.distinct_numbers})[:EXAMPLES],
            sorted({*self.distinct_words, *other.distinct_words})[:EXAMPLES],
        )

    @property
    def is_empty(self) -> bool:
        return not self.numbers and not self.words

    @property
    def is_numeric(self) -> bool:
        """Meant as numbers, perhaps with stray text. Codes such as 007 are not."""
        mostly = self.numbers >= self.words or len(self.distinct_numbers) > len(self.distinct_words)
        is_code = (self.zero_padded and self.whole) or (self.is_code and not self.recoded)
        return self.numbers > 0 and mostly and not is_code
