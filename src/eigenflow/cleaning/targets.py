"""Whether a target or a label is a number or a set of classes."""

from collections.abc import Collection
from typing import Any

from eigenflow.base import limits
from eigenflow.base.errors import EigenflowError

FEW_CLASSES = 12


def looks_like_classes(values: Collection[Any], rows: int) -> bool:
    """Whether a target's distinct `values` are classes: text, or a few repeating whole numbers."""
    if any(isinstance(value, str | bytes) for value in values):
        return True
    is_few = len(values) <= max(2, min(FEW_CLASSES, rows / 2))
    return is_few and all(value % 1 == 0 for value in values)


def classes_of(name: str, values: Collection[Any], rows: int, kind: str | None) -> list[Any]:
    """The sorted classes, or none for a number. `rows` counts those that have a target."""
    if len(values) < 2:
        raise EigenflowError(
            f"The target '{name}' has only one class or value, and needs at least two."
        )
    if kind == "number" or (kind is None and not looks_like_classes(values, rows)):
        return []
    if len(values) > limits.TARGET_CLASSES:
        problem = f"over {limits.TARGET_CLASSES:,} classes"
    elif len(values) == rows > 2:
        problem = "a different value in every row"
    else:
        return sorted(values)
    raise EigenflowError(f"The target '{name}' has {problem}. Choose another, or group its values.")
