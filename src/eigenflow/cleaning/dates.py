"""Reading a text column as dates, so that conditions can put them in order."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError

# Matched once every run of separators is one space. Two-digit years are tried first.
_PLAIN = ["%Y %m %d", "%d %b %y", "%d %B %Y", "%B %d %Y"]
ORDERS = {"day first": ["%d %m %y", "%d %m %Y"], "month first": ["%m %d %y", "%m %d %Y"]}
_TIME = r"[T\s]\s*(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))?\s*([AaPp][Mm])?\s*(?:Z|UTC|[+-][\d:]+)?$"


def as_dates(text: pl.Series, order: str) -> pl.Series:
    """Parse text as dates and times.

    Null where a cell is no date. A time counts as it is written, whatever its zone.
    """
    cell = pl.first()
    day = cell.str.replace(_TIME, "").str.replace_all(r"[-/., ]+", " ").str.strip_chars()
    starts_with_year = day.str.contains(r"^\d{4} ")
    forms = [
        pl.when(starts_with_year == form.startswith("%Y")).then(day).str.to_date(form, strict=False)
        for form in [*_PLAIN, *ORDERS[order]]
    ]
    hour, minute, second = (cell.str.extract(_TIME, n).cast(float).fill_null(0) for n in (1, 2, 3))
    half = cell.str.extract(_TIME, 4).str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    time = pl.duration(microseconds=((hour * 3600 + minute * 60 + second) * 1e6).round())
    return text.to_frame().select(pl.coalesce(forms).cast(pl.Datetime("us")) + time).to_series()


def date_of(text: str, order: str) -> pl.Series:
    """Parse one date as `as_dates` does, but a year or a month alone stands for its first day."""
    date = as_dates(pl.Series([text]), order)
    if date.has_nulls() and text[:4].isdigit():
        with suppress(ValueError):
            return pl.Series([np.datetime64(text, "us").astype(datetime)], dtype=pl.Datetime("us"))
    return date


def date_order(name: str, blocks: Iterable[pl.Series]) -> str | None:
    """How a whole column writes its dates, or None if most of it is not dates."""
    distinct = pl.concat(block.drop_nulls().unique() for block in blocks).unique().sort()
    dates = {order: as_dates(distinct, order) for order in ORDERS}
    order, other = sorted(dates, key=lambda order: dates[order].null_count())
    if dates[order].count() <= len(distinct) / 2:
        return None
    if len(strays := distinct.filter(dates[order].is_null())):
        raise EigenflowError(
            f"'{name}' is compared as dates, but '{strays[0]}' is no date, or is written in "
            "another order than the rest. Correct it, or empty the cell."
        )
    if not dates[other].has_nulls() and len(open_ := distinct.filter(dates[order] != dates[other])):
        if distinct.str.contains(r"^\d+\.\d+\.").all():
            return "day first"  # nobody puts the month first between points
        raise EigenflowError(
            f"The dates in '{name}', such as {open_[0]}, could have the day or the month first. "
            "Save them as year-month-day."
        )
    return order
