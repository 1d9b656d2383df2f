"""What the table is, and what was and was not analysed."""

from collections.abc import Iterator

import numpy as np

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import counted, percent
from eigenflow.cleaning.results import COUNTER, EMPTY, EXCLUDED, LABEL, MOSTLY_EMPTY
from eigenflow.outputs.equations import relations
from eigenflow.presenting.findings.wording import agreeing, in_words, subject

NOTABLE_LOSS = 0.9  # rows that are worth more than this share of their number get no mention
WANDERING = 0.85  # the correlation with the previous row from which differencing is advised


def dimension(analysis: Analysis) -> Iterator[str]:
    """State the table's size and its dimension."""
    found, columns = analysis.dimension, len(analysis.table.variables)
    rows = counted(analysis.account.rows, "row")
    size = f"The table has {rows} and {counted(columns, 'analysed column')}."
    near = sum(relation.kind == "near" for relation in relations(analysis))
    nearly = f"{near:,} nearly {agreeing(near, 'follows', 'follow')} from others"
    if coding := analysis.table.coding:
        count, values = len(coding.counts), int(coding.is_indicator.sum())
        size = (
            f"{size[:-1]}, of which {count:,} "
            f"{agreeing(count, 'is a category', 'are categories')} with {values:,} values."
        )
    if columns == 1 or analysis.model.recipe.margins:
        yield size
    elif found.dimension is None:
        yield f"{size} At this size, its rank and its redundant columns are not computed."
    elif found.rank_bounded_by_rows:
        span = counted(found.rank or found.dimension, "dimension")
        yield (
            f"{size} The rows bound its rank: they can span only {span}, which does not tell how "
            "many columns are independent."
        )
    elif (free := analysis.free_columns) != found.dimension:
        yield (
            f"{size} Only {free:,} {agreeing(free or 0, 'is', 'are')} free, though "
            f"{found.dimension:,} are linearly independent: formulas give the others."
        )
    elif coding:
        most, span = len(coding.free_columns), counted(found.dimension, "dimension")
        of_most = "as many as" if found.dimension == most else f"of the {most:,} that"
        yield f"{size} They span {span}, {of_most} such columns can."
    elif found.dimension == columns:
        independent = f"{size} None follows exactly from the others"
        yield f"{independent}, but {nearly}." if near else f"{independent}."
    else:
        count = found.dimension
        text = f"{size} Of these, {count:,} {agreeing(count, 'is', 'are')} linearly independent"
        if found.rank and found.rank > count:
            cause = "rounding or filled values" if analysis.table.is_filled else "rounding"
            text += f" (the rank is {found.rank:,}, but the rest is {cause})"
        text += f", and of those {nearly}." if near else "."
        closed = " Normalising gives every row the same sum, which takes one away."
        yield text + closed if analysis.rows_are_closed else text


def curvature(analysis: Analysis) -> Iterator[str]:
    """Say if the rows lie on a curved surface of few dimensions."""
    if found := analysis.curvature:
        yield (
            f"The rows lie near a curved surface of about {found.estimate:.1f} dimensions "
            f"({found.low:.1f} to {found.high:.1f}), where a flat table would show "
            f"{found.flat:.1f}. "
            "Components are straight, so they overstate its dimension."
        )


def unsearched(analysis: Analysis) -> Iterator[str]:
    """Say if only some columns were searched for near and rounded relations."""
    if count := analysis.dimension.searched:
        yield f"Only the first {count:,} columns were searched for near and rounded relations."


def weights(analysis: Analysis) -> Iterator[str]:
    """State the weighted rows' effective number, and how many have no weight."""
    if name := analysis.account.weights:
        scaling, gross = analysis.model.projection.scaling, analysis.account.gross_rows or 0
        text = (
            f"Weighted by {in_words([name])}, the rows are worth {scaling.effective_rows:,.0f} "
            "of equal weight."
        )
        if (unfitted := analysis.account.rows - scaling.rows - gross) > 0:
            text += f" {subject(unfitted, 'row', 'has', 'have')} no weight: scored, but not fitted."
        yield text


def text_columns(analysis: Analysis) -> Iterator[str]:
    """Point out text columns that outnumber the analysed ones."""
    names, table = analysis.account.text_labels, analysis.table
    if len(names) > len(table.variables) and not table.coding:
        yield (
            f"Text columns ({len(names):,}) outnumber the analysed ones "
            f"({len(table.variables):,}). To analyse them too, list them under `categories`."
        )


def groups(analysis: Analysis) -> Iterator[str]:
    """Say if a label was found to mark groups of replicates."""
    if analysis.account.groups_were_found and (name := analysis.table.groups):
        tests = "the tests allow for that, and no fold splits a group"
        yield (
            f"Rows with the same {in_words([name])} are much alike, so they are taken as "
            f"replicates: {tests if analysis.table.target else 'the tests allow for that'}. "
            "`groups: none` turns this off."
        )


def time(analysis: Analysis) -> Iterator[str]:
    """What rows in time order are worth, and whether their changes would say more."""
    table, is_differenced = analysis.table, analysis.cleaned.recipe.settings.difference
    name = in_words([str(table.time)])
    if is_differenced:
        yield f"Each row is its change from the one before it in {name}."
    if not (timeline := table.timeline) or timeline.effective_share > NOTABLE_LOSS:
        return
    rows = float(f"{analysis.model.projection.scaling.rows * timeline.effective_share:.2g}")
    yield (
        f"Rows that are close in {name} are alike, so they are worth about {max(rows, 2):,.0f} "
        "independent ones. Tests and limits allow for that."
    )
    if table.time in table.columns:
        yield f"{name} is analysed too; name it as `time` to make it a label."
    if timeline.persistence > WANDERING and not (is_differenced or table.coding):
        yield "The columns wander, and their changes may say more: try `difference: true`."


def duplicates(analysis: Analysis) -> Iterator[str]:
    """Repeated rows, where chance would not explain them."""
    if analysis.table.copies is not None:
        folds = ", and no fold separates a row from its copies" if analysis.table.target else ""
        yield (
            f"{analysis.account.duplicate_rows:,} rows repeat an earlier one in every analysed "
            f"column. They are kept{folds}; remove them if they were entered twice."
        )


def left_out(analysis: Analysis) -> Iterator[str]:
    """Say which columns were not analysed."""
    facts = analysis.account.columns
    parts = [
        f"{subject(len(names), 'column', one, many)} ({in_words(names)})"
        for role, one, many in (
            (LABEL, "is a label", "are labels"),
            (EXCLUDED, "is excluded", "are excluded"),
            (COUNTER, "only counts the rows", "only count the rows"),
            (EMPTY, "is empty", "are empty"),
        )
        if (names := facts.having(role))
    ]
    if parts:
        yield f"Not analysed: {'; '.join(parts)}."


def unmatched(analysis: Analysis) -> Iterator[str]:
    """Say how many rows have no metadata."""
    if lacking := analysis.account.rows_without_metadata:
        yield f"{subject(lacking, 'row', 'has', 'have')} no match in the metadata."


def doubtful_columns(analysis: Analysis) -> Iterator[str]:
    """Warn of analysed columns that look like codes or sampling weights."""
    if names := analysis.account.code_like:
        looks = agreeing(len(names), "looks like a code", "look like codes")
        yield (
            f"{in_words(names)} {looks}, but {agreeing(len(names), 'was', 'were')} analysed as "
            "measured. List any that is a code or a date under `labels`."
        )
    if labelled := analysis.account.labelled:
        names = list(labelled)
        yield (
            f"The labelled answers of {in_words(names)} were analysed as their codes "
            f"({in_words([labelled[names[0]]])}). List any that have no order under `categories`."
        )
    if names := analysis.account.weight_like:
        looks = agreeing(len(names), "looks like a sampling weight", "look like sampling weights")
        yield (
            f"{in_words(names)} {looks}, but {agreeing(len(names), 'was', 'were')} analysed as "
            "measured. If so, name it as `weights`."
        )


def changes(analysis: Analysis) -> Iterator[str]:
    """The rows that cleaning dropped and the gaps that it filled."""
    account, done = analysis.account, []
    if account.dropped_rows:
        method = analysis.cleaned.recipe.settings.missing
        are_blank = method != "drop_rows" and account.dropped_rows == account.incomplete_rows
        done.append(f"dropped {counted(account.dropped_rows, 'row')}{' with no value' * are_blank}")
    if account.filled_cells:
        cells = account.rows * int(np.sum(np.bincount(analysis.table.owners) == 1))
        share = percent(account.filled_cells / cells)
        done.append(
            f"filled {counted(account.filled_cells, 'missing value')} ({share} of the cells)"
        )
    if done:
        yield f"Cleaning {' and '.join(done)}."
    if names := account.columns.having(MOSTLY_EMPTY):
        yield (
            f"{subject(len(names), 'column', 'is', 'are')} over half empty, and left out: "
            f"{in_words(names, 6)}."
        )


def mostly_filled(analysis: Analysis) -> Iterator[str]:
    """The columns that have more guessed values than recorded ones."""
    account, table = analysis.account, analysis.table
    gaps = {name: count for name, count in account.gaps.items() if count > account.rows / 2}
    if table.is_filled and (names := [name for name in table.columns if name in gaps]):
        counts = [f"{name} ({gaps[name]:,} of {account.rows:,} rows)" for name in names]
        yield (
            f"Most values were filled in {in_words(counts)}. Filled values are no evidence: "
            f"consider `exclude` for {agreeing(len(names), 'it', 'them')}."
        )
