"""A further table, read and cleaned as a model's own rows were."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from eigenflow.analysis.model import Model
from eigenflow.analysis.results import NewRows
from eigenflow.analysis.scoring import ScoredBlock, new_blocks
from eigenflow.cleaning.new_rows import clean_new_rows, instructions_for
from eigenflow.cleaning.results import Account, Cleaned, Recipe
from eigenflow.reading.files import parse_file
from eigenflow.reading.memory import parse_in_memory
from eigenflow.settings.keys import Read
from eigenflow.tables.stores import Store

MOST_NAMED = 5


def clean_new_file(files: list[Path], read: Read, recipe: Recipe, store: Store) -> Cleaned:
    parsed = parse_file(files, instructions_for(recipe, read), store.within("parsed"))
    return clean_new_rows(parsed, recipe, store)


def clean_new_table(table: Any, recipe: Recipe, only: list[str] | None = None) -> Cleaned:
    """An array must have the fitted columns, in their order."""
    how = instructions_for(recipe, Read(column_names=recipe.inputs))
    return clean_new_rows(parse_in_memory(table, how, only), recipe, Store())


class Alarms:
    """Counts the flagged rows of the blocks that pass through `watch`."""

    def __init__(self, columns: list[str]) -> None:
        self._columns, self._blamed, self._moved = columns, Counter[str](), Counter[str]()

    def watch(self, blocks: Iterable[ScoredBlock]) -> Iterator[ScoredBlock]:
        for scored in blocks:
            first, was_constant = scored.blame.columns[:, 0], scored.blame.was_constant
            self._moved.update(self._columns[j] for j in first[was_constant].tolist())
            self._blamed.update(self._columns[j] for j in first[~was_constant].tolist())
            yield scored

    def record(self, account: Account) -> NewRows:
        return NewRows(
            rows=account.rows,
            dropped_rows=account.dropped_rows,
            filled_cells=account.filled_cells,
            decisions=account.decisions,
            sha256=account.checksums[0][1] if account.checksums else None,
            outliers=self._blamed.total() + self._moved.total(),
            blamed=dict(self._blamed.most_common(MOST_NAMED)),
            moved=dict(self._moved.most_common(MOST_NAMED)),
            unseen=dict(list(account.unseen.items())[:100]),
        )


def judge_new_rows(cleaned: Cleaned, model: Model) -> NewRows:
    alarms = Alarms(cleaned.table.columns)
    deque(alarms.watch(new_blocks(cleaned.table, model)), maxlen=0)
    return alarms.record(cleaned.account)
