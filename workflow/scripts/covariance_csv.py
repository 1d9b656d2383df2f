from eigenflow.stages.covariance_csv import covariance_csv
from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_scaling, load_table

order = Order.read()
with job(order, "Writing covariance.csv") as output:
    table, scaling = load_table(order.path("table")), load_scaling(order.path("scaling"))
    covariance_csv(table, scaling, order.path("covariance"), output.csv)
