import numpy as np

from eigenflow.analysis.model import fit_model
from eigenflow.analysis.results import Decomposition
from eigenflow.analysis.scoring import score_fitted
from eigenflow.maths.blocks import run_all
from eigenflow.maths.scaling import Scaling
from eigenflow.stages.inputs import cleaned_of, load, settings_of
from eigenflow.stages.job import Order, job

order = Order.read()
number = order.params["number"]
with job(order, f"Scoring file {number + 1}") as output:
    cleaned, scaling = cleaned_of(order), load(order, "scaling", Scaling)
    decomposition = load(order, "decomposition", Decomposition)
    model = fit_model(cleaned.recipe, scaling, decomposition, settings_of(order))
    output.folder.mkdir()
    run_all(
        lambda block: np.save(output.folder / f"{block.first_row}.npy", score_fitted(block, model)),
        cleaned.table.of_file(number).blocks,
    )
