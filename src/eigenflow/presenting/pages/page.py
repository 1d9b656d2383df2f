"""One data set's report, as a single file."""

from pathlib import Path
from typing import Any

from eigenflow.analysis.model import SALIENT
from eigenflow.analysis.steps import Analysis
from eigenflow.outputs import tables
from eigenflow.outputs.files import files_for_data, usual_files
from eigenflow.outputs.registry import Sheet
from eigenflow.presenting.captions import Caption
from eigenflow.presenting.pages import explanations, listings, provenance
from eigenflow.presenting.pages.explorer import explorer_data, lookup_data, plotly_script
from eigenflow.presenting.pages.rendering import embedded, filled
from eigenflow.presenting.questions import ATTENTION
from eigenflow.presenting.summary import summarize

# With the plotting library, the explorer's sample and the tables, the figures stay under 10 MB.
# The search for other rows takes what is left.
FIGURE_BYTES, PAGE_BYTES = 2_200_000, 14_700_000


def _pictures(captions: list[Caption], folder: Path) -> dict[str, str]:
    """The figures as embedded pictures, by name.

    If there is no room for all, those that settings can multiply give way.
    """
    pictures, room = {}, FIGURE_BYTES
    for figure in sorted(captions, key=lambda c: c.name.startswith(("pair_", "scores_by_"))):
        source = embedded(folder / f"{figure.name}.png")
        if len(source) < room:
            pictures[figure.name], room = source, room - len(source)
    return pictures


def _records(sheet: Sheet) -> list[dict[str, Any]]:
    return [dict(zip(sheet, row, strict=True)) for row in zip(*sheet.values(), strict=True)]


def write_report(
    path: Path, analysis: Analysis, captions: list[Caption], figures: Path, has_index: bool
) -> None:
    """Write one data set's report as a single HTML file.

    `figures` is the folder in which the captions' figures have been drawn.
    """
    unusual = analysis.scoring.sample.most_unusual(explanations.LISTED_ROWS)
    files = [*usual_files(analysis.settings, analysis.new_rows), *files_for_data(analysis)]
    explorer = explorer_data(analysis, unusual)
    page = filled(
        "report.html",
        s=summarize(analysis),
        figures=captions,
        pictures=_pictures(captions, figures),
        eigenvalues=_records(tables.eigenvalues(analysis)),
        components=list(explanations.components(analysis)),
        loadings=listings.loadings(analysis),
        salient=SALIENT,
        attention=ATTENTION,
        is_series=analysis.table.timeline is not None,
        columns=listings.columns(analysis),
        dependencies=listings.dependencies(analysis),
        formulas=listings.formulas(analysis),
        differences=listings.differences(analysis),
        profiles=listings.profiles(analysis),
        comparison=listings.comparison(analysis),
        orient=analysis.settings.orient,
        near_r2=analysis.settings.near_r2,
        shortlist=listings.shortlist(analysis),
        selection=listings.selection(analysis),
        evaluation=analysis.validation,
        unusual=list(explanations.unusual_rows(analysis, unusual)),
        without_gross=analysis.model.outlier_model.projection is not None,
        new_tables=list(explanations.new_tables(analysis)),
        explorer=explorer,
        plotly=plotly_script(),
        files=sorted(set(files) - {"report.html", "analysis.bin"}),
        has_index=has_index,
        config=provenance.config_text(analysis.settings),
        versions=provenance.versions(),
    )
    has_all = explorer["drawn"] == explorer["rows"] and "…" not in "".join(explorer["ids"])
    lookup = "null" if has_all else lookup_data(analysis, PAGE_BYTES - len(page.encode()))
    path.write_text(page.replace("<!-- lookup -->", lookup), "utf-8")
