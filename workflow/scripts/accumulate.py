from eigenflow.stages.covariance import accumulate
from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_table

order = Order.read()
with job(order, f"Accumulating file {order.params['number'] + 1}") as output:
    accumulate(load_table(order.path("table")), order.params["number"], output.moments)
