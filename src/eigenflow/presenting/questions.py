"""The headings under which findings stand, in their order."""

from typing import Any

ATTENTION = "Needs your attention"
DIMENSIONS = "How many dimensions are there?"
MEANING = "What do the components mean?"
COLUMNS = "Which columns are needed?"
GROUPS = "Do the groups differ?"
ROWS = "Which rows are unusual?"
ANALYSED = "What was analysed?"


def grouped(summary: dict[str, Any]) -> dict[str, list[str]]:
    """A summary's findings by heading. Those of 0.2.0 and before have none."""
    return summary.get("findings_by_question") or {"Findings": summary["findings"]}


def headlines(summary: dict[str, Any]) -> list[str]:
    """The first thing that needs attention, if any, and the first two on the dimensions."""
    findings = grouped(summary)
    return [*findings.get(ATTENTION, [])[:1], *findings.get(DIMENSIONS, summary["findings"])[:2]]
