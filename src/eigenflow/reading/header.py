"""What the columns' names and types say before any cell is read."""

import re
from collections import Counter
from dataclasses import dataclass, field

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError, listing
from eigenflow.base.names import is_id_name, may_number_rows, repeated_names, respelled, unused_name
from eigenflow.base.patterns import expanded
from eigenflow.reading.instructions import Instructions
from eigenflow.reading.raw import RawTable

_UNNAMED = re.compile(r"|Unnamed: \d+(\.\d+)?|__index_level_\d+__|\.\.\.1")
_GENE = re.compile(r"(?i)id\d")
FIRST_COLUMNS = 50  # a case number comes early; later, such a name is a gene's or a lipid's
COUNTER_NAMES = {"index", "level_0", "row", "#"}


def _without_unused_repeats(header: list[str], how: Instructions) -> tuple[list[str], list[str]]:
    """The header with a number after each repeat of a name that is not used; and those repeats."""
    twice = [name for name in repeated_names(header) if name]
    unused = set(expanded(how.excluded, twice))
    if how.is_new:
        unused = set(twice) - {*how.keys, *(how.labels or []), *how.known}
    names, seen = list(header), Counter[str]()
    for j, name in enumerate(header if twice else []):
        seen[name] += 1
        if seen[name] > 1 and name in unused:
            names[j] = unused_name(f"{name} ({seen[name]})", header)
    return names, [name for name, old in zip(names, header, strict=True) if name != old]


def _name_columns(header: list[str], wanted: list[str]) -> tuple[list[str], list[str]]:
    """Every column's name, and those that look like the index which pandas or R wrote."""
    names = respelled(header, wanted)
    taken = set(names)
    index: list[str] = []
    for position, name in enumerate(names):
        if _UNNAMED.fullmatch(name):
            is_index = position == len(index) or name.startswith("__")
            names[position] = unused_name("index" if is_index else f"column {position + 1}", taken)
            taken.add(names[position])
            if is_index:
                index.append(names[position])
    if repeated := repeated_names(names):
        places = [j + 1 for j, name in enumerate(names) if name == repeated[0]]
        raise EigenflowError(
            f"Column names are repeated: {listing(repeated)} ('{repeated[0]}' is in columns "
            f"{listing(places)}). Give each column a name of its own, `exclude` the name, or, if "
            "the header has several rows, say where it is with "
            "`read: {skip_rows: N, header_rows: N}`."
        )
    return names, index


def _may_identify_rows(names: list[str]) -> list[str]:
    early, late = names[:FIRST_COLUMNS], names[FIRST_COLUMNS:]
    return [
        *(name for name in names[:1] if name.lower() in COUNTER_NAMES),
        *(name for name in early if is_id_name(name) or may_number_rows(name)),
        *(name for name in late if is_id_name(name) and not _GENE.fullmatch(name)),
    ]


def _is_named(name: str, expressions: str) -> bool:
    word = re.escape(name := name.casefold())
    return name in expressions and bool(re.search(rf"(?<!\w){word}(?!\w)", expressions))


@dataclass(frozen=True)
class Header:
    names: list[str]
    index: list[str]
    recodes: dict[str, dict[str, float | None]]  # of the columns that have their own
    keys: frozenset[int]  # never numbers
    labels: frozenset[int]  # perhaps numbers
    as_text: frozenset[int]  # those two kinds, and the columns that are recoded on their own
    excluded: frozenset[int] = frozenset()
    repeats: list[str] = field(default_factory=list)  # later columns of an excluded name

    @classmethod
    def of(cls, raw: RawTable, how: Instructions) -> Header:
        limits.check_width(len(raw.header))
        keys, labels = [*how.keys, *filter(None, [raw.id])], [*(how.labels or []), *raw.labels]
        header, repeats = _without_unused_repeats(raw.header, how)
        names, index = _name_columns(header, [*keys, *labels, *how.known])
        index += [name for name in raw.index if name in names]
        kept = set(names if how.labels is None else [*expanded(labels, names), *index])
        if not raw.are_names_data:
            kept.update(_may_identify_rows(names))
        recodes: dict[str, dict[str, float | None]] = {}
        for entry, recode in how.own_recodes.items():
            for name in expanded([entry], names):
                recodes[name] = recodes.get(name, {}) | recode
        excluded = [*expanded(how.excluded, names), *repeats]

        def positions(wanted: set[str]) -> frozenset[int]:
            return frozenset(j for j, name in enumerate(names) if name in wanted)

        return cls(
            names,
            index,
            recodes,
            keys=positions(set(keys)),
            labels=positions(kept) | raw.codes,
            as_text=positions({*keys, *kept, *recodes}).union(raw.codes, raw.answers),
            excluded=positions({name for name in excluded if not _is_named(name, how.expressions)}),
            repeats=repeats,
        )


# Until a table is turned, all that is known is that its first column may hold the names.
BEFORE_TURNING = Header([], [], {}, frozenset({0}), frozenset(), frozenset({0}))
