from eigenflow.stages.job import Order, job
from eigenflow.stages.summary import summarize

order = Order.read()
with job(order, "Summarizing") as output:
    records = [
        order.path("table") / "record.json",
        order.path("dimension"),
        order.path("project") / "record.json",
        *order.paths("select"),
    ]
    summarize(order.name, records, order.paths("projected"), output.summary)
