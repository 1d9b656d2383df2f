"""Filling the page templates. Everything put into them is escaped unless it is marked safe."""

import base64
import re
from pathlib import Path
from typing import Any

import jinja2

from eigenflow import __version__
from eigenflow.base.errors import percent

# Past Latin, Greek and Cyrillic, but for punctuation and symbols.
_OTHER_SCRIPTS = re.compile("[^\x00-\u052f\u1e00-\u22ff]")


def needs_browser(svg: bytes) -> bool:
    """Whether a figure has text that its PNG may show as boxes, or with its letters unjoined."""
    return bool(_OTHER_SCRIPTS.search(svg.decode()))


def data_address(picture: bytes) -> str:
    kind = "png" if picture.startswith(b"\x89PNG") else "svg+xml"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def picture_of(png: Path) -> bytes:
    svg = png.with_suffix(".svg").read_bytes()
    return svg if needs_browser(svg) else png.read_bytes()


def embedded(png: Path) -> str:
    return data_address(picture_of(png))


def _number(value: str | float, digits: int = 4) -> str:
    return (
        f"{float(value):,.0f}" if 1000 <= abs(float(value)) < 1e12 else f"{float(value):.{digits}g}"
    )


def filled(template: str, **values: Any) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    pages = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    pages.filters["percent"] = lambda share: percent(float(share))
    pages.filters["count"] = lambda count: f"{int(count):,}"
    pages.filters["number"] = _number
    return pages.get_template(template).render(version=__version__, **values)


def render(template: str, path: Path, **values: Any) -> None:
    path.write_text(filled(template, **values), "utf-8")
