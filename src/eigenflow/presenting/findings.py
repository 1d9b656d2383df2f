"""The main results as plain sentences."""

from eigenflow.analysis.steps import Analysis
from eigenflow.base.errors import counted, percent
from eigenflow.base.names import shortened
from eigenflow.maths.components import count_for_fraction
from eigenflow.presenting.equations import equation_text
from eigenflow.presenting.leaders import Leader, leading_columns, strongest_columns

NOTABLE = 0.1  # the adjusted share of a component's variance that makes a label worth a mention


def in_words(items: list[str], most: int = 4) -> str:
    items = [shortened(item, 80) for item in items]
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else items[0]


def _size(analysis: Analysis) -> str:
    found, columns = analysis.dimension, len(analysis.table.columns)
    rows = counted(analysis.account.rows, "row")
    size = f"The table has {rows} and {counted(columns, 'analysed column')}"
    if found.rank_bounded_by_rows and found.dimension == found.rank:
        span = counted(found.dimension, "dimension")
        return f"{size}. The rows bound its rank: they can span only {span}."
    if found.dimension == columns:
        return f"{size}. None of them is redundant, so its true dimension is {columns:,}."
    text = f"{size}, but its true dimension is {found.dimension:,}"
    if found.rank and found.rank > found.dimension:
        text += f" (its rank is {found.rank:,}, but the rest is rounding)"
    return f"{text}."


def _kept(analysis: Analysis) -> str:
    count, above = analysis.model.components, analysis.above_noise
    setting, shares = analysis.settings.components, analysis.spectrum.shares
    kept = f"The {count:,} kept components explain"
    if count == 1:
        kept = "The one kept component explains"
    kept += f" {percent(analysis.explained)} of the variance"
    if count > 1:
        kept += f" (PC1 {percent(shares[0])}, PC2 {percent(shares[1])})"
    if isinstance(setting, int) and setting > count:
        return f"{kept}. The rank does not allow the {setting:,} asked for."
    if analysis.spectrum.rank == 1:
        return f"{kept}."
    if not above:
        reason = ", so all are kept" if setting == "auto" else ""
        return f"No component stands out from noise{reason}. {kept}."
    standing = f"{above:,} {'stands' if above == 1 else 'stand'} out from noise"
    needed = count_for_fraction(analysis.spectrum, 0.95)
    return (
        f"{kept}. Reaching 95% takes {needed:,}, and {standing}."
        if needed
        else f"{kept}. {standing}."
    )


def _drivers(component: str, leading: list[Leader]) -> str:
    strong = [c for c in leading[:4] if c.contribution >= leading[0].contribution / 4]
    sides = [
        f"{verb} with {in_words(names)}"
        for verb, sign in (("rises", 1), ("falls", -1))
        if (names := [c.column for c in strong if sign * c.correlation > 0])
    ]
    share = sum(c.contribution for c in strong) / 100
    if share < 0.25:
        return f"{component} is spread over many columns; most of all it {', and '.join(sides)}."
    return f"{component} {', and '.join(sides)} ({share:.0%} of its make-up)."


def _labels(analysis: Analysis) -> list[str]:
    ranking = analysis.scoring.ranking
    notable = [label for label in ranking if max(label.adjusted[:10]) >= NOTABLE]
    sentences = []
    for label in notable[:3]:
        shares = label.adjusted[:10]
        # An earlier component says more about the table, unless a later one is clearly closer.
        best = next(k for k, share in enumerate(shares) if share >= 0.8 * max(shares))
        sentences.append(
            f"PC{best + 1} tracks {in_words([label.label])}, which accounts for "
            f"{shares[best]:.0%} of its variance."
        )
    if ranking and not notable:
        return [f"No label accounts for as much as {NOTABLE:.0%} of a leading component."]
    return sentences


def _redundancy(analysis: Analysis) -> list[str]:
    columns, found = analysis.table.columns, analysis.dimension.dependencies
    sentences = []
    if names := analysis.constant_columns:
        verb = "is" if len(names) == 1 else "are"
        sentences.append(f"{counted(len(names), 'column')} {verb} constant: {in_words(names)}.")
    for own, one, many in (
        ([d for d in found if d.kind != "near"], "is redundant", "are redundant"),
        (
            [d for d in found if d.kind == "near"],
            "nearly follows from others",
            "nearly follow from others",
        ),
    ):
        if own:
            equation = equation_text(own[0], columns)
            shown = f" ({equation})" if len(equation) < 120 else ""
            sentences.append(
                f"{counted(len(own), 'column')} {one if len(own) == 1 else many}: "
                f"{in_words([columns[d.column] for d in own])}{shown}."
            )
    return sentences


def _target(analysis: Analysis) -> list[str]:
    table, kept = analysis.table, analysis.kept_columns
    if not analysis.screening:
        return []
    if not kept:
        return [f"No column shows a relation to the target, {table.target}."]
    strongest = strongest_columns(table.columns, analysis.screening)[:3]
    return [
        f"For predicting {table.target}, keep {len(kept):,} of the "
        f"{counted(len(table.columns), 'column')}, above all {in_words(strongest)}."
    ]


def _unusual(analysis: Analysis) -> str:
    count, sample = analysis.scoring.outliers, analysis.scoring.sample
    if not count:
        return "No row is unusual."
    expected = analysis.account.rows * analysis.settings.outlier_level
    chance = "less than 1" if expected < 1 else f"about {expected:,.0f}"
    ids = sample.ids[sample.most_unusual(3)].tolist()
    return (
        f"{counted(count, 'row')} {'is' if count == 1 else 'are'} unusual (chance alone would flag "
        f"{chance}){', most of all' if count > len(ids) else ':'} {analysis.table.id} "
        f"{in_words(ids)}."
    )


def _changes(analysis: Analysis) -> list[str]:
    account, changes = analysis.account, []
    if account.dropped_rows:
        changes.append(f"dropped {counted(account.dropped_rows, 'row')}")
    if account.filled_cells:
        changes.append(f"filled {counted(account.filled_cells, 'missing value')}")
    return [f"Cleaning {' and '.join(changes)}."] if changes else []


def findings(analysis: Analysis) -> list[str]:
    leaders = list(leading_columns(analysis.model).items())
    return [
        _size(analysis),
        _kept(analysis),
        *(_drivers(component, leading) for component, leading in leaders[:2]),
        *_labels(analysis),
        *_redundancy(analysis),
        *_target(analysis),
        _unusual(analysis),
        *_changes(analysis),
    ]
