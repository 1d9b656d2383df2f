from pathlib import Path
from tempfile import TemporaryDirectory

from eigenflow.analysis.model_file import load_model
from eigenflow.analysis.new_rows import clean_new_file, record_of
from eigenflow.presenting.rows import new_row_frames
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
    cleaned = clean_new_file(files, read, model.recipe, Store(Path(scratch)))
    write_parquet(output.scores, new_row_frames(cleaned.table, model))
    save_record(output.record, record_of(cleaned))
