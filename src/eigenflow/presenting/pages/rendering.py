"""Filling the page templates. Everything put into them is escaped unless it is marked safe."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from eigenflow import __version__
from eigenflow.base.errors import percent


def data_address(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def embedded(png: Path) -> str:
    return data_address(png.read_bytes())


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
    pages.filters["percent"] = lambda share: percent(float(share))
    pages.filters["count"] = lambda count: f"{int(count):,}"
    pages.filters["number"] = _number
    return pages.get_template(template).render(version=__version__, **values)


def render(template: str, path: Path, **values: Any) -> None:
    path.write_text(filled(template, **values), "utf-8")
