import json
import shutil
from pathlib import Path

from eigenflow.sources.downloads import Download, fetch_required
from eigenflow.stages.job import Order, job

order = Order.read()
with job(order, "Fetching the files") as output:
    addresses = json.loads(Path(order.params["addresses"]).read_bytes())
    files = [Download(name, sha256, addresses[sha256]) for name, sha256 in order.params["files"]]
    output.folder.mkdir()
    for file in files:
        shutil.copyfile(fetch_required(file, files), output.folder / file.name)
