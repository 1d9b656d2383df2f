"""Lists of column names, which may hold patterns (`Q*`) and ranges (`A1:O5`)."""

import re
from collections.abc import Container, Iterator, Sequence


def _squeezed(name: str) -> str:
    return re.sub(r"\s*,\s*", ",", name).casefold()


def is_pattern(entry: str) -> bool:
    return "*" in entry or "?" in entry


def _matches(entry: str, names: Sequence[str], position: dict[str, int]) -> list[str]:
    for colon in re.finditer(":", entry):
        ends = entry[: colon.start()].strip(), entry[colon.end() :].strip()
        found = [position.get(end, position.get(end.casefold())) for end in ends]
        if len(known := sorted(j for j in found if j is not None)) == 2:
            return list(names[known[0] : known[1] + 1])
    # A column of vectors was spread over name_1, name_2 and so on.
    pattern = re.escape(entry).replace(r"\*", ".*").replace(r"\?", ".")
    pattern += "" if is_pattern(entry) else r"_\d+"
    for flags in (re.DOTALL, re.DOTALL | re.IGNORECASE):
        if matching := list(filter(re.compile(pattern, flags).fullmatch, names)):
            return matching
    return []


def _rejoined(entries: Sequence[str], names: Sequence[str], known: Container[str]) -> Iterator[str]:
    """The entries, with the pieces of any name that has commas put together again.

    The command line cuts a list at its commas, and so cuts any name that has one.
    """
    with_commas = {_squeezed(name): name for name in names if "," in name}
    longest = max((name.count(",") + 1 for name in with_commas), default=1)
    start = 0
    while start < len(entries):
        for count in range(longest, 0, -1):
            pieces = entries[start : start + count]
            whole = with_commas.get(_squeezed(",".join(pieces)))
            if whole and not all(piece in known for piece in pieces):
                break
        else:
            whole = entries[start]
        yield whole
        start += count


def expanded(
    entries: Sequence[str], names: Sequence[str], spared: Container[str] = ()
) -> list[str]:
    """The names that the entries stand for. One that matches nothing stays as it is.

    An exact name wins. Patterns and ranges pass over the `spared` names.
    """
    if not entries:
        return []
    position = {name.casefold(): j for j, name in enumerate(names)}
    position |= {name: j for j, name in enumerate(names)}
    found = []
    for entry in _rejoined(entries, names, position):
        if (j := position.get(entry, position.get(entry.casefold()))) is not None:
            found.append(names[j])
        elif matching := _matches(entry, names, position):
            found += [name for name in matching if name not in spared]
        else:
            found.append(entry)
    return list(dict.fromkeys(found))
