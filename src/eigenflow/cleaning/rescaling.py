"""`normalize`, `transform` and `top_columns`: what is done to the numbers before scaling."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eigenflow.base import limits, progress
from eigenflow.base.errors import EigenflowError
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.correspondence import Margins
from eigenflow.maths.moments import Moments, column_moments, merged
from eigenflow.maths.normalization import normalized
from eigenflow.maths.sparse import Matrix, dense, is_sparse, row_sums, with_entries
from eigenflow.maths.transforms import TRANSFORMS
from eigenflow.settings.keys import Settings
from eigenflow.tables.stores import Store
from eigenflow.tables.table import Block, Table

DROP_EMPTY = "`missing: drop_rows` leaves out all such rows."
LEAVE_OUT = "Correct the row, or leave it out with `where`."


def median_total(table: Table) -> float:
    """The median of the fitted rows' positive totals."""
    sums = ordered_map(lambda block: row_sums(block.matrix()), table.blocks)
    totals, weights = np.concatenate(list(sums)), table.weights()
    totals = totals if weights is None else totals[weights > 0]
    # Any row that this passes over is refused once it is normalised.
    return float(np.median(totals[totals > 0])) if np.any(totals > 0) else 1.0


@dataclass(frozen=True)
class Rescaling:
    """Applies `normalize` and `transform` to a table's blocks."""

    name: str  # what messages call the table
    table: Table
    settings: Settings
    total: float | None

    def _refuse(self, block: Block, faulty: Array, problem: Callable[[int, int], str]) -> None:
        """Raise an error for the first of the cells, or rows, that `faulty` marks, if any."""
        if faulty.any():
            row, *column = np.argwhere(faulty)[0].tolist()
            place = f"{self.name}, {self.table.id_of(block, row)}"
            place += f", column '{self.table.columns[column[0]]}'" if column else ""
            raise EigenflowError(f"{place}: {problem(row, sum(column))}")

    def _check_rows(self, block: Block, rows: Array, method: str) -> None:
        def refuse(faulty: Array, reason: str, remedy: str = LEAVE_OUT) -> None:
            text = f"The row cannot be normalised by {method}, as {reason}. {remedy}"
            self._refuse(block, faulty, lambda *_: text)

        refuse(
            np.isnan(rows),
            "this value is missing",
            "Use `missing: drop_rows`, or, if a gap means none, `missing: zero`.",
        )
        if method == "snv":
            refuse(np.ptp(rows, axis=1) == 0, "all its values are the same")
        elif method == "clr":
            refuse(rows <= 0, "this value is not above zero", "With zeros, use hellinger or total.")
        else:
            refuse(rows < 0, "this value is negative")
            refuse(rows.sum(axis=1) == 0, "its total is zero", DROP_EMPTY)

    def _sparse_values(self, block: Block, rows: Matrix) -> Matrix:
        method, name = self.settings.normalize, self.settings.transform
        if (method or name) and rows.data.min(initial=0) < 0:
            row = np.searchsorted(rows.indptr, rows.data.argmin(), "right") - 1
            problem = (
                f"A sparse row with a negative value cannot take {method or name}. {LEAVE_OUT}"
            )
            self._refuse(block, np.arange(block.rows) == row, lambda *_: problem)
        if method:
            problem = (
                f"The row cannot be normalised by {method}, as its total is zero. {DROP_EMPTY}"
            )
            self._refuse(block, row_sums(rows) == 0, lambda *_: problem)
            rows = normalized(rows, method, self.total)
        return with_entries(rows, np.log1p(rows.data, dtype=float)) if name else rows

    def values(self, block: Block) -> Matrix:
        method, name, rows = self.settings.normalize, self.settings.transform, block.matrix()
        if is_sparse(rows):
            if method not in ("clr", "snv") and name != "log":
                return self._sparse_values(block, rows)
            limits.check_cells(
                *self.table.shape, f"A sparse table that {method or name} makes dense"
            )
        rows = dense(rows).astype(float) if method or name else rows
        if method:
            self._check_rows(block, rows, method)
            rows = normalized(rows, method, self.total)
        if name:
            transform = TRANSFORMS[name]
            self._refuse(
                block,
                rows <= transform.floor,
                lambda *cell: (
                    f"{rows[cell]:g} has no {name}, which needs values above {transform.floor}. "
                    "Use log1p for counts, or exclude the column."
                ),
            )
            rows = transform.apply(rows)
        return rows

    def moments(self) -> Moments:
        def measure(block: Block) -> Moments:
            return column_moments(self.values(block), block.row_weights())

        return merged(ordered_map(measure, self.table.blocks))

    def stored(self, columns: list[str], store: Store) -> Table:
        """The table with these of its columns, rescaled."""
        position = {name: j for j, name in enumerate(self.table.columns)}
        chosen = slice(None) if columns == self.table.columns else [position[n] for n in columns]

        def rescaled(block: Block) -> Block:
            numbers = self.values(block)
            numbers = numbers if isinstance(chosen, slice) else numbers[:, chosen]
            return replace(block, numbers=store.keep_numbers(f"scaled-{block.first_row}", numbers))

        blocks = ordered_map(rescaled, self.table.blocks)
        tracked = progress.track(blocks, len(self.table.blocks), "transforming")
        kept = set(columns)
        bases = {name: base for name, base in self.table.bases.items() if name in kept}
        table = replace(self.table, columns=columns, blocks=list(tracked), bases=bases)
        return replace(table, is_normalized=bool(self.settings.normalize))


def as_profiles(
    name: str, table: Table, settings: Settings, margins: Margins | None, store: Store
) -> tuple[Table, Margins]:
    """A table of counts as correspondence analysis takes it, with the given or its own margins."""
    profiles = Rescaling(name, table, replace(settings, normalize="total"), 1.0)

    def totals(block: Block) -> Array:
        return row_sums(block.matrix()) * (1 if (own := block.row_weights()) is None else own)

    if margins is None:
        sums = sum(ordered_map(lambda b: profiles.values(b).T @ totals(b), table.blocks))
        margins = Margins.of(np.asarray(sums), np.concatenate([*map(totals, table.blocks)]))
    factors = margins.factors

    def weighted(block: Block) -> Block:
        rows, key = profiles.values(block), f"profiles-{block.first_row}"
        rows = (
            with_entries(rows, rows.data * factors[rows.indices])
            if is_sparse(rows)
            else rows * factors
        )
        weights = store.keep_numbers(f"{key}-totals", totals(block)[:, None] / margins.count)
        return replace(block, numbers=store.keep_numbers(key, rows), weights=weights)

    return replace(table, blocks=list(ordered_map(weighted, table.blocks)), precisions={}), margins


def most_variable(columns: list[str], moments: Moments, count: int) -> list[str]:
    """The `count` columns of largest variance, in the table's order."""
    largest = np.argsort(-moments.variance, kind="stable")[:count]
    return [columns[j] for j in np.sort(largest)]
