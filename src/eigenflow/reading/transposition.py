"""Turning a table whose samples are columns."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import polars as pl

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, listing, require_columns
from eigenflow.base.names import is_id_name, repeated_names, shape_of, unused_name, words_of
from eigenflow.base.patterns import expanded
from eigenflow.maths.blocks import Array
from eigenflow.maths.scaling import LARGE_INTEGER
from eigenflow.reading.header import BEFORE_TURNING
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.numbers import Style
from eigenflow.reading.profiles import ZERO_PADDED
from eigenflow.reading.raw import Cells, RawTable, Request, end_to_end
from eigenflow.reading.walking import walk

# What describes a feature, though it is a number.
ANNOTATIONS = {"chr", "chrom", "chromosome", "start", "end", "stop", "length", "width", "pos"}
ANNOTATIONS |= {"position", "mz", "rt", "mass", "charge", "total", "mean", "sum", "entrez"}
ANNOTATIONS |= {"fc", "fdr", "padj", "pval", "pvalue", "qvalue", "peptides"}
SIZE_RATIO = 10


@dataclass
class _Strip:
    """Some rows of the file, with one row of `values` for each of its columns."""

    names: pl.Series  # its first column
    values: Array
    words: Array  # per column, in the rows that have any number
    places: Array  # of the cells that are kept as they were written: column * rows + row
    written: pl.Series

    @classmethod
    def of(cls, cells: Cells, style: Style, how: Instructions) -> _Strip:
        # Recoding is left until the table has been turned.
        parsed, shape = Style(style.decimal).numbers(cells.text), (len(cells.textual), cells.rows)
        values = np.empty((len(cells.numeric) + len(cells.textual), cells.rows))
        values[cells.numeric], values[cells.textual] = cells.numbers.T, parsed.values.reshape(shape)
        names, words = cells.text_of([0]), np.zeros(len(values), int)
        answered = Style(style.decimal, dict.fromkeys(how.answers))
        is_word = (answered.numbers(cells.text) if how.answers else parsed).is_text.reshape(shape)
        words[cells.textual] = is_word[:, ~np.isnan(values[1:]).all(axis=0)].sum(axis=1)
        keep = (~parsed.is_plain if how.answers else parsed.is_text).reshape(shape)
        keep[1:] |= (
            cells.text[cells.rows :]
            .str.contains(ZERO_PADDED)
            .fill_null(False)
            .to_numpy()
            .reshape(-1, cells.rows)
        )
        keep |= np.abs(values[cells.textual]) > LARGE_INTEGER
        wanted = [name.lower() for name in [*how.keys, *(how.labels or [])]]
        keep |= names.str.to_lowercase().is_in(wanted).fill_null(False).to_numpy()
        own, rows = np.nonzero(keep)
        places = np.array(cells.textual)[own] * cells.rows + rows
        written = cells.text.gather(own * cells.rows + rows)
        return cls(names, values, words, places, written)

    def as_text(self, rows: Array, samples: Array, decimal: str) -> pl.Series:
        """These rows' cells, end to end."""
        places = (samples * len(self.names) + rows[:, None]).ravel()
        text = pl.Series(self.values.ravel()[places], nan_to_null=True).cast(pl.String)
        text = text.str.strip_suffix(".0").str.replace(".", decimal, literal=True)
        is_written = np.isin(places, self.places)
        written = self.written.gather(np.searchsorted(self.places, places[is_written]))
        return text.scatter(np.flatnonzero(is_written), written)


def _holds_names(column: pl.Series, style: Style, header: list[str]) -> bool:
    """Whether the first column names the measurements.

    Words do. So do distinct whole numbers (gene ids) and an even series (wavelengths).
    """
    parsed = Style(style.decimal).numbers(column)
    is_number = ~np.isnan(parsed.values)
    if not header[0] or parsed.is_text.sum() > is_number.sum():
        return True
    # Named settings may stand above numbered channels, which must then pass alone.
    column, numbers = column.filter(is_number), parsed.values[is_number]
    if len({shape_of(name) for name in header[:2]}) == 1:
        return False  # named like the sample beside it
    steps = np.diff(np.sort(numbers))
    is_even = np.all(steps > 0) and steps.max(initial=0) <= 3 * steps.min(initial=1)
    is_alone = len({shape_of(name) for name in header[1:]}) == 1 and len(header) > 2
    is_monotone = len(set(np.sign(np.diff(numbers)))) == 1
    is_distinct = column.is_unique().all()
    return bool(is_even or is_monotone or (is_distinct and (is_alone or not np.any(numbers % 1))))


def _unlike_the_rest(strips: list[_Strip], columns: Array) -> Array:
    """Whether each column's numbers are of another kind or size than most columns' are."""
    fractions, sizes, counts = np.zeros((3, len(columns)))
    for strip in strips:
        values = np.abs(strip.values[columns])
        fractions += np.any(values != np.floor(values), axis=1, where=~np.isnan(values))
        sizes, counts = sizes + np.nansum(values, axis=1), counts + np.sum(values >= 0, axis=1)
    sizes, has_fractions = sizes / counts, fractions > 0
    is_alike = (sizes <= SIZE_RATIO * np.median(sizes)) & (SIZE_RATIO * sizes >= np.median(sizes))
    return np.asarray(~is_alike | (has_fractions != (has_fractions.mean() > 0.5)))


def _samples(header: list[str], strips: list[_Strip], first: int, how: Instructions) -> Array:
    """The positions of the columns that become rows."""
    names = header[first:]
    chosen = expanded(how.samples or [], names)
    if how.is_new:  # they have samples of their own, which a pattern may still fit
        chosen = [name for name in chosen if name in names and name not in (how.samples or [])]
    if chosen:
        require_columns(chosen, names, "samples")
        return first + np.flatnonzero(np.isin(names, chosen))
    numbers = sum(np.sum(~np.isnan(strip.values), axis=1) for strip in strips)
    words = sum(strip.words for strip in strips)
    is_sample = np.asarray(numbers >= words)[first:]
    is_sample &= np.asarray(numbers)[first:] > 0
    samples = first + np.flatnonzero(is_sample)
    before = np.flatnonzero(np.asarray(words > numbers)[: len(header) // 2]).max(initial=0)
    if not len(samples):
        raise EigenflowError("No column holds numbers, so none is a sample. Use `samples`.")
    own = np.array(header)[samples]
    is_odd = np.array([is_id_name(n) or bool(set(words_of(n)[-1:]) & ANNOTATIONS) for n in own])
    is_odd |= samples < before
    # Samples are mostly named in series, such as S1 and S2.
    shapes = [shape_of(name) for name in own]
    is_alone = np.array(list(map(Counter(shapes).get, shapes))) == 1
    if is_alone.any() and len(samples) > 2:
        is_odd |= is_alone & _unlike_the_rest(strips, samples)
    if is_odd.any() and not is_odd.all():
        in_series = ~is_odd & ~is_alone
        usual = own[in_series if in_series.sum() > 2 else ~is_odd]
        raise EigenflowError(
            f"The columns {listing(own[is_odd].tolist())} hold numbers, but may describe the "
            "measurements rather than be samples. Name the samples: "
            f"`samples: ['{usual[0]}:{usual[-1]}']`, or `['*']` for all (on the command line, "
            "--samples)."
        )
    return samples


def _strips(raw: RawTable, style: Style, how: Instructions) -> tuple[list[_Strip], list[str]]:
    """The file as strips of rows, and each row's place for messages."""
    request = Request(BEFORE_TURNING.as_text, decimal=style.decimal)
    strips, places = [], list[str]()
    for strip, lines in walk(raw, request, lambda cells, _: _Strip.of(cells, style, how)):
        if lines is None:
            places += [f"row {len(places) + n + 1}" for n in range(len(strip.names))]
        else:
            places += [f"line {line}" for line in lines.tolist()]
        strips.append(strip)
        limits.check_cells(len(places), len(raw.header), "A table to transpose")
    return strips, places


def _check_distinct(names: list[str], places: list[str]) -> None:
    if repeated := repeated_names(filter(None, names)):
        where = [place for name, place in zip(names, places, strict=True) if name == repeated[0]]
        raise EigenflowError(
            f"Names are repeated in the first column: {listing(repeated)} ('{repeated[0]}' is on "
            f"{listing(where)}). Give each measurement a name of its own, or combine the lines."
        )


def transposed(raw: RawTable, style: Style, how: Instructions) -> RawTable:
    """The turned table, as one block. Rows that are keys or labels, or have words, stay text."""
    limits.check_cells(raw.rows or 0, len(raw.header), "A table to transpose")
    strips, places = _strips(raw, style, how)
    first_column = pl.concat(strip.names for strip in strips)
    named = _holds_names(first_column, style, raw.header)
    names = [name if named and name else f"V{n}" for n, name in enumerate(first_column, 1)]
    _check_distinct(names, places)
    samples = _samples(raw.header, strips, int(named), how)
    notes = [f"The first column, '{raw.header[0]}', names the measurements."] if named else []
    others = np.setdiff1d(np.arange(named, len(raw.header)), samples)
    if left_out := [raw.header[j] for j in others if raw.header[j]]:
        notes.append(
            f"Left out the columns that are not samples, or have no numbers: {listing(left_out)}."
        )

    kept = set(expanded([*(how.labels or []), *how.own_recodes], names))
    is_text = np.array([name in kept for name in names])
    text, numbers, start = [pl.Series(raw.header).gather(samples)], [], 0
    for strip in strips:
        stays = is_text[start : (start := start + len(strip.names))]
        columns, rows = np.divmod(strip.places, len(strip.names))
        stays[rows[np.isin(columns, samples)]] = True
        stays |= np.isnan(strip.values[samples]).all(axis=0)  # so that it is found to be empty
        text.append(strip.as_text(np.flatnonzero(stays), samples, style.decimal))
        numbers.append(strip.values[np.ix_(samples, ~stays)])
        strip.values = strip.values[:0].copy()
    numeric, textual = (np.flatnonzero(side) + 1 for side in (~is_text, is_text))
    cells = Cells(numeric.tolist(), np.hstack(numbers), [0, *textual.tolist()], end_to_end(text))
    corner = raw.header[0] if raw.header[0].lower() == "id" else "sample"
    id_name = next((key for key in how.keys[:1] if key not in names), unused_name(corner, names))
    precision = max(raw.precisions.values(), default=None)
    return RawTable(
        [id_name, *names],
        iter([lambda _: cells]),
        rows=cells.rows,
        id=id_name,
        is_text=raw.is_text,
        precisions=dict.fromkeys(cells.numeric, precision) if precision else {},
        notes=raw.notes + notes,
        place=lambda row, j: (
            f"{places[j - 1]} ('{names[j - 1]}'), column '{raw.header[samples[row]]}'"
        ),
    )
