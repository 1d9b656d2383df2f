"""What it takes to get the same results again."""

import platform
from importlib.metadata import version
from typing import Any

import yaml

from eigenflow import __version__

LIBRARIES = ("snakemake", "numpy", "scipy", "polars", "scikit-learn", "matplotlib")


def versions() -> dict[str, str]:
    return {"eigenflow": __version__, "Python": platform.python_version()} | {
        name: version(name) for name in LIBRARIES
    }


def config_text(entry: dict[str, Any]) -> str:
    config = {"datasets": [entry]}
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=90)
