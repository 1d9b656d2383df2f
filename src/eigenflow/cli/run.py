"""`eigenflow run`: launch the workflow, and say what it found."""

import argparse
import glob
import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

from eigenflow.cli.arguments import READ_SETTINGS, SETTINGS, given
from eigenflow.cli.config_file import LAST_OPTIONS, load_config, update_config
from eigenflow.errors import EigenflowError
from eigenflow.filenames import format_of, stem_of
from eigenflow.planning.config import check_config
from eigenflow.planning.locations import SNAKEFILE
from eigenflow.session import MESSAGES_VARIABLE, STATE, Session

CONFIG_NAME = "config.yaml"


def _table_options(arguments: argparse.Namespace, folder: Path) -> dict[str, Any]:
    """Paths are relative where the table is near, so that the two can be moved together."""
    sources = []
    for table in map(os.path.abspath, arguments.inputs):
        near = os.path.relpath(Path(table).parent.resolve() / Path(table).name, folder.resolve())
        sources.append(table if near.startswith("../../../") else near)
    options = {"source": sources if len(sources) > 1 else sources[0]} | given(arguments, SETTINGS)
    options |= {f"read.{key}": value for key, value in given(arguments, READ_SETTINGS).items()}
    return options | (
        {"scores_csv": True} if format_of(arguments.inputs[0]) in ("text", "excel") else {}
    )


def _launch(config: Path, folder: Path, cores: int, extra: list[str], session: Session) -> int:
    # This process holds the folder's lock, so any lock of Snakemake's is left from a kill.
    shutil.rmtree(folder / STATE / "locks", ignore_errors=True)
    command = [
        sys.executable,
        "-m",
        "snakemake",
        *extra,
        "--snakefile",
        str(SNAKEFILE),
        "--rerun-incomplete",
    ]
    command += ["--directory", str(folder.resolve()), "--configfile", str(config.resolve())]
    if not any(word.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for word in extra):
        command += ["--cores", str(cores)]
    if not any(word.startswith("--scheduler") for word in extra):
        command += ["--scheduler", "greedy"]  # the default starts a solver for every choice of jobs
    log = folder / "logs" / "snakemake.log"
    log.parent.mkdir(exist_ok=True)
    with log.open("w") as file:
        status = subprocess.call(
            command,
            env=os.environ | {MESSAGES_VARIABLE: str(session.messages)},
            stderr=None if extra else file,  # whoever passes Snakemake options wants its output
            # The lock must outlive this process if Snakemake does.
            pass_fds=[session.lock.fileno()],
        )
    if status and not extra and "Error" not in session.messages.read_text("utf-8"):
        ending = "\n".join(log.read_text(errors="replace").splitlines()[-8:])
        raise EigenflowError(
            f"The run stopped early; the same command continues it. {log} ends:\n{ending}"
        )
    return status


def _show_findings(folder: Path, names: list[str]) -> None:
    width = min(shutil.get_terminal_size().columns, 100)
    for name in names:
        results = folder / "results" / name
        if (results / "summary.json").exists():
            print(f"\n{name}")
            for sentence in json.loads((results / "summary.json").read_text("utf-8"))["findings"]:
                print(
                    textwrap.fill(sentence, width, initial_indent="  - ", subsequent_indent="    ")
                )
            print(f"\n  Report:  {results / 'report.html'}\n  Results: {results}")


def _config_folder(config: Path) -> Path:
    """The working directory, unless `run` wrote the config for its own folder."""
    return config.parent if (config.parent / LAST_OPTIONS).exists() else Path()


def run(arguments: argparse.Namespace, extra: list[str]) -> int:
    first = Path(arguments.inputs[0])
    is_config = first.suffix.lower() in (".yaml", ".yml")
    if is_config:
        if len(arguments.inputs) > 1 or given(arguments, (*SETTINGS, *READ_SETTINGS, "name")):
            raise EigenflowError(f"With a config, settings go in {first}, not on the command line.")
        config, folder = first, arguments.out or _config_folder(first)
        names = [settings["name"] for settings in check_config(load_config(config))]
    else:
        for table in arguments.inputs:
            if not os.path.isfile(table) and not any(map(os.path.isfile, glob.glob(table))):
                raise EigenflowError(f"There is no file {table}. Check the path.")
        names = [arguments.name or stem_of(first.name)]
        folder = arguments.out or Path(f"eigenflow-{names[0]}")
        config = folder / CONFIG_NAME

    session = Session(folder)
    try:
        if not is_config:
            for note in update_config(config, names[0], _table_options(arguments, folder)):
                print(note, flush=True)
        status = _launch(config, folder, arguments.cores, extra, session)
        if status == 0 and not extra:
            _show_findings(folder, names)
            print(f"  Settings: {config}", flush=True)
        return status
    finally:
        session.close()
