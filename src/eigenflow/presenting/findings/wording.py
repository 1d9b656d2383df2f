"""Lists and counts in words."""

from collections.abc import Sequence

from eigenflow.base.errors import counted
from eigenflow.base.names import short_names


def in_words(items: Sequence[str], most: int = 4) -> str:
    """A list such as "a, b and c", which ends in a count if it has over `most` items."""
    items = [*short_names(items[:most], 80), *items[most:]]
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join([", ".join(items[:-1]), items[-1]]) if len(items) > 1 else items[0]


def agreeing(count: int, one: str, many: str) -> str:
    """The singular or the plural form, to agree with `count`."""
    return one if count == 1 else many


def subject(count: int, noun: str, one: str, many: str) -> str:
    """A counted noun with its verb, such as "1 row is" or "2 rows are"."""
    return f"{counted(count, noun)} {agreeing(count, one, many)}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"
