from eigenflow.presenting import tables
from eigenflow.stages.gathering import analysis_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Resampling the rows") as output:
    analysis = analysis_of(order)
    save_record(output.certainty, analysis.certainty)
    sheet = tables.intervals(analysis.model, analysis.spectrum, analysis.certainty)
    tables.write_sheet(output.csv, sheet)
