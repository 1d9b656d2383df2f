"""The earlier stages' results as one `Analysis`, for the stages that present it."""

from typing import Any

from eigenflow.analysis.model_file import load_model
from eigenflow.analysis.results import NewRows
from eigenflow.analysis.steps import Analysis
from eigenflow.stages.inputs import load_path, settings_of
from eigenflow.stages.job import Order

STEPS = ["cleaned", "products", "decomposition", "scoring", "certainty", "dimension"]
STEPS += ["screening", "validation", "excerpts"]


def analysis_of(order: Order) -> Analysis:
    done: dict[str, Any] = {
        step: load_path(path, object)
        for step in STEPS
        if step in order.input
        for path in order.paths(step)
    }
    if "new_rows" in order.input:
        done["new_rows"] = {p.stem: load_path(p, NewRows) for p in order.paths("new_rows")}
    return Analysis(settings_of(order), model=load_model(order.path("model")), **done)
