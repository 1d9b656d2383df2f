"""The command line, and the config keys that its options stand for."""

import argparse
import os
from pathlib import Path
from typing import Any

from eigenflow import __version__

EXAMPLES = """examples:
  eigenflow run survey.csv                      one table to a report
  eigenflow run survey.xlsx --target churned --missing iterative --out analysis
  eigenflow run 2026-*.csv --name sales         several files as one table
  eigenflow run analysis/config.yaml            the same again, after editing the config
  eigenflow run config.yaml -- --dry-run        anything after -- goes to Snakemake
  eigenflow project analysis/results/survey new.csv -o scores.csv"""

SETTINGS = (
    "id",
    "target",
    "target_type",
    "labels",
    "columns",
    "exclude",
    "components",
    "scale",
    "whiten",
    "missing",
    "transform",
    "transpose",
    "where",
)
READ_SETTINGS = ("separator", "decimal", "encoding", "header", "skip_rows", "sheet")


def _components(text: str) -> int | float | str:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _sheet(text: str) -> int | str:
    return int(text) if text.isdigit() and text[0] != "0" else text


def _add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading (each is found from the file unless you set it)"
    ).add_argument
    add("--separator", metavar="S", help="one character, tab or whitespace")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--encoding", metavar="E")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns",
    )
    add("--skip-rows", type=int, metavar="N", help="lines above the header")
    add("--sheet", type=_sheet, help="a workbook sheet's name or number")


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
    run.add_argument(
        "--cores", type=int, default=os.cpu_count() or 1, metavar="N", help="default: all"
    )
    add, switch = run.add_argument_group("analysis").add_argument, argparse.BooleanOptionalAction
    add("--id", metavar="C", help="the column that names each row")
    add("--target", metavar="C", help="the column to predict")
    add("--target-type", choices=["class", "number"])
    for option, meaning in (
        ("labels", "carry along without analysing"),
        ("columns", "analyse only these"),
        ("exclude", "leave out"),
    ):
        add(f"--{option}", type=_names, action="extend", metavar="C,C", help=meaning)
    add(
        "--components",
        type=_components,
        metavar="K",
        help="a count, a fraction of variance, all, or auto (default)",
    )
    add("--scale", action=switch, help="divide by the standard deviation (default: yes)")
    add("--whiten", action=switch, help="give scores unit variance (default: no)")
    add(
        "--missing",
        choices=["error", "drop_rows", "mean", "iterative"],
        help="what to do about gaps (default: error)",
    )
    add("--transform", choices=["log", "log1p"])
    add("--transpose", action=switch, help="samples are in columns")
    add("--where", metavar="CONDITION", help='keep the rows that meet it, such as "age >= 18"')
    _add_reading(run)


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
    _add_reading(project)
    clean = commands.add_parser("clean", help="remove the results, intermediate files and logs")
    clean.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR")
    return parser


def given(arguments: argparse.Namespace, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: getattr(arguments, key) for key in keys if getattr(arguments, key) is not None}
