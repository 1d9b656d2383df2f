"""`eigenflow run`: launch the workflow, and say what it found."""

import argparse
import glob
import os
import shutil
import textwrap
from contextlib import chdir
from pathlib import Path
from typing import Any

from eigenflow.base.errors import EigenflowError
from eigenflow.base.filenames import format_of, stem_of
from eigenflow.base.terminal import say
from eigenflow.cli.config_file import LAST_OPTIONS, choose_name, update_config
from eigenflow.cli.launching import LOG, launch, stop_on_signals
from eigenflow.cli.options import given_settings
from eigenflow.folder.ledger import LEDGER, Ledger
from eigenflow.folder.ownership import Claim, in_the_way, is_our_log
from eigenflow.folder.results import summary_in
from eigenflow.folder.session import ONLY_VARIABLE, STATE, Messages, take_turn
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
    return {"source": sources if len(sources) > 1 else sources[0]} | options


def _show_findings(folder: Path, names: list[str]) -> None:
    """All of one data set's findings, or the headlines of several."""
    width = min(shutil.get_terminal_size().columns, 100)
    summaries = {name: summary_in(folder / "results" / name) for name in names}
    for name, summary in summaries.items():
        if summary:
            say(f"\n{name}")
            for sentence in summary["findings"][: 2 if len(names) > 1 else None]:
                say(textwrap.fill(sentence, width, initial_indent="  - ", subsequent_indent="    "))
    results = folder / "results" / names[0]
    if len(names) > 1:
        say(f"\nOpen {folder / 'results' / 'index.html'}")
    elif summaries[names[0]]:
        say(f"\n  Report:  {results / 'report.html'}\n  Results: {results}")


def _check_room(folder: Path, name: str) -> None:
    """The workflow checks this too, but by then the config would have been written."""
    with chdir(folder):
        claim = Claim(Path(), Ledger(LEDGER).records(), [])
        claim.index()
        claim.results(name, [])


def _config_folder(config: Path) -> Path:
    """The working directory, unless `run` wrote the config for its own folder."""
    return config.parent if (config.parent / LAST_OPTIONS).exists() else Path()


def run(arguments: argparse.Namespace, extra: list[str]) -> int:
    first = Path(arguments.inputs[0])
    is_config = first.suffix.lower() in (".yaml", ".yml")
    if is_config:
        if len(arguments.inputs) > 1 or given_settings(arguments) or arguments.name:
            raise EigenflowError(f"With a config, settings go in {first}, not on the command line.")
        config, folder = first, arguments.out or _config_folder(first)
        names = [settings.name for settings in check_config(load_config(config))]
    else:
        for table in [
            *arguments.inputs,
            *filter(None, [given_settings(arguments).get("metadata")]),
        ]:
            if not os.path.exists(table) and not any(map(os.path.isfile, glob.glob(table))):
                raise EigenflowError(f"There is no file {table}. Check the path.")
        names = [arguments.name or stem_of(first.name)]
        folder = arguments.out or Path(f"eigenflow-{names[0]}")
        config = folder / CONFIG_NAME
    if not is_our_log(folder / LOG, folder):
        raise in_the_way(folder / LOG)

    stop_on_signals()
    with take_turn(folder / STATE / "eigenflow-command.lock"):
        only = {}
        if not is_config:
            options = _table_options(arguments, folder)
            name, notes = choose_name(config, names[0], options["source"], bool(arguments.name))
            is_text = format_of(first.name) in ("text", "excel", "spss", "stata")
            is_text &= not first.is_dir()
            defaults = {"scores_csv": True} if is_text else {}
            _check_room(folder, name)
            for note in notes + update_config(config, name, options, defaults):
                say(note)
            names, only = [name], {ONLY_VARIABLE: name}
        messages = Messages(folder)
        try:
            status = launch(config, folder, arguments.cores, extra, messages, only)
        finally:
            messages.show()
        if status == 0 and not extra:
            _show_findings(folder, names)
            if len(names) == 1:
                say(f"  Settings: {config}")
        return status
