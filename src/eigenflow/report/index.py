"""The page that links every data set."""

import json
from pathlib import Path
from urllib.parse import quote

from eigenflow.report.rendering import embedded, render


def _picture(drawn: Path) -> dict[str, str]:
    figures = json.loads((drawn / "figures.json").read_text("utf-8"))
    preferred = [
        f
        for start in ("scores_by_", "pair_", "scores")
        for f in figures
        if f["name"].startswith(start)
    ]
    return {
        "title": preferred[0]["title"],
        "source": embedded(drawn / f"{preferred[0]['name']}.png"),
    }


def write_index(
    summaries: list[Path], drawn: list[Path], left_out: dict[str, str], path: Path
) -> None:
    cards = []
    for summary_path, folder in zip(summaries, drawn, strict=True):
        summary = json.loads(summary_path.read_text("utf-8"))
        link = f"{quote(summary['name'])}/report.html"
        cards.append(
            {
                "name": summary["name"],
                "link": link,
                "findings": summary["findings"][:2],
                "picture": _picture(folder),
            }
        )
    render("index.html", path, cards=cards, left_out=left_out)
