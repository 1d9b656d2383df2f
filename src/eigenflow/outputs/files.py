"""The names in a results folder."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from eigenflow.analysis.steps import Analysis
from eigenflow.outputs.tables import TABLES
from eigenflow.settings.figures import USUAL_FORMATS
from eigenflow.settings.keys import Settings

DOCUMENTS = ["report.html", "summary.json", "model.npz", "analysis.bin"]
# Every data set has these figures. Which others it has depends on its data.
FIRST_FIGURES = ["scree", "scores", "loadings", "outliers"]


def figure_files(names: Iterable[str], formats: list[str] = USUAL_FORMATS) -> list[str]:
    return [f"figures/{name}.{kind}" for name in names for kind in formats]


def projected_files(stem: str) -> list[str]:
    """A `project` file's scores, and its test of change."""
    return [f"projected/{stem}.parquet", f"projected/{stem}.drift.csv"]


def as_csv(files: Iterable[str]) -> list[str]:
    return [f"{file.removesuffix('.parquet')}.csv" for file in files if file.endswith(".parquet")]


def usual_files(settings: Settings, new_tables: Iterable[str]) -> list[str]:
    """The documents and tables that the settings call for."""
    tables = (own for own in TABLES.values() if own.suits(settings))
    files = [own.file for own in tables if not (own.on_request or own.if_data)]
    files += [file for stem in new_tables for file in projected_files(stem)]
    if settings.scores_csv:
        files += as_csv(file for file in files if file != TABLES["selected"].file)
    return [*DOCUMENTS, *files]


def files_for_data(analysis: Analysis) -> list[str]:
    """The further tables that the data calls for."""
    return [own.file for own in TABLES.values() if own.if_data and own.applies(analysis)]


def files_on_request(settings: Settings, new_tables: Iterable[str]) -> list[str]:
    """The further tables that can be asked for."""
    usual = usual_files(settings, new_tables)
    files = [own.file for own in TABLES.values() if own.on_request and own.suits(settings)]
    return [file for file in [*files, *as_csv([*usual, *files])] if file not in usual]


def summary_in(folder: Path) -> dict[str, Any]:
    """A results folder's summary, or nothing if it has none."""
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
    except OSError, ValueError:
        return {}
    is_summary = isinstance(summary, dict) and {"findings", "rank", "projected"} <= summary.keys()
    return summary if is_summary else {}
