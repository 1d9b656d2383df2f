"""The names in a results folder, and how to know such a folder without a ledger."""

import csv
import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenflow.settings.keys import Settings

# The tables with a row for each of the table's rows. Each is Parquet, and CSV on request.
ROW_TABLES = ["scores", "diagnostics"]
TARGET_ROW_TABLES = ["selected"]
ROTATED_ROW_TABLES = ["rotated_scores"]
ALL_ROW_TABLES = [*ROW_TABLES, *TARGET_ROW_TABLES, *ROTATED_ROW_TABLES]
# How each of the other tables starts.
HEADERS = {
    "columns": "column,role,mean,variance,missing",
    "eigenvalues": "component,eigenvalue,proportion,cumulative",
    "eigenvectors": "column,PC1",
    "correlations": "column,PC1",
    "contributions": "column,PC1",
    "cos2": "column,PC1",
    "associations": "label,measure,PC1",
    "dependencies": "column,kind,r2,equation",
    "shortlist": "column,cumulative",
    "intervals": "component,measure,column,estimate,low,high",
}
TARGET_HEADERS = {
    "selection": "column,covariance,correlation,keep,reason",
    "evaluation": "representation,columns,score",
}
ROTATED_HEADERS = {"rotated_loadings": "column,RC1", "rotated_correlations": "component,RC1"}
# Whether a table has categories is known only from its data.
ALL_HEADERS = HEADERS | TARGET_HEADERS | ROTATED_HEADERS | {"categories": "category,rows,PC1"}
DOCUMENTS = ["report.html", "summary.json", "model.npz", "analysis.bin"]
# Every data set has these figures. Which others it has depends on its data.
FIRST_FIGURES = ["scree", "scores", "loadings", "outliers"]
FIGURE_NAME = (
    "scree|scores|loadings|outliers|biplot|correlations|associations|relevance|evaluation"
    "|categories|mean_picture|component_pictures|reconstructions|scores_by_[a-z0-9_]+|pair_[a-z0-9_]+"
)
PAGE_MARK = b"<footer>Made with eigenflow "


def names_of_run(settings: Settings, new_tables: list[str], is_coded: bool = False) -> list[str]:
    """The files that a run writes, but for the figures. Only its data tells if it `is_coded`."""
    tables, row_tables = list(HEADERS), [*ROW_TABLES, *(f"projected/{s}" for s in new_tables)]
    if is_coded:
        tables.append("categories")
    if settings.target:
        tables, row_tables = [*tables, *TARGET_HEADERS], [*row_tables, *TARGET_ROW_TABLES]
    if settings.rotation:
        tables, row_tables = [*tables, *ROTATED_HEADERS], [*row_tables, *ROTATED_ROW_TABLES]
    if settings.scores_csv:
        tables += [table for table in row_tables if table not in TARGET_ROW_TABLES]
    return [*DOCUMENTS, *(f"{t}.csv" for t in tables), *(f"{t}.parquet" for t in row_tables)]


def names_on_request(names: list[str]) -> list[str]:
    """The further files that a run with these `names` can be asked for."""
    stems = [name.removesuffix(".parquet") for name in names if name.endswith(".parquet")]
    return [f"{stem}.csv" for stem in [*stems, "covariance"]]


def summary_in(folder: Path) -> dict[str, Any]:
    """The folder's summary, or nothing if it has none of ours."""
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
    except OSError, ValueError:
        return {}
    is_ours = isinstance(summary, dict) and {"findings", "rank", "projected"} <= summary.keys()
    return summary if is_ours else {}


def _first_line(path: Path) -> str:
    if not path.is_file():
        return ""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.readline()


def is_results_folder(folder: Path) -> bool:
    """columns.csv is the first result of any run, and summary.json one of the last."""
    has_columns = _first_line(folder / "columns.csv").startswith(HEADERS["columns"])
    return has_columns or bool(summary_in(folder))


def result_paths(folder: Path, new_tables: list[str]) -> list[Path]:
    """Every path that a run could write or remove. Of the figures, those that exist."""
    stems = [*new_tables, *summary_in(folder).get("projected", [])]
    row_tables = [*ALL_ROW_TABLES, *(f"projected/{stem}" for stem in stems)]
    names = [*DOCUMENTS, *(f"{stem}.csv" for stem in [*ALL_HEADERS, "covariance"])]
    names += [f"{table}.{kind}" for table in row_tables for kind in ("parquet", "csv")]
    figures = (folder / "figures").glob("*")
    ours = [path for path in figures if re.fullmatch(rf"({FIGURE_NAME})\.(png|svg)", path.name)]
    return [*(folder / name for name in dict.fromkeys(names)), *ours]


def is_our_page(path: Path) -> bool:
    return path.is_file() and PAGE_MARK in path.read_bytes()


def _is_our_table(path: Path) -> bool:
    import pyarrow.parquet as pq  # slow to import, and only a folder without a ledger needs it

    try:
        metadata = pq.read_metadata(path.with_suffix(".parquet").resolve())
    except OSError, ValueError:
        return False
    if path.suffix == ".parquet":
        return b"pandas" not in (metadata.metadata or {})
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        header = next(csv.reader(file), [])
    return [n.lstrip("'") for n in header] == [n.lstrip("'") for n in metadata.schema.names]


def looks_ours(folder: Path, path: Path) -> bool:
    """Whether one of `result_paths` holds what eigenflow writes there."""
    if not is_results_folder(folder) or not path.is_file():
        return False
    if path.parent.name == "figures" and path.parent != folder:
        return path.with_suffix(".png").exists() and path.with_suffix(".svg").exists()
    if path.parent != folder or path.stem in ALL_ROW_TABLES:
        return _is_our_table(path)
    if path.name == "summary.json":
        return bool(summary_in(folder))
    if path.suffix == ".html":
        return is_our_page(path)
    if path.suffix == ".bin":
        return b"eigenflow.presenting" in path.read_bytes()[:400]
    if path.suffix == ".npz":
        return b"format_version.npy" in path.read_bytes()
    if path.stem == "covariance":  # its first row is named like its first column
        with path.open(encoding="utf-8", errors="replace", newline="") as file:
            header, first = (next(csv.reader(file), []) for _ in range(2))
        return len(header) > 1 and first[:1] == header[1:2]
    return _first_line(path).startswith(ALL_HEADERS[path.stem])
