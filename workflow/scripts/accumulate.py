from eigenflow.analysis.decomposition import measure_files
from eigenflow.stages.inputs import cleaned_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
files = order.params["files"]
with job(order, f"Accumulating from file {files[0] + 1}") as output:
    save_record(output.moments, measure_files(cleaned_of(order).table, files))
