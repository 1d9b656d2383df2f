from pathlib import Path

from eigenflow.stages.download import download
from eigenflow.stages.job import Order, job

order = Order.read()
with job(order, "Fetching the files") as output:
    download(order.params["files"], Path(order.params["addresses"]), output.folder)
