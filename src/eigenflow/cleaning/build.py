"""Cleaning from start to finish, for the table to fit and for new rows alike."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from eigenflow import limits
from eigenflow.cleaning import gaps, roles
from eigenflow.cleaning.expressions import Expression
from eigenflow.cleaning.parsed import Parsed
from eigenflow.cleaning.pivot import pivot
from eigenflow.cleaning.preparation import Preparation
from eigenflow.cleaning.record import cleaning_record, column_record
from eigenflow.cleaning.writing import Tally, write_blocks
from eigenflow.errors import EigenflowError, counted, listing
from eigenflow.maths.imputation import Filler
from eigenflow.maths.moments import Moments
from eigenflow.maths.scaling import check_range
from eigenflow.maths.targets import looks_like_classes
from eigenflow.reading.parts import Part
from eigenflow.table import Table


@dataclass(frozen=True)
class Fitted:
    """What new rows take from the table that the model was fitted to."""

    bases: dict[str, int]
    filler: Filler | None


@dataclass(frozen=True)
class Cleaned:
    table: Table
    moments: Moments
    filler: Filler | None
    record: dict[str, Any]
    columns: list[tuple[Any, ...]]


def open_parts(
    parts: list[Part], settings: dict[str, Any], folder: Path, expected: list[str]
) -> tuple[Parsed, list[str]]:
    """The files as one table, pivoted if need be, and what reading them decided."""
    named = [*(settings["columns"] or []), *settings["exclude"]]
    expressions = [Expression(settings["where"], "where")] if settings["where"] else []
    expressions += [Expression(text, "derive") for text in settings["derive"].values()]
    named += [name for e in expressions for name in e.columns if name not in settings["derive"]]
    parsed = Parsed(parts, named)
    notes = [f"{part.file}: {note}" for part in parts for note in part.notes]
    if settings["pivot"]:
        wide = pivot(parsed, settings, folder / "pivot", expected)
        parsed, notes = Parsed([wide], named), notes + wide.notes
    return parsed, notes


def _classes(plan: Preparation, settings: dict[str, Any], tally: Tally, rows: int) -> list[Any]:
    target, values, kind = settings["target"], tally.target_values, settings["target_type"]
    if not target:
        return []
    if len(values) < 2:
        raise EigenflowError(f"The target '{target}' needs at least two different values.")
    known = rows - tally.label_gaps[target]
    if target in plan.numeric_labels and kind != "class":
        whole = all(value == int(value) for value in values)
        if kind == "number" or not (whole and looks_like_classes(len(values), known)):
            return []
    if len(values) > limits.TARGET_CLASSES or len(values) == known:
        problem = (
            "a different value in every row"
            if len(values) == known
            else f"over {limits.TARGET_CLASSES:,} classes"
        )
        raise EigenflowError(
            f"The target '{target}' has {problem}. Choose another, or group its values."
        )
    return sorted(values)


def _check_size(name: str, plan: Preparation, tally: Tally, least: int) -> int:
    rows = sum(block.rows for block in tally.blocks)
    if rows < least:
        causes = {"filtered": "`where`", "incomplete": "`missing: drop_rows`"}
        lost = [
            f" {by} dropped {tally.rows[key]:,}." for key, by in causes.items() if tally.rows[key]
        ]
        raise EigenflowError(
            f"{name} has {counted(rows, 'row')} to analyse, and needs at least "
            f"{least}.{''.join(lost)}"
        )
    limits.check_shape(rows, len(plan.columns))
    return rows


def _check_no_total_row(name: str, table: Table, moments: Moments) -> None:
    """A spreadsheet's line of totals would pass for one huge sample, and take over PC1."""
    last = table.numbers(table.blocks[-1], slice(-1, None))[0]
    summed = (last != 0) & np.isclose(2 * last, moments.mean * moments.counts, rtol=1e-4, atol=0)
    adds_up = table.rows > 5 and summed.sum() >= max(2, len(last) / 2)
    for block in {block.part: block for block in table.blocks}.values():  # each file's last
        cells = table.read_labels(block).row(-1)[:2]
        named = [cell for cell in cells if re.fullmatch("(grand )?total|sum", str(cell).lower())]
        if named or (adds_up and block is table.blocks[-1]):
            raise EigenflowError(
                f"{name}: The last row, '{[*named, *cells][0]}', looks like the sum of all "
                "the others. "
                "Remove it, or leave it out with `where`. If it is a sample, move it from the end."
            )


def build_table(
    parsed: Parsed,
    notes: list[str],
    settings: dict[str, Any],
    folder: Path,
    metadata: Parsed | None = None,
    fitted: Fitted | None = None,
) -> Cleaned:
    if settings["pivot"]:
        settings = settings | {"id": settings["pivot"]["index"]}
    plan = Preparation(parsed, settings, metadata, fitted.bases if fitted else None)
    if not plan.columns:
        raise EigenflowError(
            f"{parsed.name} has no numeric column to analyse. Its text columns are "
            f"{listing(plan.having(roles.ID, roles.LABEL)) or 'none'}. Turn answers into "
            "numbers "
            "with `recode`, or correct the separator with `read: {separator: ...}`."
        )
    tally = write_blocks(plan, folder, settings["target"], settings["missing"] == "drop_rows")
    rows = _check_size(parsed.name, plan, tally, 1 if fitted else 2)
    check_range(tally.moments.mean, np.sqrt(tally.moments.variance), plan.columns.__getitem__)

    classes = _classes(plan, settings, tally, rows)
    numbers = set(plan.numeric_labels) - {settings["target"] if classes else None}
    single = {name for part in parsed.parts for name in part.single_precision}
    table = Table(
        folder=folder,
        columns=plan.columns,
        id=plan.id,
        labels={name: "number" if name in numbers else "category" for name in plan.labels},
        target=settings["target"],
        classes=classes,
        bases=plan.bases,
        single_precision=[name for name in plan.columns if name in single],
        blocks=tally.blocks,
    )
    moments = tally.moments
    if settings["missing"] == "error" and tally.gaps.any():
        gaps.refuse_gaps(parsed.name, table, tally.gaps, fitted is not None)
    if not fitted:
        _check_no_total_row(parsed.name, table, moments)
    filler = fitted.filler if fitted else gaps.choose_filler(table, moments, settings)
    if filler and tally.gaps.any():
        table, moments = gaps.fill_table(table, filler)
    record = cleaning_record(plan, table, settings, tally, filler, notes)
    return Cleaned(table, moments, filler, record, column_record(plan, table, tally, moments))
