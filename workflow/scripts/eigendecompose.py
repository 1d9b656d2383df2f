from eigenflow.analysis.decomposition import decompose, follows_components
from eigenflow.analysis.results import Products
from eigenflow.maths.scaling import Scaling
from eigenflow.presenting import tables
from eigenflow.stages.inputs import cleaned_of, load, settings_of
from eigenflow.stages.job import Order, job
from eigenflow.tables.records import save_record

order = Order.read()
with job(order, "Finding the components") as output:
    products, scaling = load(order, "products", Products), load(order, "scaling", Scaling)
    cleaned = cleaned_of(order)
    if follows_components(cleaned.table):
        order.depend_on_rare_settings()
    filled = cleaned.account.filled_cells
    decomposition = decompose(cleaned.table, products, scaling, filled, settings_of(order))
    save_record(output.decomposition, decomposition)
    tables.write_sheet(output.eigenvalues, tables.eigenvalues(decomposition.spectrum))
