"""`eigenflow run`: analyse a table or run a config, and say what it found."""

import argparse
import glob
import os
import shutil
import sys
import textwrap
from contextlib import chdir
from pathlib import Path
from typing import Any

from eigenflow.base.errors import EigenflowError, explain
from eigenflow.base.filenames import format_of, stem_of
from eigenflow.base.terminal import say
from eigenflow.cli.config_file import LAST_OPTIONS, choose_name, update_config
from eigenflow.cli.launching import LOG, launch, stop_on_signals
from eigenflow.cli.options import given_settings
from eigenflow.folder.locks import STATE, locked
from eigenflow.folder.messages import Messages
from eigenflow.folder.old_ledger import carry_over
from eigenflow.folder.ownership import OVERWRITE_VARIABLE, check_room
from eigenflow.outputs.files import summary_in
from eigenflow.planning.plan import ONLY_VARIABLE, Plan
from eigenflow.presenting.questions import grouped, headlines
from eigenflow.settings.checking import check_config
from eigenflow.settings.document import load_config

CONFIG_NAME = "config.yaml"


def _seen_from(folder: Path, file: str) -> str:
    """Relative where the file is near, so that the two can be moved together."""
    path = Path(os.path.abspath(file))
    near = os.path.relpath(path.parent.resolve() / path.name, folder.resolve())
    return str(path) if near.startswith("../../../") else near


def _table_options(arguments: argparse.Namespace, folder: Path) -> dict[str, Any]:
    sources, options = [_seen_from(folder, t) for t in arguments.inputs], given_settings(arguments)
    if "metadata" in options:
        options["metadata.source"] = _seen_from(folder, options.pop("metadata"))
    if os.path.isfile(options.get("figures.style", "")):
        options["figures.style"] = _seen_from(folder, options["figures.style"])
    if "project" in options:
        options["project"] = [_seen_from(folder, file) for file in options["project"]]
    return {"source": sources if len(sources) > 1 else sources[0]} | options


def _show_findings(folder: Path, names: list[str]) -> None:
    """All of one data set's findings, or the headlines of several."""
    width = min(shutil.get_terminal_size().columns, 100)
    wrapper = textwrap.TextWrapper(width, initial_indent="  - ", subsequent_indent="    ")
    summaries = {name: summary_in(folder / "results" / name) for name in names}
    for name, summary in summaries.items():
        if summary:
            say(f"\n{name}")
            findings = grouped(summary) if len(names) == 1 else {"": headlines(summary)}
            for question, sentences in findings.items():
                lines = [f"\n  {question}"] if question else []
                say("\n".join([*lines, *map(wrapper.fill, sentences)]))
    results = folder / "results" / names[0]
    if len(names) > 1:
        say(f"\nOpen {folder / 'results' / 'index.html'}")
    elif summaries[names[0]]:
        say(f"\n  Report:  {results / 'report.html'}\n  Results: {results}")


def _config_folder(config: Path) -> Path:
    """The working directory, unless `run` wrote the config for its own folder."""
    return config.parent if (config.parent / LAST_OPTIONS).exists() else Path()


def _configure(arguments: argparse.Namespace, folder: Path, name: str) -> str:
    """Write a table's options into the folder's config, and return its data set's name."""
    first, config = Path(arguments.inputs[0]), folder / CONFIG_NAME
    options = _table_options(arguments, folder)
    name, notes = choose_name(config, name, options["source"], bool(arguments.name))
    is_text = format_of(first.name) in ("text", "excel", "spss", "stata") and not first.is_dir()
    for note in notes + update_config(
        config, name, options, {"scores_csv": True} if is_text else {}
    ):
        say(note)
    return name


def _in_process(folder: Path, name: str, overwrite: bool) -> int | None:
    """The exit status of a run without Snakemake, or None if the table is too large for that."""
    from eigenflow.cli.in_process import fits_in_memory, run_in_process

    with chdir(folder):
        plan = Plan(check_config(load_config(Path(CONFIG_NAME))), only=name, look_only=False)
        if not fits_in_memory(plan.datasets[name]):
            return None
        try:
            run_in_process(plan, plan.datasets[name], overwrite)
        except BaseException as error:
            if isinstance(error, BrokenPipeError) or not (message := explain(error)):
                raise
            say(f"\nError in '{name}': {message}", sys.stderr)
            return 1
    return 0


def _through_snakemake(
    arguments: argparse.Namespace, extra: list[str], config: Path, folder: Path, only: str | None
) -> int:
    check_room([folder / LOG], [], arguments.overwrite)
    variables = {ONLY_VARIABLE: only} if only else {}
    variables |= {OVERWRITE_VARIABLE: "1"} if arguments.overwrite else {}
    messages, cores = Messages(folder), arguments.cores or os.process_cpu_count() or 1
    try:
        return launch(config, folder, cores, extra, messages, variables)
    finally:
        messages.show()


def run(arguments: argparse.Namespace, extra: list[str]) -> int:
    first, options = Path(arguments.inputs[0]), given_settings(arguments)
    is_config = first.suffix.lower() in (".yaml", ".yml")
    if is_config:
        if len(arguments.inputs) > 1 or options or arguments.name:
            raise EigenflowError(f"With a config, settings go in {first}, not on the command line.")
        config, folder = first, arguments.out or _config_folder(first)
        names = [settings.name for settings in check_config(load_config(config))]
    else:
        further = [options.get("metadata"), *options.get("project", [])]
        for table in [*arguments.inputs, *filter(None, further)]:
            if not os.path.exists(table) and not any(map(os.path.isfile, glob.glob(table))):
                raise EigenflowError(f"There is no file {table}. Check the path.")
        names = [arguments.name or stem_of(first.name)]
        folder = arguments.out or Path(f"eigenflow-{names[0]}")
        config = folder / CONFIG_NAME

    stop_on_signals()
    with locked(folder / STATE / "command.lock"):
        carry_over(folder)
        only = None if is_config else _configure(arguments, folder, names[0])
        status = _in_process(folder, only, arguments.overwrite) if only and not extra else None
        if status is None:
            status = _through_snakemake(arguments, extra, config, folder, only)
    if status == 0 and not extra:
        _show_findings(folder, [only] if only else names)
        if len(names) == 1:
            say(f"  Settings: {config}")
    return status
