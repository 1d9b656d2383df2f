"""Stage: parse and profile one file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eigenflow.reading.files import parse_file
from eigenflow.reading.parts import Part


def parse(
    inputs: Iterator[Path], source: dict[str, Any], settings: dict[str, Any], folder: Path
) -> Part:
    """Takes this source's share of `inputs`: its local files, then its folder of downloads."""
    local = [next(inputs) for file in source["files"] if not file["sha256"]]
    downloads = next(inputs) if len(local) < len(source["files"]) else Path()
    files = [
        downloads / file["name"] if file["sha256"] else local.pop(0) for file in source["files"]
    ]
    return parse_file(
        files[0], folder, settings | {"read": settings.get("read", {}) | source["read"]}, *files[1:]
    )
