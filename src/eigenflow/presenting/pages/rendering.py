"""Filling the page templates. Everything put into them is escaped unless it is marked safe."""

import base64
import io
import re
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from PIL import Image

from eigenflow import __version__
from eigenflow.base.errors import percent

WIDEST_PICTURE = 1200  # in pixels; figures for print have more than a page needs
# Past Latin, Greek and Cyrillic, but for punctuation and symbols.
_OTHER_SCRIPTS = re.compile("[^\x00-\u052f\u1e00-\u22ff]")
_LETTERS = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u200c\u200d\u200f\u202b\u202e"
_WORD = rf"[{_LETTERS}][\w{_LETTERS}]*"
_RIGHT_TO_LEFT = re.compile(rf"({_WORD}(?: {_WORD})*)")


def needs_browser(svg: bytes) -> bool:
    """Whether a figure has text that its PNG may show as boxes, or with its letters unjoined."""
    return bool(_OTHER_SCRIPTS.search(svg.decode()))


def data_address(picture: bytes) -> str:
    kind = "png" if picture.startswith(b"\x89PNG") else "svg+xml"
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def picture_of(png: Path) -> bytes:
    svg = png.with_suffix(".svg").read_bytes()
    if needs_browser(svg):
        return svg
    with Image.open(png) as picture:
        if picture.width <= WIDEST_PICTURE:
            return png.read_bytes()
        picture.thumbnail((WIDEST_PICTURE, 2 * WIDEST_PICTURE))
        picture.save(smaller := io.BytesIO(), "png")
    return smaller.getvalue()


def embedded(png: Path) -> str:
    return data_address(picture_of(png))


def _number(value: str | float, digits: int = 4) -> str:
    return (
        f"{float(value):,.0f}" if 1000 <= abs(float(value)) < 1e12 else f"{float(value):.{digits}g}"
    )


def _isolated(value: Any) -> Any:
    """Text with its right-to-left names set apart, or they would reorder the equation around them.

    In an attribute or a title, which take no tags, use the filter `e`.
    """
    if not isinstance(value, str) or isinstance(value, Markup) or value.isascii():
        return value
    parts = _RIGHT_TO_LEFT.split(value)
    return Markup().join(Markup("<bdi>%s</bdi>") % p if n % 2 else p for n, p in enumerate(parts))


def filled(template: str, **values: Any) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    pages = jinja2.Environment(
        loader=loader,
        autoescape=True,
        finalize=_isolated,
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
