from pathlib import Path
from tempfile import TemporaryDirectory

from eigenflow.analysis.model_file import load_model
from eigenflow.analysis.new_rows import Alarms, clean_new_file
from eigenflow.analysis.scoring import new_blocks
from eigenflow.presenting.rows import projected_frame
from eigenflow.stages.inputs import sources_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.frames import write_parquet
from eigenflow.tables.records import save_record
from eigenflow.tables.stores import Store

order = Order.read()
with (
    job(order, f"Scoring {order.wildcards['stem']}") as output,
    # Not in the system's temporary folder, which may be held in memory.
    TemporaryDirectory(dir=output.record.parent, prefix=".scratch-") as scratch,
):
    model, (files, read) = load_model(order.path("model")), next(sources_of(order))
    cleaned = clean_new_file(files, read, model.recipe_for_new_rows, Store(Path(scratch)))
    alarms = Alarms(cleaned.table, model)
    write_parquet(
        output.scores, map(projected_frame, alarms.watch(new_blocks(cleaned.table, model)))
    )
    save_record(output.record, alarms.record(cleaned.account))
