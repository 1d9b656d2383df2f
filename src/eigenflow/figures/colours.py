"""Which colour each row gets. The figures and the report's explorer share this."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eigenflow.maths.blocks import Array

if TYPE_CHECKING:
    import polars as pl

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
    named: int  # the groups after these gather rare and unknown values


def is_gradient(label: "pl.Series", kind: str) -> bool:
    return kind == "number" and label.drop_nulls().n_unique() > len(PALETTE)


def groups_of(label: "pl.Series", chosen: dict[str, str]) -> Groups:
    """The most frequent values get a colour each; `chosen` colours come first."""
    counts = label.drop_nulls().rename("value").value_counts().sort("value")
    values = counts["value"].to_list()
    if len(values) > len(PALETTE):
        common = np.argsort(-counts["count"].to_numpy(), kind="stable")[: len(PALETTE) - 1]
        wanted = {name.casefold() for name in chosen}
        values = [v for i, v in enumerate(values) if i in common or str(v).casefold() in wanted]
    names = [f"{value:g}" if isinstance(value, float) else str(value) for value in values]
    own = {name.casefold(): colour for name, colour in chosen.items()}
    # Blue and vermilion would pass for the blue and red that users most often choose.
    spare = iter(
        (PALETTE[2:] + PALETTE[:2] if own.keys() & set(map(str.casefold, names)) else PALETTE) * 2
    )
    colours = [own.get(name.casefold()) or next(spare) for name in names]
    codes = label.replace_strict(values, range(len(values)), default=len(values)).to_numpy().copy()
    if len(counts) > len(values):
        names, colours = [*names, f"{len(counts) - len(values):,} others"], [*colours, LIGHT_GREY]
    if label.has_nulls():
        codes[label.is_null().to_numpy()] = len(names)
        names, colours = [*names, "unknown"], [*colours, GREY]
    return Groups(names, colours, codes, len(values))
