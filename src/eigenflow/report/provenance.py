"""What it takes to get the same results again."""

import platform
import re
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

import yaml

from eigenflow import __version__
from eigenflow.filenames import without_secrets

LIBRARIES = ("snakemake", "numpy", "scipy", "polars", "scikit-learn", "matplotlib")


def versions() -> dict[str, str]:
    return {"eigenflow": __version__, "Python": platform.python_version()} | {
        name: version(name) for name in LIBRARIES
    }


def _shareable(source: Any) -> Any:
    """A report gets passed around, so it shows neither passwords nor absolute paths."""
    if isinstance(source, list):
        return [_shareable(item) for item in source]
    if isinstance(source, dict):
        located = ("source", "project", "metadata", "path", "url", "idx_labels")
        return {
            key: _shareable(value) if key in located else value for key, value in source.items()
        }
    if re.match("https?://", source):
        return without_secrets(source)
    return PurePath(source).name if source.startswith(("/", "~", "..")) else source


def config_text(entry: dict[str, Any]) -> str:
    config = {"datasets": [_shareable(entry)]}
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=90)
