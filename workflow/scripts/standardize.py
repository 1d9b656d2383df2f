from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_table
from eigenflow.stages.standardize import standardize

order = Order.read()
with job(order, "Finding centres and scales") as output:
    table = load_table(order.path("table"))
    standardize(table, order.params["settings"]["scale"], output.scaling, output.columns)
