from eigenflow.stages.fitting import fit_model
from eigenflow.stages.job import Order, job
from eigenflow.stages.loading import load_scaling, load_table
from eigenflow.stages.scoring import score_part

order = Order.read()
with job(order, f"Scoring file {order.params['number'] + 1}") as output:
    table, scaling = load_table(order.path("table")), load_scaling(order.path("scaling"))
    spectrum, settings = order.path("spectrum"), order.params["settings"]
    model = fit_model(table, scaling, spectrum, settings)
    score_part(table, order.params["number"], model, output.folder)
