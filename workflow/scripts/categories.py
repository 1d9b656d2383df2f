from eigenflow.analysis.model_file import load_model
from eigenflow.base.errors import EigenflowError
from eigenflow.presenting import tables
from eigenflow.stages.job import Order, job

order = Order.read()
with job(order, "Writing categories.csv") as output:
    sheet = tables.categories(load_model(order.path("model")))
    if sheet is None:
        raise EigenflowError("No column was analysed as a category. List some under `categories`.")
    tables.write_sheet(output.csv, sheet)
