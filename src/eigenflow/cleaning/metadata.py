"""Labels from a second table, joined by id."""

from itertools import islice

import polars as pl

from eigenflow.base.errors import EigenflowError, listing, require_columns
from eigenflow.base.names import respelled, unused_name, words_of
from eigenflow.cleaning.parsed import ParsedTable
from eigenflow.maths.blocks import Array

RIVALRY = 0.8  # of the best column's matches. Any that counts the rows matches ids from 1 to n


def _matching_column(parsed: ParsedTable, table: ParsedTable, table_id: str) -> str:
    """The metadata column that has the table's ids. Among several, only a name can decide."""
    alike = [name for name in parsed.columns if name.casefold() == table_id.casefold()]
    if table_id not in table.profiles:
        return [*alike, *parsed.columns][0]
    own = {name: pl.concat(parsed.text_column(name)) for name in parsed.columns}
    ids = pl.concat(ids.unique() for ids in islice(table.text_column(table_id), 10)).implode()
    matches = {n: int(own[n].unique().is_in(ids).sum()) for n in [*alike, *parsed.columns]}
    best, words = max(matches, key=matches.__getitem__), set(words_of(table_id)) - {"id"}
    rivals = [name for name, count in matches.items() if count > RIVALRY * matches[best]]
    rivals = (
        [n for n in rivals if n in alike]
        or [n for n in rivals if words & set(words_of(n))]
        or rivals
    )
    if any(not own[name].equals(own[rivals[0]]) for name in rivals):
        raise EigenflowError(
            f"{parsed.name}: The columns {listing(rivals)} each hold ids of {table.name}. Name "
            "the one to join by with `metadata: {id: ...}`."
        )
    return [*rivals, best][0]


class Metadata:
    """A table of labels, looked up by id."""

    def __init__(
        self, parsed: ParsedTable, key: str | None, table: ParsedTable, table_id: str
    ) -> None:
        key, taken = key or _matching_column(parsed, table, table_id), table.columns
        spelling = dict(zip(respelled(parsed.columns, [key]), parsed.columns, strict=True))
        require_columns([key], spelling, "metadata: id")
        self.key = key = spelling[key]
        text = [block.text() for block in parsed.blocks]
        columns = {name: pl.concat([own[name] for own in text]) for name in parsed.columns}
        ids = columns[key]
        if len(repeated := ids.filter(ids.is_duplicated()).drop_nulls()):
            rows = ((ids == repeated[0]).arg_true() + 1).to_list()
            raise EigenflowError(
                f"{parsed.name}: The id '{repeated[0]}' is repeated in column '{key}' (rows "
                f"{listing(rows)}). A metadata table needs one row for each id."
            )
        unwanted = {key, *parsed.files[0].unnamed_index}
        names = {
            name: unused_name(f"{name}_metadata", {*taken, *parsed.columns})
            if name in taken
            else name
            for name in parsed.columns
            if name not in unwanted and not parsed.profiles[name].is_empty
        }
        order = ids.arg_sort(nulls_last=True).head(ids.count())
        self.file, self.style = parsed.name, parsed.files[0].style
        self.profiles = {new: parsed.profiles[old] for old, new in names.items()}
        self.strays = {
            names[n]: s for file in parsed.files for n, s in file.strays.items() if n in names
        }
        self._ids = ids.gather(order)
        self.first_id = ids.drop_nulls().first()
        self.labels = {new: columns[old].gather(order) for old, new in names.items()}

    def describes(self, names: list[str]) -> bool:
        """Whether any one of its columns has most of these names."""
        columns = [self._ids, *self.labels.values()]
        return any(2 * column.unique().is_in(names).sum() > len(names) for column in columns)

    def look_up(self, ids: pl.Series) -> tuple[dict[str, pl.Series], Array]:
        """The labels of these ids, and which ids have no row."""
        if not len(self._ids):
            raise EigenflowError(f"{self.file}: The metadata's id column is empty.")
        nearest = self._ids.search_sorted(ids).clip(0, len(self._ids) - 1)
        rows = nearest.set(self._ids.gather(nearest) != ids, None)
        return {
            name: column.gather(rows) for name, column in self.labels.items()
        }, rows.is_null().to_numpy()
