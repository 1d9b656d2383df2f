"""The settings under `figures`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenflow.settings import kinds
from eigenflow.settings.kinds import COLUMN, COLUMNS, Kind, choice, key, section_of

USUAL_FORMATS = ["png", "svg"]  # always written, since the pages are made from them
FURTHER_FORMATS = ["pdf", "eps", "tiff", "jpg"]

_PAIR = kinds.list_of(COLUMN, "a list of pairs, such as [[height, weight]]", minItems=2, maxItems=2)
_COLOUR = {"description": 'a colour name, or "#rrggbb" in quotes', "type": "string"}
_SIZE = Kind(
    {
        "description": "a width and a height of 2 to 20 inches, such as [7, 5]",
        "type": "array",
        "items": {"type": "number", "minimum": 2, "maximum": 20},
        "minItems": 2,
        "maxItems": 2,
    },
    option="value",
    parse=lambda typed: [float(part) for part in re.split("[x,]", typed)],
    placeholder="W,H",
)
_STYLE = Kind(
    {
        "description": "a matplotlib style's name or file, or its settings: {font.size: 8}",
        "type": ["string", "object"],
    },
    option="value",
    placeholder="S",
    is_text=True,
)
_NAMES = Kind(
    {"description": "true, false, a label or a list of ids", "type": ["boolean", "string", "array"]}
)
_LEVEL = Kind(
    {
        "description": "a level between 0 and 1, such as 0.95",
        "type": ["number", "boolean"],
        "exclusiveMinimum": 0,
        "exclusiveMaximum": 1,
    },
    lambda level: 0.95 if level is True else level,
)


@dataclass(frozen=True)
class Plot:
    """A plot of the rows, to the user's own choice."""

    kind: str = key(choice("scores", "biplot"), "scores")
    x: str | None = key(COLUMN)
    y: str | None = key(COLUMN)
    color: str | None = key(COLUMN)
    shape: str | None = key(COLUMN)
    names: bool | str | list[Any] | None = key(_NAMES)
    ellipse: float | None = key(_LEVEL)
    arrows: list[str] | None = key(COLUMNS)
    size: list[float] | None = key(_SIZE)


_PLOTS = Kind(
    {
        "description": "a name for each figure with its options, such as {dose: {color: dose}}",
        "type": "object",
        "propertyNames": {
            "description": "names of letters, digits, - and _, since they name files",
            "pattern": r"^[\w-]{1,100}\Z",
        },
        "additionalProperties": section_of(Plot).schema,
    },
    lambda plots: {str(name): kinds.build(Plot, own) for name, own in plots.items()},
)


@dataclass(frozen=True)
class Figures:
    color_by: list[str] | None = key(COLUMNS, None, "labels that each get a score plot")
    colors: dict[str, str] = key(
        kinds.mapping_to(_COLOUR, "a mapping such as {a: red}"),
        dict,
        "of labels' values, such as R=red",
    )
    pairs: list[list[str]] = key(kinds.list_of(_PAIR, "a list of pairs"), list)
    plots: dict[str, Plot] = key(_PLOTS, dict)
    style: str | dict[str, Any] | None = key(_STYLE, None, "a matplotlib style's name or file")
    size: list[float] | None = key(_SIZE, None, "of every figure, in inches")
    dpi: int | None = key(
        kinds.count("30 to 1,200 dots per inch", minimum=30, maximum=1200), None, "of the figures"
    )
    formats: list[str] = key(
        kinds.one_or_more(choice(*USUAL_FORMATS, *FURTHER_FORMATS)),
        list,
        "of the figures, besides png and svg: pdf, eps, tiff or jpg",
    )

    @property
    def style_file(self) -> Path | None:
        is_file = isinstance(self.style, str) and Path(self.style).is_file()
        return Path(str(self.style)) if is_file else None

    @property
    def further_formats(self) -> list[str]:
        return [kind for kind in FURTHER_FORMATS if kind in self.formats]
