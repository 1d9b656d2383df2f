"""One data set's report, as a single file."""

from pathlib import Path
from typing import Any

from eigenflow.analysis.steps import Analysis
from eigenflow.presenting import tables
from eigenflow.presenting.captions import Caption
from eigenflow.presenting.pages import provenance
from eigenflow.presenting.pages.explorer import explorer_data, plotly_script
from eigenflow.presenting.pages.rendering import embedded, render
from eigenflow.presenting.summary import summarize

# With the plotting library and the explorer's data, the page then stays under 10 MB.
FIGURE_BYTES = 3_000_000


def _pictures(captions: list[Caption], folder: Path) -> dict[str, str]:
    """If there is no room for all, those that settings can multiply give way."""
    pictures, room = {}, FIGURE_BYTES
    for figure in sorted(captions, key=lambda c: c.name.startswith(("pair_", "scores_by_"))):
        source = embedded(folder / f"{figure.name}.png")
        room -= len(source)
        if room > 0:
            pictures[figure.name] = source
    return pictures


def _records(sheet: tables.Sheet) -> list[dict[str, Any]]:
    return [dict(zip(sheet, row, strict=True)) for row in zip(*sheet.values(), strict=True)]


def _dropped(analysis: Analysis) -> dict[str, list[str]]:
    """The dropped columns by reason, without its details."""
    dropped: dict[str, list[str]] = {}
    if analysis.screening:
        for row in _records(tables.selection(analysis.table.columns, analysis.screening)):
            if not row["keep"]:
                dropped.setdefault(row["reason"].partition(":")[0], []).append(row["column"])
    return dropped


def write_report(path: Path, analysis: Analysis, captions: list[Caption], figures: Path) -> None:
    """`figures` is the folder in which the captions' figures have been drawn."""
    sample = analysis.scoring.sample
    unusual = sample[sample.most_unusual(10)]
    dependencies = _records(tables.dependencies(analysis.table, analysis.dimension))
    render(
        "report.html",
        path,
        s=summarize(analysis),
        figures=captions,
        pictures=_pictures(captions, figures),
        eigenvalues=_records(tables.eigenvalues(analysis.spectrum)),
        dependencies=sorted(dependencies, key=lambda row: row["kind"] == "near"),
        near_r2=analysis.settings.near_r2,
        shortlist=_records(tables.shortlist(analysis.shortlisted)),
        dropped=_dropped(analysis),
        evaluation=analysis.validation,
        unusual=list(zip(unusual.ids, unusual.t2, unusual.q, unusual.reasons, strict=True)),
        explorer=explorer_data(analysis),
        plotly=plotly_script(),
        config=provenance.config_text(analysis.settings),
        versions=provenance.versions(),
    )
