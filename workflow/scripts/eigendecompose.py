from eigenflow.stages.eigendecompose import eigendecompose
from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_scaling, load_table

order = Order.read()
with job(order, "Finding the components") as output:
    table, scaling = load_table(order.path("table")), load_scaling(order.path("scaling"))
    eigendecompose(table, scaling, order.path("covariance"), output.spectrum, output.eigenvalues)
