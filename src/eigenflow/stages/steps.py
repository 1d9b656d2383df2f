"""Opening the `Analysis` that a job's inputs hold, and saving its steps as the job's outputs."""

from collections.abc import Iterator
from dataclasses import fields, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NoReturn

from eigenflow.analysis.graph import STEPS
from eigenflow.analysis.inputs import FileInput, Input, Inputs
from eigenflow.analysis.model_file import load_model, save_model
from eigenflow.analysis.steps import Analysis
from eigenflow.settings.keys import Read, Settings
from eigenflow.settings.kinds import build
from eigenflow.tables.records import load_record, save_record
from eigenflow.tables.stores import Store

RECORD = "record.bin"  # of a step that is kept in a folder, beside its blocks
# A file beside a clean table of which every component is found, however many are kept.
FULLY_DECOMPOSED = "fully-decomposed"


class _Undeclared:
    """A job that used a setting which its step does not list would not rerun when that changes."""

    def _refuse(self, *_: object) -> NoReturn:
        raise RuntimeError("the job uses a setting that its step does not list")

    __bool__ = __iter__ = __eq__ = __contains__ = __getattr__ = __str__ = __float__ = _refuse


def _settings(given: dict[str, Any]) -> Settings:
    others: dict[str, Any] = {
        f.name: _Undeclared() for f in fields(Settings) if f.name not in given
    }
    return replace(build(Settings, given), **others)


def _inputs(snakemake: Any, role: str) -> Iterator[Input]:
    """The sources in this role. Each one's local files come before its folder of downloads."""
    paths = map(Path, snakemake.input.get(role, []))
    for source in snakemake.params.get(role, []):
        local = [next(paths) for name in source["downloads"] if name is None]
        folder = next(paths) if any(source["downloads"]) else Path()
        files = [folder / name if name else local.pop(0) for name in source["downloads"]]
        yield FileInput(files, build(Read, source["read"]))


def _load_step(name: str, paths: list[Path]) -> Any:
    """A step that was done file by file is joined again."""
    if name == "model":
        return load_model(paths[0])
    parts = (load_record(path / RECORD if path.is_dir() else path) for path in paths)
    if name == "partial_moments":  # one at a time, as each may be large
        return filter(None, parts)
    if name == "parsed":
        return list(chain.from_iterable(parts))
    if name in ("partial_scores", "new_rows"):
        return {key: value for part in parts for key, value in part.items()}
    return next(parts)


def open_analysis(snakemake: Any, folder: Path | None = None) -> Analysis:
    """The analysis, with the steps that the job's inputs hold. New blocks go in `folder`."""
    new = next(_inputs(snakemake, "new_table"), None)
    new_tables = {snakemake.wildcards.stem: new} if new else {}
    inputs = Inputs([*_inputs(snakemake, "table")], [*_inputs(snakemake, "metadata")], new_tables)
    stored = {
        name: partial(_load_step, name, list(map(Path, paths)))
        for name, paths in snakemake.input.items()
        if name in STEPS and paths
    }
    if folder:
        folder.mkdir(exist_ok=True)
    return Analysis(_settings(snakemake.params.settings), inputs, Store(folder), stored)


def save_step(path: Path, step: Any) -> None:
    """Save what a step gave: as a file, or in the folder that holds its blocks."""
    save_record(path / RECORD if path.is_dir() else path, step)


def save_steps(analysis: Analysis, outputs: dict[str, Path]) -> None:
    """Save each step that an output is named after."""
    for name in filter(outputs.__contains__, STEPS):
        if name == "model":
            save_model(analysis.model, outputs[name])
        else:
            save_step(outputs[name], getattr(analysis, name))
