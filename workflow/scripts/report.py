from eigenflow.presenting.pages.page import write_report
from eigenflow.presenting.snapshot import write_snapshot
from eigenflow.stages.gathering import analysis_of
from eigenflow.stages.inputs import load
from eigenflow.stages.job import Order, job

order = Order.read()
with job(order, "Writing the report") as output:
    analysis = analysis_of(order)
    write_report(
        output.page, analysis, load(order, "drawn", list), order.path("drawn"), has_index=True
    )
    write_snapshot(output.snapshot, analysis)
