"""The error that users see, and helpers for wording it."""

import difflib
import signal
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager


class EigenflowError(ValueError):
    """A fault in the input or settings. Its message is all that the user is shown."""


def listing(names: Sequence[object], most: int = 8) -> str:
    shown = ", ".join(str(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to a misspelt one."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean '{by_folded[nearest[0]]}'?"
    return f"The choices are {listing(list(by_folded.values()), 25)}."


def require_columns(wanted: Iterable[str], columns: Iterable[str], setting: str) -> None:
    present = dict.fromkeys(columns)
    for name in wanted:
        if name not in present:
            raise EigenflowError(
                f"`{setting}` names the column '{name}', which the table does not have. "
                + suggestion(name, present)
            )


def explain(error: BaseException) -> str | None:
    """The message for an error that is not a fault in the program."""
    if isinstance(error, EigenflowError):
        return str(error)
    if isinstance(error, MemoryError):
        return (
            "The machine ran out of memory. Use fewer columns or fewer cores, or a larger machine."
        )
    if type(error).__name__ == "PanicException":  # of polars, which is slow to import
        return (
            f"A library gave up ({error}). This is often a lack of memory or threads: try fewer "
            "--cores or a larger machine."
        )
    # Polars passes on the system's errors as text.
    if isinstance(error, OSError) or "os error" in str(error):
        return (
            f"A file could not be read or written ({error}). Check the free space and the "
            "permissions, then run the same command again."
        )
    return None


def killed_by(stage: str, number: int) -> str:
    """The message for a process that a signal ended."""
    name = signal.Signals(number).name if number in set(signal.Signals) else f"signal {number}"
    if name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGXCPU"):
        remedy = "Someone stopped it, or its time ran out."
    elif name in ("SIGBUS", "SIGXFSZ"):
        remedy = "Most often the disk is full: free some space."
    else:
        remedy = (
            "Most often the memory ran out: use fewer --cores or a larger machine, or on a "
            "cluster raise the rule's mem_mb with --set-resources."
        )
    return (
        f"The stage {stage} was killed by {name} (signal {number}). {remedy} The same command "
        "then continues the run."
    )


def percent(share: float) -> str:
    """A share as a percentage that never rounds up to the whole, or down to nothing."""
    if 0.9995 <= share < 1 - 1e-12:
        return "over 99.9%"
    return "under 0.1%" if 0 < share < 0.0005 else f"{share:.1%}".replace("100.0", "100")


class Problems:
    """Gathers the errors of several checks, so that one run tells of them all."""

    def __init__(self) -> None:
        self.messages: list[str] = []

    @contextmanager
    def noted(self) -> Iterator[None]:
        """Run a check, and keep its error for later."""
        try:
            yield
        except EigenflowError as error:
            self.messages.append(str(error))

    def raise_any(self) -> None:
        if self.messages:
            raise EigenflowError("\nAlso: ".join(self.messages))
