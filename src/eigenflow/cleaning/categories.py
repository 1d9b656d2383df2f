"""From the cells of category columns to their indicators."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, listing
from eigenflow.base.names import repeated_names
from eigenflow.maths.blocks import Array, slices
from eigenflow.reading.numbers import MISSING_LABELS, Style
from eigenflow.reading.profiles import ZERO_PADDED
from eigenflow.tables.coding import Coding
from eigenflow.tables.stores import Coded, Picked, Sparse, Store, columns_of, numbers_of
from eigenflow.tables.table import Block, Table

type ValueLabels = dict[str, dict[str, str]]  # by category, the label of each code
GAP = "(missing)"
FEWEST_TO_REFUSE = 10  # fewer new rows may all have a new value by chance
CODED_CELLS = 8_000_000  # in a block, once its indicators are made


@dataclass(frozen=True)
class Answers:
    """A block's categories. Its codes count through the values of one category after another."""

    codes: Array | Path | Sparse
    values: list[tuple[str, str]]  # each code's column and value
    rows: Array  # that have each code
    fitted: Array  # of those, the ones with any weight


def value_names(cells: pl.Series, style: Style, gaps: tuple[str, ...]) -> list[str]:
    """One name for each way to write a value: 2 and 2.0, or true and TRUE."""
    keys = {key.lower() for key in style.recode}
    is_number, numbers = np.zeros(len(cells), bool), np.zeros(len(cells))
    if keys or cells.str.contains(r"^[+-]?[\d.,]").any():
        plain, numbers = Style(style.decimal).numbers(cells), style.numbers(cells).values
        is_code = cells.str.contains(rf"{ZERO_PADDED}|^\d{{15}}|^\+").to_numpy()
        is_number = plain.is_plain & np.isfinite(plain.values) & ~is_code

    def name(cell: str, has_number: bool, number: float) -> str:
        if has_number or cell.lower() in keys:
            return GAP if np.isnan(number) else f"{number + 0.0:.15g}"
        if not cell or cell in gaps:
            return GAP
        return cell.title() if cell.lower() in ("true", "false") else cell

    return list(map(name, cells, is_number.tolist(), numbers.tolist(), strict=True))


def local_codes(column: pl.Series) -> tuple[pl.Series, Array]:
    """The distinct cells, and each row's position among them."""
    cells = column.cast(pl.String).fill_null("")
    distinct = cells.unique().sort()
    return distinct, cells.cast(pl.Enum(distinct)).to_physical().to_numpy()


def too_many_values(table: str, name: str) -> EigenflowError:
    return EigenflowError(
        f"{table}: The category '{name}' has more than {limits.CATEGORY_VALUES} values, which is "
        "the limit. List it under `labels` or `exclude`, or merge values with `recode`."
    )


def _natural(value: str) -> tuple[bool, float, str, str]:
    is_number = value.lstrip("-").replace(".", "", 1).isdecimal()
    return value == GAP, float(value) if is_number else np.inf, value.casefold(), value


def fit_coding(name: str, variables: list[str], answers: list[Answers]) -> Coding:
    """The one-hot coding of the categories, from the values that the fitted rows have."""
    counts: dict[str, Counter[str]] = {}
    for block in answers:
        for (column, value), rows in zip(block.values, block.fitted.tolist(), strict=True):
            counts.setdefault(column, Counter())[value] += rows
    for column, own in counts.items():
        if len(+own) > limits.CATEGORY_VALUES:
            raise too_many_values(name, column)
        if len(+own) == own.total() > 3:
            raise EigenflowError(
                f"{name}: '{column}' has another value in every row, so it is no category. List "
                "it under `labels` or `exclude`."
            )
    ordered = {c: {v: own[v] for v in sorted(+own, key=_natural)} for c, own in counts.items()}
    coding = Coding(variables, ordered)
    if twice := repeated_names(coding.columns):
        raise EigenflowError(f"{name}: '{twice[0]}' is both a column and a category's value.")
    return coding


class _Places:
    def __init__(self, coding: Coding, labels: ValueLabels) -> None:
        pairs = [(column, value) for column, own in coding.counts.items() for value in own]
        self._exact = dict(zip(pairs, np.flatnonzero(coding.is_indicator).tolist(), strict=True))
        self._folded = {(column, v.casefold()): j for (column, v), j in self._exact.items()}
        self.nowhere = len(coding.columns)
        # One file may have a value's code where the other has its label.
        for column in coding.counts:
            for code, label in (coding.labels.get(column, {}) | labels.get(column, {})).items():
                for own, other in ((code, label), (label, code)):
                    if (column, other) in self._exact:
                        self._folded.setdefault(
                            (column, own.casefold()), self._exact[column, other]
                        )

    def of(self, column: str, value: str) -> int:
        # New rows alone may not show whether NA is Namibia or a gap.
        fallback = GAP if value.lower() in MISSING_LABELS else value.casefold()
        if (column, fallback) not in self._folded:  # one program writes +1 where another has 1
            fallback = fallback.removeprefix("+")
        return self._exact.get((column, value), self._folded.get((column, fallback), self.nowhere))


def _pieces(table: Table, block: Block, coded: Coded, store: Store) -> Iterator[Block]:
    step = max(CODED_CELLS // coded.width, 256)
    if block.rows <= step:
        yield replace(block, numbers=coded)
        return
    labels = columns_of(block.labels, [table.id, *table.labels]).values()
    whole = [coded.numbers, coded.codes, block.weights, block.positions]
    for rows in slices(block.rows, step):
        key = f"piece-{block.first_row + rows.start}"
        numbers, codes, weights, positions = (
            None if part is None else store.keep_numbers(f"{key}-{n}", numbers_of(part, rows))
            for n, part in enumerate(whole)
        )
        assert numbers is not None and codes is not None
        yield Block(
            rows.stop - rows.start,
            block.first_row + rows.start,
            replace(coded, numbers=numbers, codes=codes),
            store.keep_columns(key, (label[rows] for label in labels)),
            block.file,
            weights=weights,
            positions=positions,
        )


def with_indicators(
    table: Table, answers: list[Answers], coding: Coding, labels: ValueLabels, store: Store
) -> tuple[Table, dict[str, int]]:
    """The table with its categories one-hot encoded, and the row count of each unknown value.

    Such a row's indicators are all zero, which adds nothing to any of its scores.
    """
    places, numeric = _Places(coding, labels), np.flatnonzero(~coding.is_indicator)
    blocks: list[Block] = []
    unseen = Counter[str]()
    for block, own in zip(table.blocks, answers, strict=True):
        assert not isinstance(block.numbers, Coded | Picked)
        found = np.array([places.of(*pair) for pair in own.values])
        for code in np.flatnonzero((found == places.nowhere) & (own.rows > 0)).tolist():
            unseen["=".join(own.values[code])] += int(own.rows[code])
        coded = Coded(block.numbers, own.codes, numeric, found, places.nowhere)
        blocks += _pieces(table, block, coded, store)
    coded_table = replace(table, columns=coding.columns, blocks=blocks, coding=coding)
    return coded_table, dict(unseen.most_common())


def refuse_unmatched(name: str, table: Table, unseen: dict[str, int]) -> None:
    """Stop if most new rows have values of some category that the model does not know."""
    assert table.coding
    for column, known in table.coding.counts.items():
        prefix = f"{column}="
        own = {v.removeprefix(prefix): rows for v, rows in unseen.items() if v.startswith(prefix)}
        if sum(own.values()) > table.rows / 2 and table.rows >= FEWEST_TO_REFUSE:
            raise EigenflowError(
                f"{name}: {sum(own.values()):,} of the {table.rows:,} rows have values of "
                f"'{column}' that no fitted row has ({listing(list(own), 4)}), so their scores "
                f"would mean little. The model knows {listing(list(known), 6)}. Write the values "
                "that way, or fit again with such rows."
            )


def unseen_sentence(unseen: dict[str, int]) -> str:
    values = listing([f"{value[:80]} ({rows:,})" for value, rows in unseen.items()], 6)
    return f"Values that no fitted row has are scored as their column's average: {values}."
