from eigenflow.stages.covariance import covariance
from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_scaling, load_table

order = Order.read()
with job(order, "Computing the covariances") as output:
    table, scaling = load_table(order.path("table")), load_scaling(order.path("scaling"))
    covariance(table, scaling, order.paths("shards"), output.covariance)
