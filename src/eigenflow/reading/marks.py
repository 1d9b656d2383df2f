"""Which decimal mark a file uses. All of its cells have a say, wherever they stand."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import Array
from eigenflow.reading.numbers import OTHER_MARK, bare, number_pattern
from eigenflow.reading.raw import Cells
from eigenflow.tables.table import Block

REMEDY = (
    'Name the decimal mark with `read: {decimal: "."}` or `read: {decimal: ","}` (on the command '
    "line, --decimal)."
)
Place = tuple[str, int]  # a mark, and a column's position


def _beside_digit(mark: str) -> str:
    return f"([0-9][{mark}]|[{mark}][0-9])"


def _places(cells: Cells, silent: Collection[int], pattern: str) -> Array:
    """The positions of the written-out cells that match, outside the `silent` columns."""
    has_say = ~np.isin(cells.textual, list(silent))
    if not has_say.any():
        return np.empty(0, int)
    places = cells.text.str.contains(pattern).arg_true().to_numpy()
    places = places[has_say[places // cells.rows]]
    return places if cells.is_typed is None else places[~cells.is_typed[places]]


def may_be_decimal(mark: str, cells: Cells, silent: Collection[int]) -> bool:
    """Whether any cell outside the `silent` columns is a number with this decimal mark."""
    if mark not in cells.marks:
        return False
    text = cells.text.gather(_places(cells, silent, _beside_digit(mark) + "[^.,]*$"))
    return bool(len(text)) and bare(text).str.contains(number_pattern(mark)).any()


@dataclass
class Marks:
    sure: Counter[str] = field(default_factory=Counter)  # cells that only this decimal mark fits
    unsure: Counter[str] = field(default_factory=Counter)  # cells with this mark that both fit
    doubtful: dict[Place, str] = field(default_factory=dict)  # a cell like 1,234, which both fit
    as_decimal: set[Place] = field(default_factory=set)
    as_thousands: set[Place] = field(default_factory=set)  # beyond doubt, as in 1,234.5

    @classmethod
    def of(cls, cells: Cells, silent: Collection[int], most: int | None = None) -> Marks:
        """What up to `most` cells with each mark show, outside the `silent` columns."""
        found, columns = cls(), np.array(cells.textual, int)
        for mark in cells.marks:
            places = _places(cells, silent, _beside_digit(mark))
            places = places[:: max(len(places) // most, 1)] if most else places
            if len(places):
                found._count(mark, bare(cells.text.gather(places)), columns[places // cells.rows])
        return found

    def _count(self, mark: str, text: pl.Series, columns: Array) -> None:
        own, other = (
            text.str.contains(number_pattern(m)).to_numpy() for m in (mark, OTHER_MARK[mark])
        )
        self.sure.update(
            {mark: int(np.sum(own & ~other)), OTHER_MARK[mark]: int(np.sum(other & ~own))}
        )
        self.as_decimal |= {(mark, j) for j in np.unique(columns[own]).tolist()}
        self.as_thousands |= {(mark, j) for j in np.unique(columns[other & ~own]).tolist()}
        rows = np.flatnonzero(own & other)
        self.unsure[mark] += len(rows)
        distinct, first = np.unique(columns[rows], return_index=True)
        examples = zip(distinct.tolist(), text.gather(rows[first]), strict=True)
        self.doubtful |= {(mark, j): cell for j, cell in examples}

    def merge(self, other: Marks) -> Marks:
        return Marks(
            self.sure + other.sure,
            self.unsure + other.unsure,
            other.doubtful | self.doubtful,
            self.as_decimal | other.as_decimal,
            self.as_thousands | other.as_thousands,
        )

    def __bool__(self) -> bool:
        return bool(self.as_decimal or self.as_thousands)

    def in_doubt(self, mark: str) -> dict[int, str]:
        return {j: cell for (own, j), cell in self.doubtful.items() if own == mark}

    def likeliest(self, usual: str) -> str:
        if self.sure["."] == self.sure[","]:
            return "." if self.sure["."] else usual
        return max(".,", key=self.sure.__getitem__)

    def settled(self, usual: str, header: list[str]) -> str:
        """The decimal mark, from a whole file's evidence. If that leaves any doubt, this asks."""
        decimal = self.likeliest(usual)
        other = OTHER_MARK[decimal]
        # A few answers like "1,2" must not turn every 1.234 of an ordinary file into thousands.
        is_enough = self.sure[decimal] > min(self.unsure[other] / 10, 10)  # nor may a slip or two
        is_shown = self.sure[decimal] and (
            self.as_thousands or decimal in (usual, ".") and is_enough
        )
        for j, cell in self.in_doubt(other).items():
            is_mixed = (decimal, j) in self.as_decimal and (other, j) not in self.as_thousands
            if is_mixed or not is_shown:
                beside = f" Its column, '{header[j]}', has both marks." if is_mixed else ""
                raise EigenflowError(
                    f"The mark in '{cell}' could separate decimals or thousands.{beside} {REMEDY}"
                )
        return decimal


@np.errstate(invalid="ignore")
def _shows_decimals(values: Array) -> bool:
    sizes = np.abs(values[values % 1 > 0].astype(float)) * 1000
    return bool(np.any((sizes < 1000) | (sizes >= 1e6) | (np.abs(sizes - np.rint(sizes)) > 1e-6)))


def check_thousands(blocks: list[Block], names: list[str], decimal: str) -> None:
    """Refuses counts such as 1.375 beside 986, unless some value shows that the mark is decimal."""
    starts = [block.values(slice(8)) for block in blocks[:1]]
    if any(map(_shows_decimals, starts)):  # nearly always, and so at no cost
        return
    largest_whole = np.zeros(len(names))
    fractions, with_three_digits, log_sums = np.zeros((3, len(names)))
    for block in blocks:
        values = block.values()
        if values.dtype.kind == "f":
            values = np.abs(np.nan_to_num(values.astype(float), posinf=0, neginf=0))
            if _shows_decimals(values):
                return
            is_fraction = values != np.rint(values)
            fractions += is_fraction.sum(axis=0)
            with_three_digits += np.sum(np.rint(values * 1000) % 10 != 0, axis=0)
            log_sums += np.log(values, out=np.zeros_like(values), where=is_fraction).sum(axis=0)
            values = np.where(is_fraction, 0, values)
        largest_whole = np.maximum(largest_whole, values.max(axis=0))
    if np.any((fractions > 2) & (with_three_digits < fractions / 4)):
        return
    typical = np.exp(log_sums / np.maximum(fractions, 1))
    is_odd = (with_three_digits > 0) & (5 * typical < largest_whole) & (largest_whole < 1000)
    if is_odd.any():
        j = is_odd.argmax()
        shown = f"{typical[j]:.3f}".replace(".", decimal)
        raise EigenflowError(
            f"Column '{names[j]}' has numbers like {shown} beside whole ones up to "
            f"{largest_whole[j]:g}, so the mark could separate decimals or thousands. {REMEDY}"
        )
