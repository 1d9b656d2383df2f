"""A cleaned table on disk: a stream of row blocks, with ids and labels beside them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenflow import storage
from eigenflow.maths import correlations
from eigenflow.maths.blocks import Array
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import DOUBLE_PRECISION, SINGLE_PRECISION

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Block:
    numbers: str  # paths from the table's folder; untouched numbers stay where `parse` put them
    labels: str
    rows: int
    first_row: int
    part: int  # which input file it came from
    unfilled: str | None = None  # the numbers before their gaps were filled


@dataclass(frozen=True)
class Table:
    folder: Path
    columns: list[str]
    id: str
    labels: dict[str, str]  # each one's kind: "category" or "number"
    target: str | None
    classes: list[Any]  # of a class target, sorted
    bases: dict[str, int]  # the numbers of these columns are stored less this
    single_precision: list[str]
    blocks: list[Block]

    @classmethod
    def load(cls, folder: Path) -> "Table":
        saved = storage.read_json(folder / "table.json")
        return cls(**saved | {"folder": folder, "blocks": [Block(**b) for b in saved["blocks"]]})

    def save(self) -> None:
        plain = {"folder": None, "blocks": [vars(block) for block in self.blocks]}
        storage.write_json(self.folder / "table.json", vars(self) | plain)

    @property
    def rows(self) -> int:
        return sum(block.rows for block in self.blocks)

    @property
    def is_wide(self) -> bool:
        return len(self.columns) > self.rows

    @property
    def precision(self) -> Array:
        single = set(self.single_precision)
        return np.array(
            [SINGLE_PRECISION if c in single else DOUBLE_PRECISION for c in self.columns]
        )

    @property
    def base_values(self) -> Array:
        return np.array([float(self.bases.get(name, 0)) for name in self.columns])

    def of_part(self, part: int) -> "Table":
        return replace(self, blocks=[block for block in self.blocks if block.part == part])

    def unfilled(self) -> "Table":
        return replace(
            self, blocks=[replace(b, numbers=b.unfilled or b.numbers) for b in self.blocks]
        )

    def numbers(self, block: Block, rows: Any = slice(None), columns: Any = slice(None)) -> Array:
        return storage.load_numbers(self.folder / block.numbers, rows, columns)

    def read_labels(self, block: Block, names: list[str] | None = None) -> "pl.DataFrame":
        """The id, as text, and the labels; or only the labels in `names`."""
        import polars as pl  # most stages need only the numbers

        with (self.folder / block.labels).open("rb") as file:
            frame = pl.read_ipc(file, columns=names)
        return frame if names else frame.with_columns(pl.nth(0).cast(pl.String))

    def runs(self) -> Iterator[list[Block]]:
        """Neighbouring blocks, gathered until their rows outweigh the cost per column."""
        rows = min(len(self.columns), 2000)
        run: list[Block] = []
        for block in self.blocks:
            run.append(block)
            if block.first_row + block.rows - run[0].first_row >= rows:
                yield run
                run = []
        if run:
            yield run

    def stacked(self, blocks: list[Block] | None = None) -> Array:
        """Some blocks, or the whole table, as one matrix."""
        blocks = blocks or self.blocks
        if len(blocks) == 1:
            return self.numbers(blocks[0])
        dtype = np.result_type(*{self.numbers(block, slice(0)).dtype for block in blocks})
        matrix = np.empty((sum(block.rows for block in blocks), len(self.columns)), dtype)
        for block in blocks:
            start = block.first_row - blocks[0].first_row
            matrix[start : start + block.rows] = self.numbers(block)
        return matrix

    def locate(self, positions: Array) -> Iterator[tuple[Block, Array]]:
        """The blocks that hold these sorted row positions, with the positions inside each."""
        for block in self.blocks:
            start, stop = np.searchsorted(
                positions, [block.first_row, block.first_row + block.rows]
            )
            if stop > start:
                yield block, positions[start:stop] - block.first_row

    def take(self, positions: Array, columns: Any = slice(None)) -> Array:
        return np.vstack([self.numbers(b, rows, columns) for b, rows in self.locate(positions)])


def load_correlations(table: Table, covariance: Path) -> correlations.Correlate:
    """From what the covariance stage saved, or, for a wide table, from the rows."""
    if not table.is_wide:
        return correlations.from_moments(storage.load_arrays(covariance, Moments))

    def correlate(left: Array, right: Array) -> Array:
        used = np.union1d(left, right)  # only these columns are read
        numbers = np.vstack([table.numbers(block, columns=used) for block in table.blocks])
        of_used = correlations.of_table(numbers, table.precision[used])[0]
        return of_used(np.searchsorted(used, left), np.searchsorted(used, right))

    return correlate
