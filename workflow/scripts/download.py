"""Fetch a source's files, and verify them."""

import json
import shutil
from pathlib import Path

from bootstrap import job

from eigenflow.sources.downloads import Download, fetch_required

with job(snakemake, "Fetching the files") as output:
    addresses = json.loads(Path(snakemake.params.addresses).read_bytes())
    files = [Download(name, sha256, addresses[sha256]) for name, sha256 in snakemake.params.files]
    output["folder"].mkdir()
    for file in files:
        shutil.copyfile(fetch_required(file, files), output["folder"] / file.name)
