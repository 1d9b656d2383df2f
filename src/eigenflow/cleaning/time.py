"""Finding the column that orders the rows in time, and whether that order matters."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from eigenflow.base.errors import EigenflowError
from eigenflow.base.names import words_of
from eigenflow.cleaning.dates import ORDERS, as_dates, date_order
from eigenflow.maths import serial
from eigenflow.maths.blocks import Array
from eigenflow.maths.sampling import sample_positions, sample_size
from eigenflow.settings.keys import NONE, Settings
from eigenflow.tables.table import Table
from eigenflow.tables.timeline import Timeline

TIME_WORDS = {"time", "timestamp", "datetime", "date", "day", "week", "month", "quarter", "year"}
TIME_WORDS |= {"period", "t"}
FEWEST_ROWS, FEWEST_TIMES = 10, 3
JUDGED_COLUMNS = 100
_PERIOD = r"^([12]\d{3})(?:[-/]|[- :]?[QqMmWwHh])(\d{1,2})$"  # such as 2024-03 and 2024Q1
_CLOCK = r"^\d{1,2}:\d\d"


def _is_time_name(name: str) -> bool:
    return bool(TIME_WORDS & set(words_of(name)[-1:]))


def _as_times(text: pl.Series, order: str) -> pl.Series:
    """Dates, months, quarters and times of day as numbers in their order; null for other text."""
    if (iso := text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", strict=False)).count() == text.count():
        return iso.cast(pl.Float64)  # many times as quick as the general way
    year, part = (text.str.extract(_PERIOD, group).cast(pl.Float64) for group in (1, 2))
    if year.count() == text.count():
        return year * 100 + part
    whole = text.str.replace(_CLOCK, "2000-01-01 $0").str.replace(r"^[A-Za-z]+\W+\d+$", "1 $0")
    return as_dates(whole, order).cast(pl.Float64)


def _readings(column: pl.Series, name: str, is_given: bool) -> Iterator[Array]:
    """Each way to read a column as times: dates may have the day or the month first."""
    numbers = column.cast(pl.Float64, strict=False)
    if numbers.count() == column.count():
        if is_given or _is_time_name(name):
            yield numbers.to_numpy()
        return
    first = column.drop_nulls().head(20)
    for order in ORDERS:
        if re.search(r"\d", first[0]) and not _as_times(first, order).has_nulls():
            distinct = column.drop_nulls().unique()
            if not (times := _as_times(distinct, order)).has_nulls():
                yield column.replace_strict(distinct, times, default=None).to_numpy()
                if re.match(r"\d{4}", first[0]):  # the year first, and so one reading
                    return


def _codes(column: pl.Series) -> Array:
    return column.rank("dense").fill_null(0).to_numpy().astype(np.int64)


def _has_ties(series: Array, times: Array) -> bool:
    return bool(pl.DataFrame([series, times]).is_duplicated().any())


def _series_label(table: Table, name: str, times: Array, groups: str | None) -> str | None:
    """The label whose values each have a series: `groups`, or the one that tells ties apart."""
    if groups and groups != name:
        return None if groups == NONE else groups
    if not pl.Series(times).is_duplicated().any():
        return None
    others = [label for label in table.labels if label not in (name, table.target)]
    codes = {label: _codes(table.label(label)) for label in others}
    keys = [
        n for n, own in codes.items() if own.max() <= table.rows / 2 and not _has_ties(own, times)
    ]
    return min(keys, key=lambda label: codes[label].max(), default=None)


def _in_order(table: Table, times: Array, label: str | None) -> Timeline:
    """Rows of equal time stay in the table's `order`, and those without one come last."""
    series = _codes(table.label(label)) if label else np.zeros(table.rows, np.int8)
    start = table.sample(table.rows)
    order = start[np.lexsort([times[start], series[start]])]
    return Timeline(order, series[order])


def times_of(column: pl.Series, name: str) -> Array | None:
    """A column of numbers or dates as numbers in their order. None for any other."""
    readings = list(_readings(column, name, is_given=True)) if column.count() else []
    if len(readings) > 1 and not np.array_equal(readings[0], readings[1], equal_nan=True):
        order = date_order(name, [column])  # which asks, unless the spelling tells
        return readings[list(ORDERS).index(str(order))]
    return readings[0] if readings else None


def time_axis(column: pl.Series, name: str) -> tuple[Array, bool] | None:
    """Each row's place in time, and whether those are dates. None unless every row has one."""
    try:
        times = times_of(column, name)
    except EigenflowError:  # day and month could be either way round
        return None
    if times is None or np.isnan(times).any():
        return None
    if column.cast(pl.Float64, strict=False).count():
        return times, False
    if not column.str.contains(_PERIOD).all():
        return times.astype(np.int64), True
    years, parts = np.divmod(times, 100)
    per_year = next((count for count in (4, 12) if parts.max() <= count), 53)
    return years + (parts - 1) / per_year, False


def _given_times(table: Table, name: str) -> Array:
    if (times := times_of(column := table.label(name), name)) is None:
        raise EigenflowError(
            f"`time` names '{name}', which must hold numbers or dates throughout, and starts with "
            f"'{column[0]}'. Correct it, or name another column."
        )
    return times


def _candidates(table: Table, settings: Settings) -> Iterator[tuple[str, Array]]:
    if settings.time and settings.time != NONE:
        name = next(
            n for n in [table.id, *table.labels] if n.casefold() == settings.time.casefold()
        )
        yield name, _given_times(table, name)
    elif not settings.time:
        for name in [table.id, *table.labels]:
            head = table.label_of(table.blocks[0], name).drop_nulls().head(20)
            if (
                name != table.target
                and len(head)
                and any(True for _ in _readings(head, name, False))
            ):
                for times in _readings(table.label(name), name, is_given=False):
                    if pl.Series(times, nan_to_null=True).drop_nulls().n_unique() >= FEWEST_TIMES:
                        yield name, times


def _numeric_candidates(table: Table, counters: list[str]) -> Iterator[tuple[str, Array]]:
    """Row counters and analysed columns that are named like times.

    A "time" may also be a measurement, such as a duration, so it must be a date or evenly spaced.
    """
    yield from ((name, np.arange(table.rows)) for name in counters if _is_time_name(name))
    for j, name in enumerate(table.columns[:JUDGED_COLUMNS]):
        if _is_time_name(name) and not (table.coding and table.coding.is_indicator[j]):
            times = table.unfilled()[:, [j]][:, 0].astype(float)
            values, counts = np.unique(times, return_counts=True)
            steps = np.diff(values)
            if len(values) < FEWEST_ROWS:
                continue
            is_even = np.mean(np.isclose(steps, np.median(steps), 0.05)) > 0.9
            is_even &= counts.max() <= 1.5 * np.median(counts)
            if is_even or words_of(name)[-1].startswith(("date", "timestamp")):
                yield name, times


def _with_dependence(table: Table, name: str, timeline: Timeline) -> Timeline | None:
    """The timeline with what its rows are worth, or None if neighbours are no more alike."""
    columns = sample_positions(len(table.columns), JUDGED_COLUMNS)
    columns = np.array([j for j in columns if table.columns[j] != name], int)
    size = sample_size(len(columns), cost=4)
    near = table.take(timeline.order[timeline.stretch(size)], columns).astype(float)
    views = [near] + ([table.take(timeline.thinned(size), columns)] if table.rows > size else [])
    varies = np.ptp(near, axis=0) > 0
    if table.rows < FEWEST_ROWS or not varies.any():
        return None
    is_dependent = [serial.is_dependent(view[:, varies]) for view in views]
    if not any(is_dependent):
        return None
    share = serial.mean_effective_rows(near[:, varies]) / len(near)
    # Thinned rows that are nearly independent do not tell how many more there are between them.
    if len(views) > 1 and (slow := serial.mean_effective_rows(views[1][:, varies])) < size / 2:
        share = min(share, slow / table.rows)
    persistence = float(np.median(serial.autocorrelations(near[:, varies])))
    return replace(timeline, effective_share=share, persistence=persistence)


def with_time(table: Table, settings: Settings, counters: list[str]) -> Table:
    """The table with its `time` and `timeline`. Of several dates, that which matters most."""
    found, candidates = [], list(_candidates(table, settings))
    if not (candidates or settings.time):
        candidates = list(_numeric_candidates(table, counters))
    for name, times in candidates:
        label = _series_label(table, name, times, settings.groups or table.groups)
        found.append((name, _with_dependence(table, name, _in_order(table, times, label))))
    if not found:
        return table
    name, timeline = min(found, key=lambda own: own[1].effective_share if own[1] else 2)
    return replace(table, time=name, timeline=timeline)


def order_for_changes(
    file: str, table: Table, settings: Settings
) -> tuple[str, str | None, Timeline]:
    """The time column, the label of the series, and an order in which no row is in doubt."""
    names = list(dict.fromkeys(name for name, _ in _candidates(table, settings)))
    if len(names) != 1:
        raise EigenflowError(
            f"`difference` needs to know the order of the rows of {file}, which has "
            f"{'several' if names else 'no'} columns of dates. Name one as `time`."
        )
    name, times = names[0], _given_times(table, names[0])
    label = _series_label(table, name, times, settings.groups)
    timeline = _in_order(table, times, label)
    ordered, is_next = times[timeline.order], np.diff(timeline.series, prepend=-1) == 0
    faulty = np.isnan(ordered) | (is_next & (np.diff(ordered, prepend=np.nan) == 0))
    if faulty.any():
        block, row = next(table.locate(timeline.order[[faulty.argmax()]]))
        raise EigenflowError(
            f"{file}, {table.id_of(block, int(row[0]))}: '{name}' is empty or repeats, so the row "
            "before it is not known. Correct it, or name the label of each series as `groups`."
        )
    return name, label, timeline
