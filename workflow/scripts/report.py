from types import SimpleNamespace

from eigenflow.report.page import write_report
from eigenflow.stages.job import Order, job

order = Order.read()
with job(order, "Writing the report") as output:
    write_report(
        SimpleNamespace(**order.input), order.params["entry"], order.params["settings"], output.page
    )
