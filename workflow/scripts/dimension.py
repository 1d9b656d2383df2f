from eigenflow.analysis.dimension import find_dimension
from eigenflow.analysis.results import Decomposition, Products
from eigenflow.presenting import tables
from eigenflow.stages.inputs import cleaned_of, load, settings_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Looking for redundant columns") as output:
    table, moments = cleaned_of(order).table, load(order, "products", Products).moments
    rank = load(order, "decomposition", Decomposition).spectrum.rank
    dimension = find_dimension(table, moments, rank, settings_of(order).near_r2)
    save_record(output.dimension, dimension)
    tables.write_sheet(output.csv, tables.dependencies(table.columns, dimension))
