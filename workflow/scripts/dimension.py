from eigenflow.analysis.dimension import examine_columns
from eigenflow.analysis.results import Decomposition, Products
from eigenflow.maths.scaling import Scaling
from eigenflow.presenting import tables
from eigenflow.stages.inputs import cleaned_of, load, settings_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Looking for redundant columns") as output:
    table, moments = cleaned_of(order).table, load(order, "products", Products).moments
    scaling, spectrum = (
        load(order, "scaling", Scaling),
        load(order, "decomposition", Decomposition).spectrum,
    )
    dimension = examine_columns(table, moments, scaling, spectrum, settings_of(order).near_r2)
    save_record(output.dimension, dimension)
    tables.write_sheet(output.csv, tables.dependencies(table, dimension))
