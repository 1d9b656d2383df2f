from eigenflow.analysis.results import Decomposition
from eigenflow.analysis.validation import cross_validate
from eigenflow.presenting import tables
from eigenflow.stages.inputs import cleaned_of, load, settings_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Cross-validating") as output:
    decomposition = load(order, "decomposition", Decomposition)
    trials = cross_validate(cleaned_of(order).table, decomposition, settings_of(order))
    save_record(output.validation, trials)
    tables.write_sheet(output.csv, tables.evaluation(trials))
