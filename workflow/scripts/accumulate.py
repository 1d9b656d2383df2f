from eigenflow.analysis.decomposition import measure_file
from eigenflow.stages.inputs import cleaned_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
number = order.params["number"]
with job(order, f"Accumulating file {number + 1}") as output:
    save_record(output.moments, measure_file(cleaned_of(order).table, number))
