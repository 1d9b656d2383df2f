"""The page that links every data set."""

from pathlib import Path
from urllib.parse import quote

from eigenflow.outputs.files import summary_in
from eigenflow.presenting.pages.rendering import embedded, render
from eigenflow.presenting.questions import headlines


def _picture(folder: Path) -> dict[str, str] | None:
    for pattern in ("scores_by_*.png", "pair_*.png", "scores.png"):
        found = (folder / "figures").glob(pattern)
        if pictures := sorted(path for path in found if path.with_suffix(".svg").exists()):
            return {"title": pictures[0].stem.replace("_", " "), "source": embedded(pictures[0])}
    return None


def write_index(folders: list[Path], left_out: dict[str, str], path: Path) -> None:
    cards = [
        {
            "name": folder.name,
            "link": f"{quote(folder.name)}/report.html",
            "findings": headlines(summary) if (summary := summary_in(folder)) else [],
            "picture": _picture(folder),
        }
        for folder in folders
    ]
    render("index.html", path, cards=cards, left_out=left_out)
