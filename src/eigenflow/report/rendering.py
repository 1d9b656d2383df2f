"""Filling the page templates. Everything put into them is escaped unless it is marked safe."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from eigenflow import __version__
from eigenflow.report.findings import percent


def embedded(png: Path) -> str:
    return f"data:image/png;base64,{base64.b64encode(png.read_bytes()).decode()}"


def render(template: str, path: Path, **values: Any) -> None:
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
    pages.filters["number"] = lambda value, digits=4: (
        "" if value == "" else f"{float(value):,.{digits}g}"
    )
    path.write_text(pages.get_template(template).render(version=__version__, **values), "utf-8")
