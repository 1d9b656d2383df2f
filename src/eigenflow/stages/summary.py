"""Stage: join the stages' records into summary.json."""

from pathlib import Path
from typing import Any

from eigenflow import storage
from eigenflow.report.findings import findings

FIRST_KEYS = (
    "rows",
    "columns",
    "components",
    "rank",
    "dimension",
    "constant_columns",
    "redundant_columns",
    "dropped_rows",
)


def summarize(name: str, records: list[Path], new_rows: list[Path], path: Path) -> None:
    summary: dict[str, Any] = {}
    for record in records:
        summary |= storage.read_json(record)
    summary["projected"] = {record.stem: storage.read_json(record) for record in new_rows}
    summary["findings"] = findings(summary)
    for key in ("follows_from", "first_equations"):  # dependencies.csv has these
        del summary[key]
    storage.write_json(
        path, {"name": name} | {key: summary[key] for key in FIRST_KEYS} | summary, indent=2
    )
