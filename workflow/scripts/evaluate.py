from eigenflow.stages.evaluate import evaluate
from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_table

order = Order.read()
with job(order, "Cross-validating") as output:
    evaluate(load_table(order.path("table")), order.params["settings"], output.csv)
