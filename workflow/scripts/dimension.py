from eigenflow.stages.dimension import dimension
from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_scaling, load_table

order = Order.read()
with job(order, "Looking for redundant columns") as output:
    table, scaling = load_table(order.path("table")), load_scaling(order.path("scaling"))
    covariance, spectrum = order.path("covariance"), order.path("spectrum")
    near = order.params["settings"]["near_r2"]
    dimension(table, scaling, covariance, spectrum, near, output.csv, output.record)
