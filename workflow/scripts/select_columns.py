from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_table
from eigenflow.stages.select import select

order = Order.read()
with job(order, "Judging the columns against the target") as output:
    table, thresholds = load_table(order.path("table")), order.params["settings"]["selection"]
    select(table, order.path("dimension"), thresholds, output)
