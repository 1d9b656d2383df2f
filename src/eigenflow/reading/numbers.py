"""Text cells to numbers: decimal marks, symbols, missing values and recoding."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import Array
from eigenflow.maths.sparse import Matrix, is_sparse, with_entries

# In any letter case. The first group also means "missing" in a label; the second may be a category.
MISSING_LABELS = ["", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "null", "\\n"]
MISSING = [*MISSING_LABELS, "none", "missing", "-", "--", "–", "—", "?", ".", "..", ":"]

_SPACES = " '’\u00a0\u202f"
_SYMBOLS = r"\s*[$€£¥%]\s*"
OTHER_MARK = {".": ",", ",": "."}


def number_pattern(decimal: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}([{OTHER_MARK[decimal]}{_SPACES}]\d{{3}})+"
    return rf"^[+-]?(({grouped}|\d+)([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?$"


def bare(text: pl.Series) -> pl.Series:
    """The cells without currency and percent signs.

    The minus of "−1", "(1)" and "0.5-" becomes a plain one.
    """
    text = text.str.replace_all(_SYMBOLS, "").str.replace("−", "-", literal=True)
    return text.str.replace(r"^(?:\((.+)\)|(.*\d[.,]\d+)-)$", "-$1$2")


def _as_float(text: pl.Series) -> pl.Series:
    return text.cast(pl.Float64, strict=False)


@dataclass(frozen=True)
class Numbers:
    values: Array  # NaN where the cell is missing or text
    is_text: Array
    is_plain: Array  # the typed CSV parser would have read the cell the same way
    has_symbols: Array
    any_recoded: bool = False  # whether a word became a number


@dataclass(frozen=True)
class Style:
    """How a file writes its numbers."""

    decimal: str = "."
    recode: dict[str, float | None] = field(default_factory=dict)
    own: dict[str, dict[str, float | None]] = field(default_factory=dict)  # recodes, by column

    def of(self, column: str) -> Style:
        return Style(self.decimal, self.own[column]) if column in self.own else self

    def with_own(
        self, recodes: dict[str, dict[str, float | None]], answers: dict[str, dict[str, float]]
    ) -> Style:
        """This style, with the recodes that apply to single columns.

        `answers` are the codes that a format gives for a column's words.
        """
        own = {}
        for name in recodes | answers:
            recode, words = self.recode | recodes.get(name, {}), answers.get(name, {})
            codes = Style(self.decimal, recode).recode_numbers(
                np.array(list(words.values()), float)
            )
            given = {word.lower() for word in recode}
            pairs = zip(words, codes.tolist(), strict=True)
            own[name] = recode | {
                word: None if np.isnan(code) else code
                for word, code in pairs
                if word.lower() not in given
            }
        return replace(self, own=own)

    def may_be_numbers(self, text: pl.Series) -> pl.Series:
        """Which cells may be numbers: a quick test for all that `numbers` reads, or nearly does."""
        words = "|".join(map(pl.escape_regex, [*MISSING[1:], *self.recode]))
        digits = rf"[^\pL\d]*\d[\d.,{_SPACES}]*(e[+-]?\d+)?\D{{0,5}}"
        return text.str.contains(rf"(?i)^({digits}|[+-]?(inf|infinity|nan)|{words})$")

    def recode_numbers(self, values: Matrix) -> Matrix:
        """Apply the recoding's numeric keys, such as -999 for a missing value."""
        if is_sparse(values) and self.recode:
            if self.recode_numbers(np.zeros(1)).any():
                raise EigenflowError("`recode` cannot change the zeros of a sparse table.")
            return with_entries(values, self.recode_numbers(values.data))
        recoded = values
        for key, new in self.recode.items():
            try:
                old = float(key)
            except ValueError:
                continue
            recoded = np.where(values == old, np.nan if new is None else np.float64(new), recoded)
        return recoded

    def _recode_words(self, words: pl.Series) -> tuple[Array, Array]:
        folded = {key.lower(): value for key, value in self.recode.items()}
        mapping = folded if len(folded) == len(self.recode) else self.recode
        words = words.str.to_lowercase() if mapping is folded else words
        floats = [None if value is None else float(value) for value in mapping.values()]
        values = words.replace_strict(list(mapping), floats, default=None, return_dtype=pl.Float64)
        return words.is_in(list(mapping)).to_numpy(), values.to_numpy()

    def numbers(self, text: pl.Series) -> Numbers:
        decimal = self.decimal
        swapped = text.str.replace_many([",", "."], [".", "!"]) if decimal == "," else text
        plain = _as_float(swapped)
        values = plain.to_numpy(writable=True)
        is_plain = (plain.is_not_null() | text.is_null()).to_numpy(writable=True)
        is_text, has_symbols = np.zeros(len(text), bool), np.zeros(len(text), bool)
        rest = np.flatnonzero(~is_plain)
        if not len(rest):
            return Numbers(self.recode_numbers(values), is_text, is_plain, has_symbols)

        # Each distinct cell is worked out once: answers like "yes" repeat a great deal.
        cells = text.gather(rest)
        words = cells.unique(maintain_order=True)
        which = cells.cast(pl.Enum(words)).to_physical().to_numpy()
        unsigned = bare(words)
        digits = unsigned.str.replace_all(f"[{OTHER_MARK[decimal]}{_SPACES}]", "").str.replace(
            ",", "."
        )
        percent = words.str.contains("%", literal=True).to_numpy()
        found = _as_float(digits).to_numpy().copy()
        found[percent] = _as_float(digits.filter(percent) + "e-2").to_numpy()
        is_number = unsigned.str.contains(number_pattern(decimal)).to_numpy() & ~np.isnan(found)
        values[rest] = np.where(is_number, found, np.nan)[which]
        values = self.recode_numbers(values)
        # Beside recoded answers such as "mild", "None" is an answer too.
        has_answers = any(key[:1].isalpha() for key in self.recode)
        missing = [word for word in MISSING if word != "none" or not has_answers]
        understood = is_number | words.str.to_lowercase().is_in(missing).to_numpy()
        quick, any_recoded = (words == "NA").to_numpy(), False
        if self.recode:
            is_recoded, recoded = self._recode_words(words)
            values[rest] = np.where(is_recoded[which], recoded[which], values[rest])
            understood, quick = understood | is_recoded, quick & ~is_recoded
            any_recoded = not np.isnan(recoded).all()
        is_text[rest], is_plain[rest] = ~understood[which], quick[which]
        has_symbols[rest] = (is_number & words.str.contains(_SYMBOLS).to_numpy())[which]
        return Numbers(values, is_text, is_plain, has_symbols, any_recoded)


def less_base(text: pl.Series, values: Array, base: int) -> Array:
    """Large whole numbers minus `base`, subtracted before a float can round them."""
    exact = (text.cast(pl.Int128, strict=False) - pl.Series([base], dtype=pl.Int128)).cast(
        pl.Float64
    )
    return np.where(exact.is_null().to_numpy() | np.isnan(values), values - base, exact.to_numpy())
