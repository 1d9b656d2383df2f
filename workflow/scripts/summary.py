from eigenflow.presenting.summary import summarize, write_summary
from eigenflow.stages.gathering import analysis_of
from eigenflow.stages.job import Order, job

order = Order.read()
with job(order, "Summarizing") as output:
    write_summary(output.summary, summarize(analysis_of(order)))
