"""Reading meaning from column names, and matching them."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import takewhile
from unicodedata import east_asian_width

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")


_NUMBERING = {"no", "nr", "num", "number", "case", "subject", "record", "serial", "seqn", "obs"}


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]


def is_id_name(name: str) -> bool:
    """Whether "id" is a word of the name: `sample_id` and `CustomerID`, but not `lipid`."""
    return "id" in name.lower() and "id" in words_of(name)


def may_number_rows(name: str) -> bool:
    """Whether the name could be that of a column that numbers the rows.

    `caseid` is one, but `lipid` is not, so the values have to settle it.
    """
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


def repeated_names(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def shape_of(name: str) -> str:
    """The name with each run of digits as 0, which is the same for a series such as S1 and S12."""
    return re.sub(r"\d+", "0", name)


def text_width(text: str) -> int:
    """The text's width in Latin letters. East Asian ones are twice as wide."""
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def shortened(name: str, most: int) -> str:
    """The name on one line, and cut to about `most` letters.

    The cut is in the middle, since long names often differ only at their ends.
    """
    name = name if name.isprintable() else "".join(c if c.isprintable() else " " for c in name)
    if (width := text_width(name)) <= most:
        return name
    most = max(most * len(name) // width, 4)
    return f"{name[: most - most // 3 - 1]}…{name[-(most // 3) :]}"


def _differing_parts(names: list[str]) -> list[str]:
    """The names without the words that all start with, and those that all end with."""
    ends = []
    for texts in (names, [name[::-1] for name in names]):
        alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
        shared = "".join(letters[0] for letters in alike)[: min(map(len, texts)) - 1]
        whole_words = re.match(r".*[\s_./-]", shared, re.DOTALL)
        is_spaced = whole_words and len(shared) - whole_words.end() < 12
        count = whole_words.end() if whole_words and is_spaced else len(shared.rstrip("0123456789"))
        ends.append(count if count > 3 else 0)
    start, end = ends[0], min(ends[1], min(map(len, names)) - ends[0] - 1)
    return [f"{'…' if start else ''}{n[start : len(n) - end]}{'…' if end else ''}" for n in names]


def _differing_words(names: list[str]) -> list[str]:
    """The names without the words that all of them have."""
    words = [re.split(r"[\s_]+", name) for name in names]
    shared = set(words[0]).intersection(*words)
    kept = (" ".join("…" if word in shared else word for word in own) for own in words)
    return [re.sub(r" ?…[ …]*", "…", text) for text in kept]


def short_names(names: Sequence[str], most: int) -> list[str]:
    """The names, shortened so that different ones keep the part in which they differ."""
    whole = "".join(names)
    if max(map(len, names), default=0) <= most and whole.isascii() and whole.isprintable():
        return list(names)
    short = {name: shortened(name, most) for name in names}
    alike: dict[str, list[str]] = {}
    for name in short:
        if text_width(name) > most:
            alike.setdefault(name[: most // 4], []).append(name)
    for group in (group for group in alike.values() if len(group) > 1):
        parts, words = _differing_parts(group), _differing_words(group)
        # Names that differ in several places lose some of them if they are only cut at the ends.
        if max(map(len, parts)) > most >= max(map(len, words)) and len(set(words)) == len(words):
            parts = words
        is_shorter = len(parts[0]) < len(group[0])
        short.update(zip(group, short_names(parts, most), strict=True) if is_shorter else ())
    counts, seen = Counter(short.values()), Counter[str]()
    for name, own in short.items():
        if counts[own] > 1 and own != name:
            seen[own] += 1
            short[name] = f"{own} ({seen[own]})"
    return [short[name] for name in names]


def component_names(count: int, prefix: str = "PC") -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def in_natural_order(name: str) -> list[int | str]:
    """A key that sorts 2 before 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", name))]
