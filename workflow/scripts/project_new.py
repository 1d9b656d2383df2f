from functools import partial

from eigenflow.frames import write_parquet
from eigenflow.model import Model
from eigenflow.stages.job import Order, job
from eigenflow.stages.new_rows import score_new_rows
from eigenflow.stages.parse import parse
from eigenflow.storage import write_json

order = Order.read()
with job(order, f"Scoring {order.wildcards['stem']}") as output:
    model = Model.load(order.path("model"))
    read = partial(parse, iter(order.paths("sources")), order.params["source"])
    record = score_new_rows(model, read, write_parquet, output.scores, output.record.parent)
    write_json(output.record, record)
