"""How a result table is declared."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from eigenflow.analysis.graph import STEPS
from eigenflow.analysis.steps import Analysis
from eigenflow.maths.blocks import Array
from eigenflow.settings.keys import Settings

if TYPE_CHECKING:
    import polars as pl

type Sheet = dict[str, Sequence[Any] | Array]  # columns by name; the first is the key
type Frames = Iterator[pl.DataFrame]  # a row for each of the table's rows, a block at a time


@dataclass(frozen=True)
class ResultTable:
    file: str  # a sheet is a .csv file, and frames are a .parquet file
    step: str  # the last one that it shows
    build: Callable[[Analysis], Any]
    when: Callable[[Settings], object] | None = None  # if the settings must call for it
    if_data: Callable[[Analysis], object] | None = None  # if only the data can tell
    on_request: bool = False

    @property
    def is_by_row(self) -> bool:
        return self.file.endswith(".parquet")

    def suits(self, settings: Settings) -> bool:
        return bool(STEPS[self.step].when(settings) and (not self.when or self.when(settings)))

    def applies(self, analysis: Analysis) -> bool:
        return self.suits(analysis.settings) and bool(not self.if_data or self.if_data(analysis))


TABLES: dict[str, ResultTable] = {}  # by the stem of each file


def table[Builder: Callable[[Analysis], Any]](
    file: str, step: str, **conditions: Any
) -> Callable[[Builder], Builder]:
    """Declare the function that builds a result file. The conditions are `ResultTable`'s."""

    def declare(build: Builder) -> Builder:
        TABLES[file.partition(".")[0]] = ResultTable(file, step, build, **conditions)
        return build

    return declare
