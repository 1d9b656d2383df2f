from eigenflow.analysis.model_file import load_model
from eigenflow.base.errors import EigenflowError
from eigenflow.presenting import tables
from eigenflow.presenting.rows import rotated_frames
from eigenflow.stages.inputs import cleaned_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.frames import write_parquet

order = Order.read()
with job(order, "Writing the rotated components") as output:
    model = load_model(order.path("model"))
    if not model.rotation:
        raise EigenflowError("There are no rotated components, as `rotation` is not set.")
    write_parquet(output.rotated_scores, rotated_frames(cleaned_of(order).table, model))
    for stem, sheet in tables.of_rotation(model).items():
        tables.write_sheet(getattr(output, stem), sheet)
