"""Which colour each row gets. The figures and the report's explorer share this."""

from collections import Counter
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from eigenflow.maths.blocks import Array

# Okabe and Ito's colour-blind-safe set, then three of Paul Tol's and black.
PALETTE = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#332288",
    "#882255",
    "#999933",
    "#000000",
]
BLUE, VERMILION = PALETTE[:2]
GREY, LIGHT_GREY, INK = "#8C8C8C", "#C8C8C8", "#222222"


@dataclass(frozen=True)
class Groups:
    names: list[str]
    colours: list[str]
    codes: Array  # each row's position in `names`
    named: int  # the groups after these gather rare and missing values


def is_known(label: Array) -> Array:
    return np.not_equal(label, None) if label.dtype == object else ~np.isnan(label)


def is_gradient(label: Array) -> bool:
    return label.dtype != object and len(np.unique(label[is_known(label)])) > len(PALETTE)


def name_of(value: object, digits: int = 15) -> str:
    return f"{value:.{digits}g}" if isinstance(value, float) else str(value)


def groups_of(label: Array, chosen: dict[str, str], palette: list[str] = PALETTE) -> Groups:
    """A label's values as coloured groups.

    The most frequent values get a colour each; `chosen` colours come first.
    """
    known, own = is_known(label), {name.casefold(): colour for name, colour in chosen.items()}
    counts = Counter(label[known].tolist())
    values = sorted(counts)
    if len(values) > len(PALETTE):
        common = sorted(values, key=lambda value: -counts[value])[: len(PALETTE) - 1]
        values = [v for v in values if v in common or name_of(v).casefold() in own]
    names = list(map(name_of, values))
    # Blue and vermilion would pass for the blue and red that users most often choose.
    has_own = own.keys() & set(map(str.casefold, names))
    spare = cycle(palette[2:] + palette[:2] if has_own else palette)
    colours = [own.get(name.casefold()) or next(spare) for name in names]
    code_of = {value: code for code, value in enumerate(values)}
    codes = np.array([code_of.get(value, len(values)) for value in label.tolist()], int)
    if len(counts) > len(values):
        names, colours = [*names, f"{len(counts) - len(values):,} others"], [*colours, LIGHT_GREY]
    if not known.all():
        codes[~known] = len(names)
        names, colours = [*names, "missing"], [*colours, GREY]
    return Groups(names, colours, codes, len(values))
