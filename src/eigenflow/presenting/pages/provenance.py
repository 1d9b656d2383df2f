"""What it takes to get the same results again."""

import platform
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version

import yaml

from eigenflow import __version__
from eigenflow.base.filenames import shareable
from eigenflow.presenting.snapshot import portable
from eigenflow.settings.keys import Settings
from eigenflow.settings.kinds import plain

LIBRARIES = ("snakemake", "numpy", "scipy", "polars", "scikit-learn", "matplotlib")


def versions() -> dict[str, str]:
    found = {"eigenflow": __version__, "Python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):  # a job's own environment need not have Snakemake
            found[name] = version(name)
    return found


def config_text(settings: Settings) -> str:
    settings = replace(settings, figures=portable(settings.figures))
    config = {"datasets": [shareable(plain(settings))]}
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True, width=90)
