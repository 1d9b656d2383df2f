from eigenflow.analysis.validation import cross_validate
from eigenflow.presenting import tables
from eigenflow.stages.inputs import cleaned_of, settings_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Cross-validating") as output:
    trials = cross_validate(cleaned_of(order).table, settings_of(order))
    save_record(output.validation, trials)
    tables.write_sheet(output.csv, tables.evaluation(trials))
