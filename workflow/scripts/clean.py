from eigenflow.settings import METADATA_PARSING
from eigenflow.stages.clean import clean
from eigenflow.stages.job import Order, job
from eigenflow.stages.parse import parse

order = Order.read()
with job(order, "Cleaning") as output:
    files = iter(order.paths("sources"))
    metadata = [
        parse(files, source, METADATA_PARSING, output.table / f"metadata-{number}")
        for number, source in enumerate(order.params["metadata"])
    ]
    clean(order.paths("parsed"), metadata, order.params["settings"], output.table)
