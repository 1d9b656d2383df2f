"""Unusual rows, among the fitted ones and new ones."""

from collections.abc import Iterator

import numpy as np

from eigenflow.analysis.drift import Drift
from eigenflow.analysis.results import NewRows
from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import counted, percent
from eigenflow.presenting.findings.wording import agreeing, in_words, p_value, subject

MANY_ALARMS = 0.1  # of the rows: with more, something has changed, if not level or spread
SMALL_SHIFT = 0.2
LARGE_SHIFT = 0.5  # deviations: too much to be called no change, even if chance could give it


def unusual(analysis: Analysis) -> Iterator[str]:
    """Say how many fitted rows are flagged as unusual, and which the most."""
    count, sample = analysis.scoring.outliers, analysis.scoring.sample
    if not count:
        # A few rows that make a component are unusual, though the limits cannot show it.
        if not analysis.scoring.few_rows:
            yield "No row is past the limits for unusual rows."
        return
    worst = sample.most_unusual(3)
    ids, key = sample.ids[worst].tolist(), analysis.table.id
    gross = analysis.account.gross_rows or analysis.scoring.gross_outliers
    level = f"{100 * analysis.settings.outlier_level:g}%"
    if gross:
        text = f"{subject(gross, 'row', 'stands', 'stand')} far apart from the rest"
        if analysis.account.gross_rows:
            text += f", and {agreeing(gross, 'was', 'were')} left out of the fit"
        if count > gross:
            text += f"; {count - gross:,} more {agreeing(count - gross, 'is', 'are')} flagged"
    else:
        text = (
            f"{subject(count, 'row', 'is', 'are')} past limits set to flag {level} of ordinary rows"
        )
    reason = sample.reasons[worst[0]].split("; ")[0]
    if count == 1:
        yield f"{text}: {key} {in_words(ids)}, with {reason}."
    else:
        yield f"{text}. The most unusual are {key} {in_words(ids)}; the first has {reason}."


def unfitted_values(filled: int, unseen: dict[str, int]) -> list[str]:
    """Sentences on the new rows' filled gaps, and their values unseen in fitting."""
    notes = []
    if filled:
        notes.append(f"{subject(filled, 'missing value', 'was', 'were')} filled in the new rows.")
    if unseen:
        values = in_words([f"{value} ({rows:,})" for value, rows in unseen.items()])
        notes.append(f"Values unseen in fitting count as their column's average: {values}.")
    return notes


def _causes(new: NewRows) -> str:
    """The columns that are behind a good part of the alarms, with their counts."""
    causes = {f"a change in {c}": count for c, count in new.moved.items()} | new.blamed
    common = [c for c in sorted(causes, key=lambda c: -causes[c]) if causes[c] >= new.outliers / 5]
    if not common:
        return ", with no column behind many of them"
    why = "" if common[0] in new.blamed else "; the fitted rows had one value there"
    if new.outliers == 1:
        return f", for {in_words(common)}{why}"
    named = [f"{c} ({causes[c]:,})" for c in common[:3] if causes[c] > 1]
    return f", most often for {in_words(named)}{why}" if named else ", each for another column"


def new_rows_sentence(name: str, new: NewRows) -> str:
    rows = f"of the {counted(new.rows, 'new row')} in {in_words([name])}"
    if not new.outliers:
        text = f"None {rows} is flagged as unusual."
    else:
        verb = agreeing(new.outliers, "is", "are")
        share = percent(new.outliers / new.rows)
        text = f"{new.outliers:,} {rows} ({share}) {verb} flagged as unusual"
        text += f"{_causes(new)}."
    return " ".join([text, *unfitted_values(new.filled_cells, new.unseen)])


def _shift(drift: Drift, components: list[str], k: int) -> str:
    side = "higher" if drift.shift[k] > 0 else "lower"
    return f"{components[k]} is {abs(drift.shift[k]):.2f} deviations {side}"


def drift_sentence(name: str, new: NewRows, components: list[str]) -> str:
    """Whether a batch has changed as a whole, and in what. Empty if that cannot be said."""
    drift, rows = new.drift, f"The new rows in {in_words([name])}"
    if np.isnan(drift.p).all():
        return ""
    sizes, parts = np.maximum(np.abs(drift.shift), np.abs(np.log(drift.spread + 1e-300))), []
    for k in sorted(np.flatnonzero(drift.changed).tolist(), key=lambda k: -sizes[k]):
        if drift.p_level[k] <= drift.p_spread[k]:
            parts.append(_shift(drift, components, k))
        else:
            parts.append(f"{components[k]} spreads {drift.spread[k]:.2f} times as wide")
    if not drift.has_changed:
        k = int(np.argmax(np.abs(drift.shift)))
        if abs(drift.shift[k]) < LARGE_SHIFT:
            is_quiet = new.outliers <= max(MANY_ALARMS * new.rows, 2)
            return f"{rows} show no change as a whole, in level or spread." if is_quiet else ""
        return (
            f"{rows} are too few to tell a change from chance, but {_shift(drift, components, k)} "
            f"({p_value(drift.p[k])})."
        )
    slightly = " slightly" if sizes[drift.changed].max(initial=0) < SMALL_SHIFT else ""
    text = (
        f"{rows} have changed{slightly}: {in_words(parts, 3)}."
        if parts
        else f"{rows} have changed, though not on the components."
    )
    moved = [f"{column} ({shift:+.2f})" for column, shift in drift.columns.items()]
    moved += [""] * (drift.moved_columns - len(moved))
    return f"{text} Columns moved, in deviations: {in_words(moved, 4)}." if moved else text


def changed_batches(analysis: Analysis) -> Iterator[str]:
    """Warn of each new table that has changed as a whole."""
    for stem, new in analysis.new_rows.items():
        if new.drift.has_changed:
            yield drift_sentence(stem, new, analysis.model.shown.names)


def new_rows(analysis: Analysis) -> Iterator[str]:
    """Say how many rows of each new table are flagged, and if it shows no change as a whole."""
    for stem, new in analysis.new_rows.items():
        yield new_rows_sentence(stem, new)
        text = drift_sentence(stem, new, analysis.model.shown.names)
        if text and not new.drift.has_changed:
            yield text
