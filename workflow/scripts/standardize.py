from eigenflow.analysis.decomposition import standardize
from eigenflow.presenting import tables
from eigenflow.stages.inputs import cleaned_of, settings_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Finding centres and scales") as output:
    cleaned, scale = cleaned_of(order), settings_of(order).scale
    scaling = standardize(cleaned.table, cleaned.moments, scale, cleaned.account.name)
    save_record(output.scaling, scaling)
    tables.write_sheet(output.columns, tables.columns(cleaned, scaling))
