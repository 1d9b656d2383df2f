"""Going through a table's blocks, while counting its lines for messages."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

from eigenflow.base.errors import EigenflowError, counted
from eigenflow.maths.blocks import Array, ordered_map, thread_count
from eigenflow.reading.raw import Cells, LineError, RawBlock, RawTable, Request


def _already_read(cells: Cells, _: Request) -> Cells:
    return cells


def first_cells(raw: RawTable, as_text: frozenset[int]) -> Cells:
    """The first block that has rows. It stays in `raw`, and is not read twice."""
    seen: list[Cells] = []
    for block in raw.blocks:
        try:
            seen.append(block(Request(as_text)))
        except LineError as error:
            raise error.after(raw.lines_before + sum(cells.line_count for cells in seen)) from None
        if seen[-1].rows:
            raw.blocks = chain(iter([partial(_already_read, cells) for cells in seen]), raw.blocks)
            return seen[-1]
    raise EigenflowError("The table is empty: it has column names but no rows.")


def walk[Result](
    raw: RawTable, request: Request, work: Callable[[Cells, int], Result]
) -> Iterator[tuple[Result, Array | None]]:
    """Calls `work` with the cells and the number of each block that has rows, on any thread.

    The results come in file order, each with its rows' lines if the format has lines.
    """

    def read(numbered: tuple[int, RawBlock]) -> tuple[Cells, Result | None]:
        number, block = numbered
        cells = block(request).with_decimal(request.decimal)
        return cells, work(cells, number) if cells.rows else None

    # Threads often wait for polars' own, so one more than there are cores keeps those busy.
    threads = 1 if thread_count() == 1 else thread_count() + 1
    lines, empty_lines = raw.lines_before, 0
    try:
        for cells, result in ordered_map(read, enumerate(raw.blocks), threads):
            if result is not None:
                yield result, None if cells.lines is None else lines + cells.lines
            lines += cells.line_count
            empty_lines += cells.empty_lines
    except LineError as error:
        raise error.after(lines) from None
    if empty_lines:
        raw.notes.append(f"Skipped {counted(empty_lines, 'line')} without data.")
