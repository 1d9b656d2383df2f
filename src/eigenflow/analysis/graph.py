"""How the steps of an analysis are declared, and the graph that follows from that."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any

from eigenflow.settings.keys import Settings

type Keys = Iterable[str] | Callable[[Settings], Iterable[str]]


@dataclass(frozen=True)
class Step:
    """A step's declaration: the steps it needs, the settings it reads, and when it applies."""

    needs: tuple[str, ...]  # the steps that it is made from
    keys: Keys  # the settings that it looks at, beside those that earlier steps do
    when: Callable[[Settings], object]  # whether it has any work to do

    def own_keys(self, settings: Settings) -> Iterable[str]:
        return self.keys(settings) if callable(self.keys) else self.keys


STEPS: dict[str, Step] = {}


def step[Result](
    *needs: str, keys: Keys = (), when: Callable[[Settings], object] = lambda settings: True
) -> Callable[[Callable[[Any], Result]], cached_property[Result]]:
    """Declare a method of `Analysis` as a step: done once, or loaded if it has been stored."""

    def declare(method: Callable[[Any], Result]) -> cached_property[Result]:
        name = method.__name__
        STEPS[name] = Step(needs, keys, when)

        @wraps(method)
        def load_or_compute(analysis: Any) -> Result:
            return analysis.stored[name]() if name in analysis.stored else method(analysis)

        return cached_property(load_or_compute)

    return declare


def with_ancestors(names: Iterable[str]) -> list[str]:
    """These steps and all that they rest on, earliest first."""
    found = set(names)
    for name in reversed(STEPS):  # a step is declared after those that it needs
        if name in found:
            found.update(STEPS[name].needs)
    return [name for name in STEPS if name in found]
