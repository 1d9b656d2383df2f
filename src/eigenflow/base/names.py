"""Reading meaning from column names, and matching them."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


_NUMBERING = {"no", "nr", "num", "number", "case", "subject", "record", "serial", "seqn", "obs"}


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]


def is_id_name(name: str) -> bool:
    """Whether "id" is a word of the name: `sample_id` and `CustomerID`, but not `lipid`."""
    return "id" in name.lower() and "id" in words_of(name)


def may_number_rows(name: str) -> bool:
    """`caseid` does, but `lipid` does not, so the values have to settle it."""
    lower = name.lower().rstrip(".")
    return lower.endswith("id") or (
        lower.endswith(tuple(_NUMBERING)) and bool(_NUMBERING & set(words_of(name)[-1:]))
    )


def respelled(names: Sequence[str], wanted: Iterable[str]) -> list[str]:
    """`names`, with any that differs from a wanted name only in letter case spelt as wanted."""
    present, wanted = set(names), set(wanted)
    absent = {name.casefold(): name for name in sorted(wanted - present)}
    if not absent:
        return list(names)
    spellings = Counter(name.casefold() for name in names)
    return [
        name
        if name in wanted or spellings[name.casefold()] > 1
        else absent.get(name.casefold(), name)
        for name in names
    ]


def unused_name(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def shortened(name: str, most: int) -> str:
    """On one line, and cut in the middle, since long names often differ only at their ends."""
    name = "".join(c if c.isprintable() else " " for c in name)
    return name if len(name) <= most else f"{name[: most - most // 3 - 1]}…{name[-(most // 3) :]}"


def component_names(count: int, prefix: str = "PC") -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]
