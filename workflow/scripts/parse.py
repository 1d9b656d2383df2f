from eigenflow.stages.job import Order, job
from eigenflow.stages.parse import parse

order = Order.read()
with job(order, f"Reading {order.params['source']['files'][0]['name']}") as output:
    parse(
        iter(order.paths("sources")),
        order.params["source"],
        order.params["settings"],
        output.folder,
    )
