import numpy as np

from eigenflow.analysis.model import projection_of
from eigenflow.analysis.results import Decomposition
from eigenflow.maths.blocks import run_all
from eigenflow.maths.scaling import Scaling
from eigenflow.stages.inputs import cleaned_of, load, settings_of
from eigenflow.stages.job import Order, job

order = Order.read()
files = order.params["files"]
with job(order, f"Scoring from file {files[0] + 1}") as output:
    scaling = load(order, "scaling", Scaling)
    projection = projection_of(
        scaling, load(order, "decomposition", Decomposition), settings_of(order)
    )
    output.folder.mkdir()
    run_all(
        lambda block: np.save(
            output.folder / f"{block.first_row}.npy",
            projection.scores_and_distances(block.matrix()),
        ),
        cleaned_of(order).table.of_files(files).blocks,
    )
