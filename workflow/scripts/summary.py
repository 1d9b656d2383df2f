from eigenflow.presenting import tables
from eigenflow.presenting.summary import summarize, write_summary
from eigenflow.stages.gathering import analysis_of
from eigenflow.stages.job import Order, job

order = Order.read()
with job(order, "Summarizing") as output:
    analysis = analysis_of(order)
    write_summary(output.summary, summarize(analysis))
    tables.write_sheet(output.shortlist, tables.shortlist(analysis.shortlisted))
