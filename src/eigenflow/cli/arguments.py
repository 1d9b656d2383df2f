"""The command line."""

import argparse
from pathlib import Path
from typing import Any

from eigenflow import __version__
from eigenflow.cli.options import add_options
from eigenflow.settings.keys import Read, Settings

EXAMPLES = """examples:
  eigenflow run survey.csv                      one table to a report
  eigenflow run survey.xlsx --target churned --missing iterative --out analysis
  eigenflow run 2026-*.csv --name sales         several files as one table
  eigenflow run analysis/config.yaml            the same again, after editing the config
  eigenflow run config.yaml -- --dry-run        anything after -- goes to Snakemake
  eigenflow project analysis/results/survey new.csv -o scores.csv"""


def _add_overwrite(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--overwrite",
        action="store_true",
        help="replace files in the way that eigenflow did not write, or that were edited since",
    )


def _add_run(run: argparse.ArgumentParser) -> None:
    run.add_argument(
        "inputs", nargs="+", metavar="TABLE", help="the table's file or files, or one CONFIG.yaml"
    )
    run.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="the folder to work in (default for a table: eigenflow-NAME)",
    )
    run.add_argument("--name", help="the folder under results/ (default: the file's name)")
    run.add_argument("--cores", type=int, metavar="N", help="default: all")
    _add_overwrite(run)
    add_options(run, Settings)


def build_parser() -> argparse.ArgumentParser:
    shared: dict[str, Any] = {
        "epilog": EXAMPLES,
        "formatter_class": argparse.RawDescriptionHelpFormatter,
    }
    about = "How many dimensions a table really has: components, redundant columns and a report."
    parser = argparse.ArgumentParser(prog="eigenflow", description=about, **shared)
    parser.add_argument("--version", action="version", version=f"eigenflow {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    _add_run(commands.add_parser("run", help="analyse a table, or run a config", **shared))
    project = commands.add_parser("project", help="score new rows with a saved model", **shared)
    project.add_argument(
        "results", type=Path, metavar="RESULTS_FOLDER", help="the folder with model.npz"
    )
    project.add_argument("table", type=Path, metavar="NEW_TABLE")
    project.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="a .csv or .parquet file"
    )
    project.add_argument(
        "--give",
        choices=["scores", "cleaned", "selected"],
        default="scores",
        help="the scores (default), all analysed columns as cleaned, or those kept for the target",
    )
    _add_overwrite(project)
    add_options(project, Read, "read.")
    clean = commands.add_parser("clean", help="remove the results, intermediate files and logs")
    clean.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR")
    return parser
