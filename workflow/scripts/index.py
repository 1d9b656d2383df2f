from eigenflow.presenting.pages.index import write_index
from eigenflow.stages.job import Order, job

order = Order.read()
with job(order, "Writing the index") as output:
    folders = [output.page.parent / name for name in order.params["entries"]]
    left_out = order.params["left_out"]
    write_index([f for f in folders if f.name not in left_out], left_out, output.page)
