from eigenflow.stages.fitting import fit_model
from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_scaling, load_table
from eigenflow.stages.project import project

order = Order.read()
with job(order, "Scoring the rows") as output:
    table, scaling = load_table(order.path("table")), load_scaling(order.path("scaling"))
    spectrum, settings = order.path("spectrum"), order.params["settings"]
    model = fit_model(table, scaling, spectrum, settings)
    project(table, model, spectrum, order.paths("shards"), settings, output)
