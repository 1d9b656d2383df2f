"""SPSS and Stata files, with their value labels and declared missing codes."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import polars as pl

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, listing
from eigenflow.maths.blocks import slices
from eigenflow.maths.scaling import SINGLE_PRECISION
from eigenflow.reading.formats.frames import frames_table
from eigenflow.reading.raw import RawTable, block_rows, damaged

BATTERY = 3  # this many questions with the same answers are a scale, whatever the file calls them
PERIODS = {"h": 2, "q": 4, "m": 12, "w": 52}  # in a year
# The library converts only the commonest formats unless it is told of the others.
_TIMES = {
    "extra_date_formats": re.compile(r"%-?t?d|[AESJ]?DATE(?!TIME)|MOYR|QYR|WKYR"),
    "extra_datetime_formats": re.compile(r"%-?t[cC]|DATETIME|YMDHMS"),
}
_OTHER_TIMES = re.compile(
    r"%-?t[ybg]|[DM]?TIME|WKDAY|MONTH"
)  # left as numbers, but no measurements


def _load(path: Path, is_spss: bool) -> tuple[list[pl.Series], Any]:
    try:
        import pyreadstat
    except ImportError:
        raise EigenflowError(
            'SPSS and Stata files need an extra: pip install "eigenflow[stats]".'
        ) from None
    read: Any = pyreadstat.read_sav if is_spss else pyreadstat.read_dta
    try:
        _, meta = read(path, metadataonly=True)
        limits.check_cells(meta.number_rows or 0, meta.number_columns, "An SPSS or Stata file")
        styles = set(filter(None, meta.original_variable_types.values()))
        extra = {key: list(filter(own.match, styles)) for key, own in _TIMES.items()}
        columns, meta = read(path, output_format="dict", **extra)  # declared missing codes are gaps
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise damaged(error) from None
    return [pl.Series(name, list(cells), strict=False) for name, cells in columns.items()], meta


def _as_period(column: pl.Series, style: str | None) -> pl.Series:
    """A Stata column of weeks, months, quarters or half-years as text, such as 2020q1.

    Stata counts these from 1960, and the library converts only days and times.
    """
    found = re.match(r"%-?t([hqmw])", style or "")
    if not (found and column.dtype.is_numeric()):
        return column
    count, per_year = column.cast(pl.Int64, strict=False), PERIODS[found[1]]
    year, part = (1960 + count // per_year).cast(str), (count % per_year + 1).cast(str)
    return year + found[1] + part.str.zfill(len(str(per_year)))


def read_labelled(path: Path, is_spss: bool) -> RawTable:
    columns, meta = _load(path, is_spss)
    columns = [_as_period(column, meta.original_variable_types[column.name]) for column in columns]
    labels: dict[str, dict[Any, str]] = meta.variable_value_labels
    shared = Counter(str(own) for own in labels.values())
    answers, nominal = {}, set()
    for j, column in enumerate(columns):
        if not (own := labels.get(column.name)) or not column.dtype.is_numeric():
            continue
        words = {float(c): word.strip() for c, word in own.items() if not isinstance(c, str)}
        codes = column.cast(pl.Float64).fill_nan(None)
        # Labels on some values alone, such as the ends of a scale, leave it a number.
        is_whole_set = codes.drop_nulls().is_in(list(words)).all()
        if not is_whole_set or len(set(filter(None, words.values()))) < len(words):
            continue
        columns[j] = codes.replace_strict(words, default=None, return_dtype=pl.String)
        answers[j] = {word: code for code, word in words.items()}
        is_measure = meta.variable_measure.get(column.name) in ("ordinal", "scale")
        if not is_measure and shared[str(own)] < BATTERY:
            nominal.add(j)
    frame, names = pl.DataFrame(columns), meta.column_names
    blocks = (frame[rows] for rows in slices(len(frame), max(block_rows(len(names)), 2000)))
    raw = frames_table(names, frame.dtypes, blocks, len(frame))
    kinds = meta.readstat_variable_types
    raw.codes |= nominal | {j for j, name in enumerate(names) if kinds[name] == "string"}
    raw.precisions = {j: SINGLE_PRECISION for j, name in enumerate(names) if kinds[name] == "float"}
    styles = meta.original_variable_types
    raw.codes |= {j for j, name in enumerate(names) if _OTHER_TIMES.match(styles[name] or "")}
    raw.answers = answers
    raw.value_labels = {
        j: {f"{c:.15g}": word.strip() for c, word in labels[name].items() if not isinstance(c, str)}
        for j, name in enumerate(names)
        if name in labels
    }
    raw.ordinal = frozenset(
        j for j in raw.value_labels if meta.variable_measure.get(names[j]) == "ordinal"
    )
    raw.descriptions = {j: text for j, text in enumerate(meta.column_labels) if text}
    raw.notes = ["Values that the file declares as missing are gaps."]
    if scales := [names[j] for j in answers if j not in nominal]:
        raw.notes.append(f"The labelled answers of {listing(scales)} count as their codes.")
    return raw
