"""The main results as plain sentences."""

from typing import Any

from eigenflow.errors import counted
from eigenflow.names import shortened

NOTABLE = 0.1  # the adjusted share of a component's variance that makes a label worth a mention


def in_words(items: list[str], most: int = 4) -> str:
    items = [shortened(item, 80) for item in items]
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else items[0]


def percent(share: float) -> str:
    """Never rounds up to the whole, or down to nothing."""
    if 0.9995 <= share < 1 - 1e-12:
        return "over 99.9%"
    return "under 0.1%" if 0 < share < 0.0005 else f"{share:.1%}".replace("100.0", "100")


def _size(s: dict[str, Any]) -> str:
    size = (
        f"The table has {counted(s['rows'], 'row')} and {counted(s['columns'], 'analysed column')}"
    )
    if s["rank_bounded_by_rows"] and s["dimension"] == s["rank"]:
        return (
            f"{size}. The rows bound its rank: they can span only "
            f"{counted(s['rank'], 'dimension')}."
        )
    if s["dimension"] == s["columns"]:
        return f"{size}. None of them is redundant, so its true dimension is {s['dimension']:,}."
    rank = f" (its rank is {s['rank']:,}, but the rest is rounding)" * (s["rank"] > s["dimension"])
    return f"{size}, but its true dimension is {s['dimension']:,}{rank}."


def _kept(s: dict[str, Any]) -> str:
    count, above, setting = s["components"], s["components_above_noise"], s["components_setting"]
    subject = (
        "The one kept component explains"
        if count == 1
        else f"The {count:,} kept components explain"
    )
    kept = f"{subject} {percent(s['explained'])} of the variance"
    if count > 1:
        kept += f" (PC1 {percent(s['proportions'][0])}, PC2 {percent(s['proportions'][1])})"
    if isinstance(setting, int) and setting > count:
        return f"{kept}. The rank does not allow the {setting:,} asked for."
    if s["rank"] == 1:
        return f"{kept}."
    if not above:
        return (
            f"No component stands out from noise{', so all are kept' * (setting == 'auto')}. "
            f"{kept}."
        )
    needed = f"Reaching 95% takes {s['components_for']['95%']:,}"
    return f"{kept}. {needed}, and {above:,} {'stands' if above == 1 else 'stand'} out from noise."


def _drivers(component: str, leading: list[dict[str, Any]]) -> str:
    strong = [c for c in leading[:4] if c["contribution"] >= leading[0]["contribution"] / 4]
    sides = [
        f"{verb} with {in_words(names)}"
        for verb, sign in (("rises", 1), ("falls", -1))
        if (names := [c["column"] for c in strong if sign * c["correlation"] > 0])
    ]
    share = sum(c["contribution"] for c in strong) / 100
    if share < 0.25:
        return f"{component} is spread over many columns; most of all it {', and '.join(sides)}."
    return f"{component} {', and '.join(sides)} ({share:.0%} of its make-up)."


def _labels(s: dict[str, Any]) -> list[str]:
    notable = [entry for entry in s["label_ranking"] if max(entry["adjusted"]) >= NOTABLE]
    sentences = []
    for entry in notable[:3]:
        # An earlier component says more about the table, unless a later one is clearly closer.
        best = next(k for k, a in enumerate(entry["adjusted"]) if a >= 0.8 * max(entry["adjusted"]))
        share = f"{entry['adjusted'][best]:.0%}"
        sentences.append(
            f"PC{best + 1} tracks {in_words([entry['label']])}, which accounts for {share} "
            "of its variance."
        )
    if s["label_ranking"] and not notable:
        return [f"No label accounts for as much as {NOTABLE:.0%} of a leading component."]
    return sentences


def _redundancy(s: dict[str, Any]) -> list[str]:
    sentences = []
    for key, one, many, example in (
        ("constant_columns", "is constant", "are constant", None),
        ("redundant_columns", "is redundant", "are redundant", "redundant"),
        (
            "near_dependent_columns",
            "nearly follows from others",
            "nearly follow from others",
            "near",
        ),
    ):
        if names := s[key]:
            equation = s["first_equations"].get(example) or ""
            shown = f" ({equation})" if 0 < len(equation) < 120 else ""
            sentences.append(
                f"{counted(len(names), 'column')} {one if len(names) == 1 else many}: "
                f"{in_words(names)}{shown}."
            )
    return sentences


def _target(s: dict[str, Any]) -> list[str]:
    if not s["target"]:
        return []
    if not s["kept_columns"]:
        return [f"No column shows a relation to the target, {s['target']}."]
    return [
        f"For predicting {s['target']}, keep {len(s['kept_columns']):,} of the "
        f"{counted(s['columns'], 'column')}, "
        f"above all {in_words(s['strongest_columns'][:3])}."
    ]


def _unusual(s: dict[str, Any]) -> str:
    if not s["outliers"]:
        return "No row is unusual."
    expected = s["rows"] * s["outlier_level"]
    chance = "less than 1" if expected < 1 else f"about {expected:,.0f}"
    ids = s["most_unusual"][:3]
    return (
        f"{counted(s['outliers'], 'row')} {'is' if s['outliers'] == 1 else 'are'} unusual "
        "(chance alone would flag "
        f"{chance}){', most of all' if s['outliers'] > len(ids) else ':'} {s['id']} "
        f"{in_words(ids)}."
    )


def _changes(s: dict[str, Any]) -> list[str]:
    changes = [f"dropped {counted(s['dropped_rows'], 'row')}"] * bool(s["dropped_rows"])
    changes += [f"filled {counted(s['filled_cells'], 'missing value')}"] * bool(s["filled_cells"])
    return [f"Cleaning {' and '.join(changes)}."] if changes else []


def findings(s: dict[str, Any]) -> list[str]:
    """`s` is the summary that the stages' records make up."""
    drivers = [_drivers(*entry) for entry in list(s["leading_columns"].items())[:2]]
    return [
        _size(s),
        _kept(s),
        *drivers,
        *_labels(s),
        *_redundancy(s),
        *_target(s),
        _unusual(s),
        *_changes(s),
    ]
