from eigenflow.analysis.results import Products
from eigenflow.maths.scaling import Scaling
from eigenflow.presenting import tables
from eigenflow.stages.inputs import cleaned_of, load
from eigenflow.stages.job import Order, job

order = Order.read()
with job(order, "Writing covariance.csv") as output:
    products, scaling = load(order, "products", Products), load(order, "scaling", Scaling)
    tables.write_sheet(output.csv, tables.covariance(cleaned_of(order).table, products, scaling))
