"""Stage: one data set's report, as a single file."""

from pathlib import Path
from typing import Any

from eigenflow import storage
from eigenflow.report import provenance
from eigenflow.report.explorer import explorer_data, plotly_script
from eigenflow.report.rendering import embedded, render
from eigenflow.sample import Sample
from eigenflow.writers import read_rows

FIGURE_BYTES = (
    3_000_000  # with the plotting library and the explorer's data, the page stays under 10 MB
)


def _figures(folder: Path) -> list[dict[str, Any]]:
    """If there is no room for all, those that settings can multiply give way."""
    figures, room = storage.read_json(folder / "figures.json"), FIGURE_BYTES
    for figure in sorted(figures, key=lambda f: f["name"].startswith(("pair_", "scores_by_"))):
        source = embedded(folder / f"{figure['name']}.png")
        room -= len(source)
        figure["source"] = source if room > 0 else None
    return figures


def _dropped(selection: list[str]) -> dict[str, list[str]]:
    """The dropped columns by reason, without its details."""
    dropped: dict[str, list[str]] = {}
    for row in (row for file in selection for row in read_rows(Path(file))):
        if row["keep"] == "false":
            dropped.setdefault(row["reason"].partition(":")[0], []).append(row["column"])
    return dropped


def write_report(files: Any, entry: dict[str, Any], settings: dict[str, Any], path: Path) -> None:
    summary, sample = storage.read_json(Path(files.summary)), Sample.load(Path(files.project))
    unusual = sample[sample.most_unusual(10)]
    render(
        "report.html",
        path,
        s=summary,
        figures=_figures(Path(files.drawn)),
        eigenvalues=read_rows(Path(files.eigenvalues)),
        dependencies=sorted(
            read_rows(Path(files.dependencies)), key=lambda row: row["kind"] == "near"
        ),
        near_r2=settings["near_r2"],
        dropped=_dropped(files.selection),
        evaluation=[row for file in files.evaluation for row in read_rows(Path(file))],
        unusual=list(zip(unusual.labels[:, 0], unusual.t2, unusual.q, strict=True)),
        explorer=explorer_data(sample, summary, settings["figures"]),
        plotly=plotly_script(),
        config=provenance.config_text(entry),
        versions=provenance.versions(),
    )
