"""Stopping for what is not data, though it reads as numbers. `accept` overrules each check."""

import json
import re
from functools import partial
from itertools import groupby, takewhile

import numpy as np

from eigenflow.base.errors import EigenflowError, Problems, counted, listing
from eigenflow.cleaning.preparation import Preparation
from eigenflow.maths.blocks import Array, ordered_map
from eigenflow.maths.moments import Moments
from eigenflow.maths.sampling import sample_size
from eigenflow.tables.table import Block, Table

CLOSING_ROWS = 8
LARGEST_MATRIX = 2000
# Runs of 9, perhaps ending in 6, 7 or 8, and runs of 6, 7 or 8: how surveys and loggers mark gaps.
_WHOLE_CODES = [n - less for n in (9, 99, 999, 9999, 99999, 999999, 9999999) for less in range(4)]
_WHOLE_CODES += [digit * ones for digit in (6, 7, 8) for ones in (11, 111, 1111, 11111)]
GAP_CODES = np.array([*_WHOLE_CODES, 9.99, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99])
_NO_ANSWER = re.compile(
    r"(?i)\b(do(n.?t| not) know|dk|n/?a|refus\w*|declined|missing|no (answer|response|opinion)"
    r"|not (applicable|asked|answered|stated|sure)|inapplicable|can.?t (say|choose)|prefer not)\b"
)
_SUMMARY = re.compile(
    r"(grand |sub)?totals?|sums?|means?|averages?|avg|median|std|stde?v|std dev(iation)?"
    r"|standard (deviation|error)|variance|minimum|maximum"
)


def _confirm(word: str) -> str:
    return f"add `accept: {word}` (on the command line, --accept {word})"


def _codes_at_one_end(values: Array, counts: Array) -> Array:
    """The values at one end of a column that look like missing-value codes, such as 999.

    `values` are a column's distinct ones, from the end in question inwards.
    """
    is_code = np.isin(np.abs(values[:5]), GAP_CODES)
    for count in range(int(np.argmin(np.append(is_code, False))), 0, -1):
        rest, times = values[count:], counts[:count].sum()
        if len(rest) < 2 or times > 0.9 * counts.sum():
            continue
        gap, span = abs(values[count - 1] - rest[0]), abs(rest[0] - rest[-1])
        is_mostly_one_value = counts[count:].max() > 0.5 * counts[count:].sum()
        is_small = abs(values[count - 1]) < 10  # an answer of 9 needs more evidence than -999
        if is_small and (times < 3 or abs(values[0]) != 9 or count > 2 or counts.sum() < 20):
            continue
        # Counts that are mostly zero reach any small number now and then.
        needed = 1 if times > 1 and not (is_mostly_one_value and len(rest) > 2) else 5
        is_apart = gap >= max(needed * span, 3 * np.abs(np.diff(rest)).min())
        if is_apart and (len(rest) > 2 or times > 2):
            return values[:count]
    return values[:0]


def _negative_codes(values: Array, counts: Array) -> Array:
    """A few negative whole numbers that repeat, well below readings that never are negative."""
    count = int(np.sum(values < 0))
    codes, rest = values[:count], values[count:]
    if not 0 < count <= 4 or len(rest) < 4 or np.any(codes % 1) or counts[:count].max() < 2:
        return values[:0]
    return codes if rest[0] - codes[-1] > 1.5 * (rest[3] - rest[0]) else values[:0]


def _gap_codes(column: Array) -> Array:
    values, counts = np.unique(column[~np.isnan(column)].astype(float), return_counts=True)
    if len(values) < 3:
        return values[:0]
    low = _codes_at_one_end(values, counts) if values[0] < 0 else values[:0]
    low = low if len(low) else _negative_codes(values, counts)
    values, counts = values[len(low) :], counts[len(low) :]
    high = _codes_at_one_end(values[::-1], counts[::-1]) if values[-1] > 0 else values[:0]
    return np.append(low, high)


def _no_answers(labels: dict[str, str]) -> list[float]:
    """The codes at a scale's ends that stand for no answer, by their label or their distance."""
    codes, found = sorted(map(float, labels)), list[float]()
    named = {float(code) for code, label in labels.items() if _NO_ANSWER.search(label)}
    for end in (codes, codes[::-1]):
        found += takewhile(named.__contains__, end)
    scale = [code for code in codes if code >= 0 and code not in _WHOLE_CODES[1:] and code != 9]
    if len(scale) > 1 and scale[-1] - scale[0] == len(scale) - 1:  # a run, such as 1 to 5
        found += [code for code in codes if code > max(scale[-1] + 1, 7) and code - 1 != scale[-1]]
    return found


def _recoding(columns: list[str], codes: dict[int, list[float]]) -> str:
    """A `recode` for just these columns. Elsewhere such a number may be an ordinary value."""
    entries = []
    for _, group in groupby(enumerate(sorted(codes)), lambda p: (p[1] - p[0], codes[p[1]])):
        run = [j for _, j in group]
        own = ", ".join(f"{code:.15g}: null" for code in codes[run[0]])
        names = [columns[j] for j in run]
        names = [f"{names[0]}:{names[-1]}"] if len(run) > 3 else names
        entries += [f"{json.dumps(name, ensure_ascii=False)}: {{{own}}}" for name in names]
    return f"{{{', '.join(entries)}}}"


def check_gap_codes(plan: Preparation, table: Table) -> None:
    """Refuse values that look like missing-value codes, such as 999."""
    sample, settings = _with_extremes(table), plan.settings
    if table.precisions:
        sample = np.where(np.abs(sample) < 1e4, sample.astype(float).round(3), np.rint(sample))
    lowest, highest = np.fmin.reduce(sample), np.fmax.reduce(sample)
    may_have = np.isin(highest, GAP_CODES) | np.isin(-lowest.astype(float), GAP_CODES)
    may_have |= (lowest < 0) & (lowest % 1 == 0)
    recodes = [own if isinstance(own, dict) else {"": own} for own in settings.recode.values()]
    meant = [value for recode in recodes for value in recode.values() if value is not None]
    if settings.pivot and settings.pivot.fill is not None:
        meant.append(settings.pivot.fill)
    found: dict[float, list[int]] = {}
    for j in np.flatnonzero(may_have).tolist():
        for code in np.setdiff1d(_gap_codes(sample[:, j]), meant).tolist():
            found.setdefault(code, []).append(j)
    # Among very many columns some will end in such a value by chance. Its neighbours show that.
    for code in list(found) if sample.shape[1] > 100 else ():
        if np.sum(sample == code) < 3 * np.sum(np.isin(sample, [code - 4, code + 1])):
            del found[code]
    labels = plan.parsed.files[0].value_labels
    position = {n: j for j, n in enumerate(table.columns)}
    for name in labels.keys() & position.keys():
        for code in np.intersect1d(_no_answers(labels[name]), sample[:, position[name]]).tolist():
            if code not in meant:
                found[code] = sorted({*found.get(code, []), position[name]})
    if not found:
        return
    codes, lines = dict[int, list[float]](), []
    for code, columns in sorted(found.items()):
        names, first = [table.columns[j] for j in columns], sample[:, columns[0]]
        others = first[~np.isnan(first) & ~np.isin(first, list(found))]
        label = labels.get(names[0], {}).get(f"{code:.15g}")
        span = f": the other values of '{names[0]}' run from {min(others, default=0):g} to "
        lines.append(
            f"{code:.15g}{f' ({label})' if label else ''} looks like a code for a missing value in "
            f"{listing(names)}{span}{max(others, default=0):g}."
        )
        for j in columns:
            codes.setdefault(j, []).append(code)
    # A range goes by the file's columns, of which these may be only some.
    places = {
        j: plan.parsed.columns.index(table.columns[j])
        for j in codes
        if table.columns[j] in plan.parsed.columns
    }
    recoding = _recoding(plan.parsed.columns, {place: codes[j] for j, place in places.items()})
    if settings.pivot:  # whose values are one column when they are recoded
        recoding = _recoding([settings.pivot.values], {0: sorted(found)})
    raise EigenflowError(
        f"{plan.parsed.name}: {' '.join(lines)} Add `recode: {recoding}` (on the command line, "
        f"--recode and the same in quotes). If it is a real value, {_confirm('gap_codes')}."
    )


def _named_summary(table: Table, block: Block) -> str | None:
    """A word like Mean that only a closing row has, in the id or the first label."""
    for column in list(table.labels_of(block).values())[:2]:
        for cell in column.tail(CLOSING_ROWS).cast(str).drop_nulls():
            words = " ".join(re.findall(r"\w+", cell.lower()))
            if _SUMMARY.fullmatch(words) and (column == cell).sum() == 1:
                return cell
    return None


def _last_places(values: Array) -> Array:
    """The unit of each value's last written decimal, within its first six digits."""
    places = np.arange(15)[:, None]
    is_whole = np.isclose(values * 10.0**places, np.rint(values * 10.0**places), 1e-6, 0)
    return np.asarray(10.0 ** -is_whole.argmax(axis=0))


def _computed_summary(table: Table, moments: Moments) -> tuple[int, str] | None:
    """A closing row, counted from the end, that is a statistic of all the rows above it."""
    most = min(CLOSING_ROWS, table.rows - 5)
    tail = table.take(np.arange(table.rows - max(most, 1), table.rows))[::-1] - moments.mean
    for count in range(1, most + 1):
        closing = tail[:count]
        rows = np.maximum(moments.counts - np.sum(~np.isnan(closing), axis=0), 2)
        shift = -np.nansum(closing, axis=0) / rows
        squares = moments.variance * moments.divisor - np.nansum(closing**2, axis=0)
        deviation = np.sqrt(np.maximum(squares - rows * shift**2, 0) / (rows - 1))
        mean, row = moments.mean + shift, closing[-1] + moments.mean
        telling = (deviation > 1e-6 * np.abs(mean)) & (row != 0) & ~np.isnan(row)
        # Where the columns move together, a sample near the middle is near every mean at once.
        slack = np.clip(_last_places(row), 1e-4 * deviation, 0.02 * deviation)
        for word, fits, least in (
            ("sum", np.isclose(row, mean * rows, rtol=1e-4, atol=0), 2),
            ("mean", np.abs(row - mean) <= slack, 3),
            ("standard deviation", np.abs(row - deviation) <= slack, 3),
        ):
            if np.sum(fits & telling) >= max(least, 0.75 * np.sum(deviation > 0)):
                return count, word
    return None


def check_summary_rows(name: str, table: Table, moments: Moments) -> None:
    """Refuse a closing row that is a total or another statistic of the rows above it.

    A spreadsheet's line of totals would pass for one huge sample, and take over PC1.
    """
    last_blocks = {block.file: block for block in table.blocks}.values()
    named = next(filter(None, (_named_summary(table, block) for block in last_blocks)), None)
    computed = _computed_summary(table, moments)
    if not (named or computed):
        return
    row, what = named, "sum" if named and re.search("total|sum", named.lower()) else "summary"
    if computed and not named:
        block, inside = next(table.locate(np.array([table.rows - computed[0]])))
        row, what = table.labels_of(block)[table.id][int(inside[0])], computed[1]
    raise EigenflowError(
        f"{name}: The closing row '{row}' looks like the {what} of all the others. Remove such "
        f"rows, or leave them out with `where`. If it is a sample, {_confirm('summary_rows')}."
    )


def check_matrix(name: str, table: Table) -> None:
    """Refuse a table that looks like a correlation or covariance matrix."""
    size = len(table.columns)
    if not 3 <= size == table.rows <= LARGEST_MATRIX:
        return
    matrix = table[:, :].astype(float)
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)  # often only one triangle is written
    diagonal = matrix.diagonal()
    if not np.all(diagonal > 0):
        return
    unit = matrix / np.sqrt(diagonal) / np.sqrt(diagonal)[:, None]
    if np.allclose(unit, unit.T, atol=0.02) and 0 < np.abs(unit - np.eye(size)).max() <= 1 + 1e-9:
        kind = "correlation" if np.allclose(diagonal, 1) else "covariance or correlation"
        raise EigenflowError(
            f"{name} looks like a {kind} matrix, not {counted(size, 'observation')}: its "
            "components would not be those of the data behind it. Give the table that it was "
            f"computed from. If its rows are what you mean to analyse, "
            f"{_confirm('correlation_matrix')}."
        )


def _with_extremes(table: Table) -> Array:
    """A sample of the rows, and two more with any extremes of the columns that it lacks."""
    size = sample_size(len(table.columns), cost=4, fewest=60, most=table.rows)
    sample = table.take(table.sample(size))
    if len(sample) == table.rows:
        return sample

    def ends_of(values: Array) -> Array:
        return np.array([np.fmin.reduce(values), np.fmax.reduce(values)])

    ends = ends_of(np.vstack([*ordered_map(lambda block: ends_of(block.values()), table.blocks)]))
    return np.vstack([sample, np.where(ends == ends_of(sample), np.float32("nan"), ends)])


def check_data(plan: Preparation, table: Table, moments: Moments, problems: Problems) -> None:
    """Run each check for what is not data, unless `accept` overrules it."""
    checks = {
        "correlation_matrix": partial(check_matrix, plan.parsed.name, table),
        "summary_rows": partial(check_summary_rows, plan.parsed.name, table, moments),
        "gap_codes": partial(check_gap_codes, plan, table),
    }
    for word, check in checks.items() if table.columns else ():
        if word not in plan.settings.accept and not (word == "gap_codes" and table.is_sparse):
            with problems.noted():
                check()


def unmatched_metadata(name: str, own_id: str, metadata: str, its_id: str) -> EigenflowError:
    """The error for metadata that matches no row of the table."""
    return EigenflowError(
        f"No row of {name} has a match in {metadata}: the table has ids like '{own_id}', and the "
        f"metadata has ids like '{its_id}'. Spell them alike, or name the right columns with `id` "
        f"and `metadata: {{id: ...}}`. To go on without its labels, "
        f"{_confirm('unmatched_metadata')}."
    )
