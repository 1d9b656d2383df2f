from eigenflow.stages.figure import copy_figure
from eigenflow.stages.job import Order, job

order = Order.read()
name = order.wildcards["figure"]
with job(order, f"Copying {name}", quiet=True) as output:
    copy_figure(order.path("drawn"), f"{name}.png", output.png)
    copy_figure(order.path("drawn"), f"{name}.svg", output.svg)
